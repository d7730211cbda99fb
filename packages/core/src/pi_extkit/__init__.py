"""Write extensions for pi, the terminal coding agent, in Python."""

from importlib import import_module
from typing import TYPE_CHECKING

from pi_extkit.editor import Action, Badge, Binding, Editor, EditorWrapper, Hint, KeyName, Row
from pi_extkit.entries import Entries, Entry
from pi_extkit.events import (
    AgentStart,
    Block,
    Boundary,
    BranchChange,
    Completing,
    Completions,
    Idle,
    Image,
    Intercept,
    JobsChanged,
    Kind,
    LabelledMessage,
    OnTerminal,
    Receipt,
    Remark,
    Rewrite,
    SessionEnd,
    SessionStart,
    ShellCommand,
    ShellFailed,
    ShellFinished,
    Taken,
    ToolCall,
    ToolRan,
    ToolRun,
    UserCommand,
    UserInput,
    UserMessage,
)
from pi_extkit.extension import Api, Guard, Switch
from pi_extkit.host import Frame, Host, Model, PastReply, Pin, Session, ShellJob, Unsent
from pi_extkit.jobs import Cancelled
from pi_extkit.settings import Settings
from pi_extkit.tools import ToolResult

if TYPE_CHECKING:
    from pi_extkit.display import Card, Color, Line, Span
    from pi_extkit.events.session import (
        Broadcast,
        Compacted,
        Compacting,
        Leaving,
        ModelChange,
        Point,
        Summary,
        Veto,
    )
    from pi_extkit.events.turns import (
        Amend,
        FirstRequest,
        Instructions,
        Prompt,
        Reword,
        ToolFinished,
        TurnEnd,
        TurnStart,
    )
    from pi_extkit.facts import CommandInfo, ProgramResult, Usage
else:

    def __getattr__(name: str) -> object:
        """Import these on first use: each pydantic model adds to the worker's start."""
        if name in __all__:
            for module in "display", "facts", "events.turns", "events.session":
                if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__version__ = "0.3.1"

__all__ = [
    "Action",
    "AgentStart",
    "Amend",
    "Api",
    "Badge",
    "Binding",
    "Block",
    "Boundary",
    "BranchChange",
    "Broadcast",
    "Cancelled",
    "Card",
    "Color",
    "CommandInfo",
    "Compacted",
    "Compacting",
    "Completing",
    "Completions",
    "Editor",
    "EditorWrapper",
    "Entries",
    "Entry",
    "FirstRequest",
    "Frame",
    "Guard",
    "Hint",
    "Host",
    "Idle",
    "Image",
    "Instructions",
    "Intercept",
    "JobsChanged",
    "KeyName",
    "Kind",
    "LabelledMessage",
    "Leaving",
    "Line",
    "Model",
    "ModelChange",
    "OnTerminal",
    "PastReply",
    "Pin",
    "Point",
    "ProgramResult",
    "Prompt",
    "Receipt",
    "Remark",
    "Reword",
    "Rewrite",
    "Row",
    "Session",
    "SessionEnd",
    "SessionStart",
    "Settings",
    "ShellCommand",
    "ShellFailed",
    "ShellFinished",
    "ShellJob",
    "Span",
    "Summary",
    "Switch",
    "Taken",
    "ToolCall",
    "ToolFinished",
    "ToolRan",
    "ToolResult",
    "ToolRun",
    "TurnEnd",
    "TurnStart",
    "Unsent",
    "Usage",
    "UserCommand",
    "UserInput",
    "UserMessage",
    "Veto",
]
