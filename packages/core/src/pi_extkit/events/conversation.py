"""The course of a session, and the messages that enter it."""

from typing import Literal

from pi_extkit.events.base import Answer, Image, Kind, Value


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
    worked: bool = True
    """False if what has ended was no run or compaction, but a command or a background job."""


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


class Taken(Answer):
    """Answer to `UserInput` or `Prompt`: the extension has the message, and the host forgets it."""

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
