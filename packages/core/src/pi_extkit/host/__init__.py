"""What an extension may ask of an agent, and what it hears from one.

Each module holds one concept: its events, its operations, and the methods of `Host` that make
those operations.
"""

from typing import Protocol

from pi_extkit.host.activity import ActivityCalls
from pi_extkit.host.context import ContextCalls
from pi_extkit.host.extras.display import DisplayCalls
from pi_extkit.host.extras.facts import FactCalls
from pi_extkit.host.extras.turns import TurnCalls
from pi_extkit.host.messages import MessageCalls
from pi_extkit.host.screen import ScreenCalls
from pi_extkit.host.shell import ShellCalls
from pi_extkit.host.storage import StorageCalls
from pi_extkit.host.tools import ToolCalls


class Host(
    ActivityCalls,
    MessageCalls,
    ContextCalls,
    ToolCalls,
    ShellCalls,
    ScreenCalls,
    StorageCalls,
    DisplayCalls,
    FactCalls,
    TurnCalls,
    Protocol,
):
    """One extension's view of the agent, for one session. Any thread may use it."""
