"""Test an extension in memory, or in real pi against a scripted model.

`Pi` and the pytest fixtures in `pi_extkit.testing.fixtures` need the `testing` extra.
"""

from pi_extkit.testing.fake import FakeHost
from pi_extkit.testing.model import Call, Reply, Request, ScriptedModel
from pi_extkit.testing.terminal import Keys, Terminal
from pi_extkit.testing.workspace import Pi, Workspace

__all__ = [
    "Call",
    "FakeHost",
    "Keys",
    "Pi",
    "Reply",
    "Request",
    "ScriptedModel",
    "Terminal",
    "Workspace",
]
