"""Every message between the bridge and the worker, one JSON object per line.

`bridge/rpc/protocol.d.ts` is generated from these models. Run `nox -s generate` after a change.
"""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, GetPydanticSchema
from pydantic_core import core_schema

from pi_extkit.api.editor import Badge, Hint, Row
from pi_extkit.api.tools import ToolResult
from pi_extkit.host import base
from pi_extkit.host.base import Change, Dialog, Effect, Kind, Query, Value
from pi_extkit.host.session import Session, SessionStart
from pi_extkit.runtime.invocations import Stage

PROTOCOL = 4
"""Changes whenever a bridge and a worker stop being compatible."""

Outcome = Literal["done", "cancelled", "failed"]
Stored = dict[str, list[Any]]
"""The data of an extension's entries on the active branch, by kind."""


# Effects and queries that only the worker itself makes


class Trigger(Value):
    """The conditions of a `Binding`."""

    trigger: str
    text: tuple[str, ...] | None
    busy: bool | None
    in_autocomplete: bool
    last: bool
    beginning: tuple[str, ...] | None = None
    in_shell: bool = False


class View(Effect):
    """The state that the bridge applies by itself."""

    op: Literal["view"] = "view"
    listen: list[str]
    bindings: list[Trigger]
    rows: list[Row]
    badges: list[Badge]
    inherited: list[str]
    """The flags of the guards that are armed."""
    ages: tuple[float, ...] = ()
    """See `Api.time_commands`."""


class DescribeKeys(Effect):
    op: Literal["keys"] = "keys"
    hints: list[Hint]


class ChangeDraft(Effect):
    op: Literal["draft"] = "draft"
    text: str | None
    history: list[str]
    labels: tuple[str, ...] | None


class Draft(Query[str | None]):
    op: Literal["draft"] = "draft"


# These were validated as they were made. Doing so again in each envelope costs time and memory.
_Valid = GetPydanticSchema(lambda *_: core_schema.any_schema())


# Calls


class Start(Value):
    answer: ClassVar[object] = None
    op: Literal["start"]
    event: SessionStart
    target: str
    declaration: str | None = None
    """The file with the declaration of an extension that is a single file."""
    session: Session
    settings: Any = None
    entries: Stored
    memory: Any = None
    session_file: str | None
    private_file: str | None


class End(Value):
    answer: ClassVar[object] = None
    op: Literal["end"]


class Branch(Value):
    answer: ClassVar[object] = None
    op: Literal["branch"]
    entries: Stored


class Verdict(Value):
    """The answer to an event. A tool call that gets no verdict has not been allowed."""

    answer: Annotated[base.Answer | None, _Valid] = None


class Event(Value):
    """`data` is that of the event whose hook is called `name`."""

    answer: ClassVar[object] = Verdict
    op: Literal["event"]
    name: str
    data: dict[str, Any]


class Key(Value):
    answer: ClassVar[object] = bool
    op: Literal["key"]
    trigger: str
    text: str | None
    """A long draft is left out, and fetched if the handler reads it."""
    cursor: tuple[int, int]
    autocomplete: bool
    kind: Kind
    shell_running: bool
    labels: tuple[str, ...]
    draft_labels: tuple[str, ...]
    is_command: bool
    previous: str = ""
    typed: str = ""


class Command(Value):
    answer: ClassVar[object] = None
    op: Literal["command"]
    name: str
    arguments: str


class RunTool(Value):
    answer: ClassVar[object] = ToolResult
    op: Literal["tool"]
    name: str
    arguments: dict[str, Any]


Call = Start | End | Branch | Event | Key | Command | RunTool


# From the bridge


class Request(Value):
    type: Literal["call"]
    id: int
    to: str
    busy: bool
    call: Annotated[Call, Field(discriminator="op")]


class Cancel(Value):
    """Stop a task, or skip a decision if it has not begun."""

    type: Literal["cancel"]
    id: int


class Answer(Value):
    type: Literal["answer"]
    id: int
    value: Any = None


ToWorker = Request | Cancel | Answer


# From the worker


class Status(Value):
    """A call waits for its extension's other code, or runs. A decision begins unannounced."""

    type: Literal["status"] = "status"
    id: int
    stage: Stage
    task: bool


class Effects(Value):
    """Effects that the bridge applies at once, apart from any result."""

    type: Literal["effects"] = "effects"
    extension: str
    call: int | None
    effects: Annotated[list[Effect], _Valid]


class Question(Value):
    type: Literal["question"] = "question"
    id: int
    extension: str
    call: int | None
    question: Annotated[Query[Any] | Change[Any] | Dialog[Any], _Valid]


class Result(Value):
    """Ends a call. A decision's effects come only here, so they apply whole or not at all."""

    type: Literal["result"] = "result"
    id: int
    outcome: Outcome
    answer: Any
    """If it failed, the extension cannot go on, and this is the cause."""
    effects: Annotated[list[Effect], _Valid]


ToBridge = Status | Effects | Question | Result
