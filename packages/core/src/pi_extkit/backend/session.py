"""The session as a whole."""

from typing import Any, ClassVar, Literal

from pi_extkit.backend import Effect, Query
from pi_extkit.facts import CommandInfo, Usage


class NewSession(Effect):
    op: Literal["new_session"] = "new_session"
    prompt: str
    entries: dict[str, Any]


class SetName(Effect):
    op: Literal["set_name"] = "set_name"
    name: str


class Compact(Effect):
    op: Literal["compact"] = "compact"
    instructions: str


class Publish(Effect):
    op: Literal["publish"] = "publish"
    channel: str
    data: Any


class Quit(Effect):
    op: Literal["quit"] = "quit"


class SetBookmark(Query):
    answer: ClassVar[object] = bool
    op: Literal["set_bookmark"] = "set_bookmark"
    id: str
    label: str | None


class Bookmarks(Query):
    answer: ClassVar[object] = list[tuple[str, str]]
    op: Literal["bookmarks"] = "bookmarks"


class GetName(Query):
    answer: ClassVar[object] = str | None
    op: Literal["name"] = "name"


class GetUsage(Query):
    answer: ClassVar[object] = Usage
    op: Literal["usage"] = "usage"


class SystemPrompt(Query):
    answer: ClassVar[object] = str
    op: Literal["system_prompt"] = "system_prompt"


class Transcript(Query):
    answer: ClassVar[object] = str
    op: Literal["transcript"] = "transcript"


class Commands(Query):
    answer: ClassVar[object] = list[CommandInfo]
    op: Literal["commands"] = "commands"


class Tools(Query):
    answer: ClassVar[object] = list[str]
    op: Literal["tools"] = "tools"


class ToolOutput(Query):
    answer: ClassVar[object] = str | None
    op: Literal["output"] = "output"
    id: str
