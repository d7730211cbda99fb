"""What an agent tells an extension, and what the extension may answer."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable data that passes between a host and an extension."""

    model_config = ConfigDict(frozen=True)


Kind = Literal["message", "template", "command", "shell"]
"""What the host makes of a line. Skills count as templates."""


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

    final: bool = False
    """The model has finished its reply, and the run goes on only for another's message."""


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
    """The user submitted a message while the agent was busy, or their own shell command ran."""

    text: str
    images: tuple[Image, ...] = ()
    later: bool = False
    labels: tuple[str, ...] = ()
    """Whoever takes the message keeps these with it, and passes them to `Host.send`."""
    behind: int | None = None
    """The `ShellJob.id` of the user's command that was running. An `Idle` follows its end."""


class UserCommand(UserInput):
    """The same for a template, or for a command or a shell line that was submitted for later.

    Whoever takes it has to `Host.expand` or `Host.run` it.
    """

    kind: Kind


class Taken(Value):
    """Answer to `UserInput`: the extension has the message now, and the host forgets it."""

    op: Literal["taken"] = "taken"


class Receipt(Value):
    """What became of a `Host.send` or a `Host.run`.

    `delivered`: it is in the conversation. `withdrawn`: the host gave it back to the user.
    `missed`: the run ended first. `refused`: it cannot be sent, for `reason`.
    A line that was run is `delivered` once it has ended, or has `failed` for `reason`.
    """

    ids: tuple[str, ...]
    outcome: Literal["delivered", "withdrawn", "missed", "refused", "failed"]
    reason: str = ""


class ShellCommand(Value):
    """The user's own shell command is about to run."""

    command: str
    private: bool = False


class OnTerminal(Value):
    """Answer to `ShellCommand`: give it the terminal. What it prints is recorded as plain text."""

    op: Literal["on_terminal"] = "on_terminal"
    refusal: str
    """Shown instead, if the command would run elsewhere or there is no terminal for it."""


class ShellFailed(Value):
    """The user's own shell command has just exited with a code other than zero."""

    command: str
    exit_code: int
    tail: str
    """The last 2,000 characters of its output."""


class JobsChanged(Value):
    """Shell commands have gone to the background, or ended there. See `Host.shell_jobs`."""


class Completing(Value):
    """The user pressed Tab in a draft that begins as `Api.complete` has said."""

    text: str
    """The first line, up to the cursor."""
    at_end: bool = True


class Completions(Value):
    """Answer to `Completing`: texts that may replace the draft from `start` to the cursor.

    They are listed ahead of the host's own. As the user types on, the host narrows them down.
    """

    op: Literal["completions"] = "completions"
    start: int
    groups: dict[str, list[str]]
    """The texts, under a word or two that describe them."""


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

    op: Literal["intercept"] = "intercept"


class Block(Value):
    """Answer to `ToolCall` or `ToolRun`: do not run it, and tell the model why."""

    op: Literal["block"] = "block"
    reason: str

    def __init__(self, reason: str) -> None:
        BaseModel.__init__(self, reason=reason)


class Rewrite(Value):
    """Answer to `ToolCall` or `ToolRun`: change these arguments for the tool's eyes only.

    If the tool then fails, its result ends with `failure_note`.
    """

    op: Literal["rewrite"] = "rewrite"
    arguments: dict[str, object]
    failure_note: str = ""
    note_pattern: str = ""
    """A JavaScript regular expression, with the flags `im`. If given, the note is added when it
    matches the result, whether or not the tool failed."""


Answer = Taken | OnTerminal | Completions | Intercept | Block | Rewrite
