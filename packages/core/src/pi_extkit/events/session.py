"""Changes to the session as a whole, and news from other extensions."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from pi_extkit.events.base import Answer, Value


class Point(Value):
    """A place on the active branch. `Entries.at` gives the state there."""

    before: dict[str, int]
    """How many entries of each kind precede it."""


class Leaving(Value):
    """The user is about to go to another session or, with `tree`, to another point of this one."""

    reason: Literal["new", "resume", "fork", "tree"]
    point: Point | None = None
    """For `fork` and `tree`: where they go on from, if that is on the active branch."""


class Veto(Answer):
    """Answer to `Leaving` or `Compacting`: do not. Tell the user why with `Host.notify`."""

    op: Literal["veto"] = "veto"


class Compacting(Value):
    """Older messages are about to give way to a summary. `Host.transcript` fetches just those."""

    reason: Literal["manual", "threshold", "overflow"] = "manual"
    instructions: str = ""


class Summary(Answer):
    """Answer to `Compacting`: this is the summary, so the host asks no model for one."""

    op: Literal["summary"] = "summary"
    text: str = Field(min_length=1)

    def __init__(self, text: str) -> None:
        BaseModel.__init__(self, text=text)


class Compacted(Value):
    """A compaction has ended, whoever began it."""

    outcome: Literal["completed", "aborted", "error"]
    error: str = ""


class ModelChange(Value):
    """The model or its thinking level is another now. `Host.model` has both."""


class Broadcast(Value):
    """An extension, in Python or not, has published on a channel of `Api.subscribe`."""

    channel: str
    data: Any = None
    """As JSON has it. `None` if JSON cannot express it."""
