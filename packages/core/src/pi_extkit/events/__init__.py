"""What an agent tells an extension, and what the extension may answer."""

from typing import TYPE_CHECKING

from pi_extkit import lazy
from pi_extkit.events.base import Answer, Image, Kind, Value
from pi_extkit.events.conversation import (
    AgentStart,
    Boundary,
    BranchChange,
    Idle,
    LabelledMessage,
    Receipt,
    SessionEnd,
    SessionStart,
    Taken,
    UserCommand,
    UserInput,
    UserMessage,
)
from pi_extkit.events.shell import (
    Completing,
    Completions,
    JobsChanged,
    OnTerminal,
    ShellCommand,
    ShellFailed,
    ShellFinished,
)
from pi_extkit.events.tools import Block, Intercept, Remark, Rewrite, ToolCall, ToolRan, ToolRun

if TYPE_CHECKING:
    from pi_extkit.events import session, turns
else:
    __getattr__ = lazy.submodules(__name__, "session", "turns")

__all__ = [
    "AgentStart",
    "Answer",
    "Block",
    "Boundary",
    "BranchChange",
    "Completing",
    "Completions",
    "Idle",
    "Image",
    "Intercept",
    "JobsChanged",
    "Kind",
    "LabelledMessage",
    "OnTerminal",
    "Receipt",
    "Remark",
    "Rewrite",
    "SessionEnd",
    "SessionStart",
    "ShellCommand",
    "ShellFailed",
    "ShellFinished",
    "Taken",
    "ToolCall",
    "ToolRan",
    "ToolRun",
    "UserCommand",
    "UserInput",
    "UserMessage",
    "Value",
    "session",
    "turns",
]
