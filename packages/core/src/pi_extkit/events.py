"""What an agent tells an extension, and what the extension may answer."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable data that passes between a host and an extension."""

    model_config = ConfigDict(frozen=True)


class Image(Value):
    """An image block of a message; `data` is base64."""

    data: str
    mime_type: str


class SessionStart(Value):
    """The first event. After `restart`, `Host.recall` has the state of the process that died."""

    reason: Literal["startup", "reload", "new", "resume", "fork", "restart"]


class SessionEnd(Value):
    """The last event, unless the process is killed."""


class BranchChange(Value):
    """The user moved to another point of the session, so stored entries may differ."""


class AgentStart(Value):
    """The agent starts working on everything that is in its context."""


class Boundary(Value):
    """The working agent is about to ask the model again. What is sent now joins that request."""


class UserMessage(Value):
    """A user message is about to enter the context."""

    labels: tuple[str, ...] = ()
    """Those that were set when it was typed. See `Host.set_labels`."""


class LabelledMessage(UserMessage):
    """Comes just before the `UserMessage` of a message that has labels."""


class Idle(Value):
    """The agent has nothing left to do. One follows every time that `Host.busy` was true.

    `interrupted` is the result of `Host.interrupt`, `aborted` of any other stop, and `left`
    of the host quitting or changing session.
    """

    outcome: Literal["completed", "interrupted", "aborted", "error", "left"]
    error: str = ""


class UserInput(Value):
    """The user submitted a message, not a command, while the agent was busy."""

    text: str
    images: tuple[Image, ...] = ()
    later: bool = False
    labels: tuple[str, ...] = ()
    """Whoever takes the message keeps these with it, and passes them to `Host.send`."""


class Taken(Value):
    """Answer to `UserInput`: the extension has the message now, and the host forgets it."""


class Receipt(Value):
    """What became of a `Host.send`.

    `delivered`: it is in the conversation. `withdrawn`: the host gave it back to the user.
    `missed`: the run ended first. `refused`: it cannot be sent, for `reason`.
    """

    ids: tuple[str, ...]
    outcome: Literal["delivered", "withdrawn", "missed", "refused"]
    reason: str = ""


class ShellFinished(Value):
    """The result of the user's own shell command was recorded.

    `private` output is kept from the model; `carried` output is already on its way to it.
    """

    command: str
    exit_code: int | None
    cancelled: bool = False
    private: bool = False
    carried: bool = False


class ToolCall(Value):
    """A tool is about to run. `Host.tool_input` fetches its arguments."""

    id: str
    name: str
    builtin: bool = False
    read_only_hint: bool = False


class ToolRun(ToolCall):
    """An intercepted call has passed every other extension, and runs with this answer."""


class Intercept(Value):
    """Answer to `ToolCall`: allow it so far, and ask again with a `ToolRun`."""


class Block(Value):
    """Answer to `ToolCall` or `ToolRun`: do not run it, and tell the model why."""

    reason: str

    def __init__(self, reason: str) -> None:
        BaseModel.__init__(self, reason=reason)


class Rewrite(Value):
    """Answer to `ToolCall` or `ToolRun`: change these arguments for the tool's eyes only.

    If the tool then fails, its result ends with `failure_note`.
    """

    arguments: dict[str, object]
    failure_note: str = ""
    note_pattern: str = ""
    """A JavaScript regular expression, with the flags `im`. If given, the note is added when it
    matches the result, whether or not the tool failed."""
