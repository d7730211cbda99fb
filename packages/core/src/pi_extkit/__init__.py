"""Write extensions for pi, the terminal coding agent, in Python."""

from pi_extkit.editor import Action, Badge, Binding, Editor, EditorWrapper, Hint, KeyName, Row
from pi_extkit.entries import Entries, Entry
from pi_extkit.events import (
    AgentStart,
    Block,
    Boundary,
    BranchChange,
    Idle,
    Image,
    Intercept,
    LabelledMessage,
    Receipt,
    Rewrite,
    SessionEnd,
    SessionStart,
    ShellFinished,
    Taken,
    ToolCall,
    ToolRun,
    UserInput,
    UserMessage,
)
from pi_extkit.extension import Api, Guard, Switch
from pi_extkit.host import Frame, Host, Model, PastReply, Pin, Session
from pi_extkit.jobs import Cancelled
from pi_extkit.settings import Settings
from pi_extkit.tools import ToolResult

__version__ = "0.2.0"

__all__ = [
    "Action",
    "AgentStart",
    "Api",
    "Badge",
    "Binding",
    "Block",
    "Boundary",
    "BranchChange",
    "Cancelled",
    "Editor",
    "EditorWrapper",
    "Entries",
    "Entry",
    "Frame",
    "Guard",
    "Hint",
    "Host",
    "Idle",
    "Image",
    "Intercept",
    "KeyName",
    "LabelledMessage",
    "Model",
    "PastReply",
    "Pin",
    "Receipt",
    "Rewrite",
    "Row",
    "Session",
    "SessionEnd",
    "SessionStart",
    "Settings",
    "ShellFinished",
    "Switch",
    "Taken",
    "ToolCall",
    "ToolResult",
    "ToolRun",
    "UserInput",
    "UserMessage",
]
