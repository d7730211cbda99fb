"""Write extensions for pi, the terminal coding agent, in Python."""

from pi_extkit.api.editor import Action, Badge, Binding, Editor, EditorWrapper, Hint, KeyName, Row
from pi_extkit.api.entries import Entries, Entry
from pi_extkit.api.extension import Api, Guard, Switch
from pi_extkit.api.settings import Settings
from pi_extkit.api.tools import ToolResult
from pi_extkit.host import Host
from pi_extkit.host.activity import AgentStart, Boundary, Idle
from pi_extkit.host.base import Image, Kind
from pi_extkit.host.context import Compacting, PastReply, Pin, Summary, Veto
from pi_extkit.host.extras.facts import (
    Broadcast,
    CommandInfo,
    Compacted,
    Leaving,
    ModelChange,
    Point,
    Usage,
)
from pi_extkit.host.extras.turns import (
    Amend,
    FirstRequest,
    Instructions,
    Prompt,
    Reword,
    ToolFinished,
    TurnEnd,
    TurnStart,
)
from pi_extkit.host.messages import (
    Frame,
    LabelledMessage,
    Receipt,
    Taken,
    UserCommand,
    UserInput,
    UserMessage,
)
from pi_extkit.host.screen import Completing, Completions, Option, Passage, Reading, Spot, Unsent
from pi_extkit.host.session import BranchChange, Model, Session, SessionEnd, SessionStart
from pi_extkit.host.shell import (
    JobAged,
    JobsChanged,
    JobText,
    OnTerminal,
    ProgramResult,
    ShellCommand,
    ShellFailed,
    ShellFinished,
    ShellJob,
)
from pi_extkit.host.styles import Card, Color, Line, Span
from pi_extkit.host.tools import Block, Intercept, Remark, Rewrite, ToolCall, ToolRan, ToolRun
from pi_extkit.runtime.invocations import Cancelled

__version__ = "0.4.1"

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
    "JobAged",
    "JobText",
    "JobsChanged",
    "KeyName",
    "Kind",
    "LabelledMessage",
    "Leaving",
    "Line",
    "Model",
    "ModelChange",
    "OnTerminal",
    "Option",
    "Passage",
    "PastReply",
    "Pin",
    "Point",
    "ProgramResult",
    "Prompt",
    "Reading",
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
    "Spot",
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
