"""What an extension may ask of an agent."""

from typing import Protocol

from pi_extkit.host.conversation import ConversationCalls, Frame, PastReply, Pin
from pi_extkit.host.screen import Level, ScreenCalls, Unsent
from pi_extkit.host.session import Model, Session, SessionCalls
from pi_extkit.host.shell import ShellCalls, ShellJob
from pi_extkit.host.storage import StorageCalls

__all__ = ["Frame", "Host", "Level", "Model", "PastReply", "Pin", "Session", "ShellJob", "Unsent"]


class Host(ConversationCalls, ScreenCalls, SessionCalls, ShellCalls, StorageCalls, Protocol):
    """One extension's view of the agent, for one session. Any thread may use it."""
