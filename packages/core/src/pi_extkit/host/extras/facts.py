"""Facts about the session as a whole, changes to it, and news from other extensions."""

from typing import Any, Literal, Protocol

from pi_extkit.codec import plain
from pi_extkit.host.base import Calls, Change, Effect, Query, Value


class Usage(Value):
    """What the session has used so far, and how full the context is."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """Input that was read from the provider's cache or written to it. It is not counted above."""
    cost: float = 0
    """In US dollars, at the prices that the host knows."""
    context_tokens: int | None = None
    """Unknown after a compaction, until the model has replied."""
    context_window: int | None = None


class CommandInfo(Value):
    """A `/command` that is not built into the host."""

    name: str
    description: str = ""
    source: Literal["extension", "template", "skill"]
    path: str = ""


class Point(Value):
    """A place on the active branch. `Entries.at` gives the state there."""

    before: dict[str, int]
    """How many entries of each kind precede it."""


class Leaving(Value):
    """The user is about to go to another session or, with `tree`, to another point of this one."""

    reason: Literal["new", "resume", "fork", "tree"]
    point: Point | None = None
    """For `fork` and `tree`: where they go on from, if that is on the active branch."""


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


class GetUsage(Query[Usage]):
    op: Literal["usage"] = "usage"


class SystemPrompt(Query[str]):
    op: Literal["system_prompt"] = "system_prompt"


class Transcript(Query[str]):
    op: Literal["transcript"] = "transcript"


class Tools(Query[list[str]]):
    op: Literal["tools"] = "tools"


class Commands(Query[list[CommandInfo]]):
    op: Literal["commands"] = "commands"


class GetName(Query[str | None]):
    op: Literal["name"] = "name"


class SetName(Effect):
    op: Literal["set_name"] = "set_name"
    name: str


class Bookmarks(Query[list[tuple[str, str]]]):
    op: Literal["bookmarks"] = "bookmarks"


class SetBookmark(Change[bool]):
    op: Literal["set_bookmark"] = "set_bookmark"
    id: str
    label: str | None


class Compact(Effect):
    op: Literal["compact"] = "compact"
    instructions: str


class Publish(Effect):
    op: Literal["publish"] = "publish"
    channel: str
    data: Any


class Quit(Effect):
    op: Literal["quit"] = "quit"


class FactCalls(Calls, Protocol):
    def usage(self) -> Usage:
        """Return the session's tokens and cost."""
        return self._query(GetUsage())

    def system_prompt(self) -> str:
        """Return the system prompt. What extensions add is in it while the agent works."""
        return self._query(SystemPrompt())

    def transcript(self) -> str:
        """Return the context as text for a model to read, with long tool results cut short."""
        return self._query(Transcript())

    def tools(self) -> list[str]:
        """Return the names of the tools that the model has."""
        return self._query(Tools())

    def commands(self) -> list[CommandInfo]:
        """Return the commands of all extensions, the templates and the skills."""
        return self._query(Commands())

    @property
    def session_name(self) -> str | None:
        """The name in the list of sessions, if it has one."""
        return self._query(GetName())

    def set_session_name(self, name: str) -> None:
        """Name the session."""
        self._apply(SetName(name=name))

    def bookmarks(self) -> dict[str, str]:
        """Return the labels on the active branch, by the id of what they mark, oldest first."""
        return dict(self._query(Bookmarks()))

    def set_bookmark(self, id: str, label: str | None) -> None:
        """Label a `PastReply` in the session's tree, at once. `None` removes the label."""
        if not self._query(SetBookmark(id=id, label=label)):
            raise LookupError(f"nothing in this session has the id {id!r}")

    def compact(self, instructions: str = "") -> None:
        """Have the older messages summarised, once the agent rests. A `Compacted` follows."""
        self._apply(Compact(instructions=instructions))

    def publish(self, channel: str, data: object = None) -> None:
        """Send `data`, as JSON has it, to every extension that listens. See `Api.subscribe`."""
        self._apply(Publish(channel=channel, data=plain(data)))

    def quit(self) -> None:
        """Have an interactive host exit, once the agent rests."""
        self._apply(Quit())
