"""The model's calls of tools."""

from collections.abc import Mapping
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from pi_extkit.host.base import Answer, Calls, Effect, Query, Value


class ToolCall(Value):
    """A tool is about to run. `Host.tool_input` fetches its arguments."""

    id: str
    """As the provider gave it. It may be empty, or the same as that of another call."""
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


class Rewrite(Answer):
    """Answer to `ToolCall` or `ToolRun`: change these arguments for the tool's eyes only.

    A guard checks the changed call. Once the tool has run, the extension gets a `ToolRan`.
    """

    op: Literal["rewrite"] = "rewrite"
    arguments: dict[str, object]
    memo: str = ""
    """Comes back in `ToolRan`, so that the extension need not keep track of the call."""


class ToolRan(ToolCall):
    """A call that this extension rewrote has run, and no other extension has seen its result.

    `Host.tool_input` fetches the arguments as they were before the rewrite, and `Host.tool_output`
    fetches the result.
    """

    is_error: bool = False
    memo: str = ""


class Remark(Answer):
    """Answer to `ToolRan`: end the result with this text, also for a script that made the call."""

    op: Literal["remark"] = "remark"
    text: str

    def __init__(self, text: str) -> None:
        BaseModel.__init__(self, text=text)


class ToolInput(Query[dict[str, Any] | None]):
    op: Literal["input"] = "input"
    id: str


class ToolOutput(Query[str | None]):
    op: Literal["output"] = "output"
    id: str


class Progress(Effect):
    op: Literal["progress"] = "progress"
    text: str


class ToolCalls(Calls, Protocol):
    def tool_input(self, call: ToolCall) -> Mapping[str, object]:
        """Fetch the arguments of a call that is being decided."""
        arguments = self._query(ToolInput(id=call.id))
        if arguments is None:
            raise LookupError(f"the call {call.id} is not being decided")
        return arguments

    def tool_output(self, call: ToolCall) -> str:
        """Fetch the text of a result that is being decided. See `ToolFinished`."""
        text = self._query(ToolOutput(id=call.id))
        if text is None:
            raise LookupError(f"the result of the call {call.id} is not being decided")
        return text

    def progress(self, text: str) -> None:
        """Show `text` as the output so far of the tool that is running."""
        self._apply(Progress(text=text))
