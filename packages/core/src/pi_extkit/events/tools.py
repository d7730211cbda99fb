"""The model's calls of tools."""

from typing import Literal

from pydantic import BaseModel

from pi_extkit.events.base import Answer, Value


class ToolCall(Value):
    """A tool is about to run. `Host.tool_input` fetches its arguments."""

    id: str
    name: str
    builtin: bool = False
    read_only_hint: bool = False


class ToolRun(ToolCall):
    """An intercepted call has passed every other extension, and runs with this answer."""


class Intercept(Answer):
    """Answer to `ToolCall`: allow it so far, and ask again with a `ToolRun`."""

    op: Literal["intercept"] = "intercept"


class Block(Answer):
    """Answer to `ToolCall` or `ToolRun`: do not run it, and tell the model why.

    To `ToolFinished`: withhold the result.
    """

    op: Literal["block"] = "block"
    reason: str

    def __init__(self, reason: str) -> None:
        BaseModel.__init__(self, reason=reason)


class Standby(Value):
    """A `program` that does what `shell -c` would do with a rewritten `command`, but sooner.

    The host starts it ahead of later calls, and may use it in the shell's place. It then reads from
    descriptor 3, each ended by NUL: the folder, the number of variables, those as `NAME=value`, and
    the `arguments`. If that input ends early, it must do nothing.
    """

    shell: str
    program: tuple[str, ...]
    arguments: tuple[str, ...]


class Rewrite(Answer):
    """Answer to `ToolCall` or `ToolRun`: change these arguments for the tool's eyes only.

    A guard checks the changed call. If the tool then fails, its result ends with `failure_note`.
    """

    op: Literal["rewrite"] = "rewrite"
    arguments: dict[str, object]
    failure_note: str = ""
    note_pattern: str = ""
    """A JavaScript regular expression, with the flags `im`. If given, the note is added when it
    matches the result, whether or not the tool failed."""
    standby: Standby | None = None
