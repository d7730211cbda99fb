"""Test an extension in memory, or in real pi against a scripted model.

`Pi` and the pytest fixtures in `pi_extkit.testing.fixtures` need the `testing` extra.
"""

from pi_extkit.testing.fake import FakeHost
from pi_extkit.testing.history import stale_reasoning
from pi_extkit.testing.model import ScriptedModel
from pi_extkit.testing.replies import Call, Reply
from pi_extkit.testing.requests import Part, Request
from pi_extkit.testing.terminal import Keys, Terminal
from pi_extkit.testing.workspace import Pi, Workspace

__all__ = [
    "Call",
    "FakeHost",
    "Keys",
    "Part",
    "Pi",
    "Reply",
    "Request",
    "ScriptedModel",
    "Terminal",
    "Workspace",
    "stale_reasoning",
]
