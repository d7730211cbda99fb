"""The three things that a host is made of: effects to apply, queries to answer, dialogs to show.

A new `Host` call is one model here, one method in `hosting.py`, and one handler in each backend.
"""

from typing import Any, ClassVar, Literal, Protocol

from pydantic import BaseModel

from pi_extkit.events import Image, Kind, Value
from pi_extkit.host import Frame, Level, Model, ModelT, PastReply, Pin, ShellJob


class Send(Value):
    op: Literal["send"] = "send"
    text: str
    ids: tuple[str, ...]
    images: tuple[Image, ...]
    frame: Frame | None
    labels: tuple[str, ...]


class Submit(Value):
    op: Literal["submit"] = "submit"
    text: str


class Nudge(Value):
    op: Literal["nudge"] = "nudge"
    kind: str
    text: str
    label: str


class Tell(Value):
    op: Literal["tell"] = "tell"
    kind: str
    text: str
    label: str
    turn: bool


class Run(Value):
    op: Literal["run"] = "run"
    line: str
    id: str


class ShareShell(Value):
    op: Literal["share_shell"] = "share_shell"
    at_once: bool


class Detach(Value):
    op: Literal["detach"] = "detach"
    id: int
    note: str
    limit: int


class ChangeJob(Value):
    op: Literal["job"] = "job"
    id: int
    action: Literal["stop", "acknowledge"]


class Interrupt(Value):
    op: Literal["interrupt"] = "interrupt"
    marker: str


class AddContext(Value):
    op: Literal["context"] = "context"
    kind: str
    text: str


class SetPins(Value):
    op: Literal["pins"] = "pins"
    pins: tuple[Pin, ...]


class SetNote(Value):
    op: Literal["note"] = "note"
    text: str | None
    closing: str | None


class SetLabels(Value):
    op: Literal["labels"] = "labels"
    labels: tuple[str, ...]


class NewSession(Value):
    op: Literal["new_session"] = "new_session"
    prompt: str
    entries: dict[str, Any]


class Progress(Value):
    op: Literal["progress"] = "progress"
    text: str


class Notify(Value):
    op: Literal["notify"] = "notify"
    text: str
    level: Level


class ReturnText(Value):
    op: Literal["return_text"] = "return_text"
    text: str


class AppendEntry(Value):
    op: Literal["entry"] = "entry"
    kind: str
    data: Any


class Remember(Value):
    """With `field`, `state` is one more item of that list, and the rest adds to what is known."""

    op: Literal["remember"] = "remember"
    state: Any
    field: str | None = None
    unsent: str
    labels: tuple[str, ...]


Effect = (
    Send
    | Submit
    | Nudge
    | Tell
    | Run
    | ShareShell
    | Detach
    | ChangeJob
    | Interrupt
    | AddContext
    | SetPins
    | SetNote
    | SetLabels
    | NewSession
    | Progress
    | Notify
    | ReturnText
    | AppendEntry
    | Remember
)


class IsBusy(Value):
    answer: ClassVar[object] = bool
    op: Literal["busy"] = "busy"


class Delivered(Value):
    answer: ClassVar[object] = list[str]
    op: Literal["delivered"] = "delivered"
    ids: tuple[str, ...]


class WaitingLabels(Value):
    answer: ClassVar[object] = list[str]
    op: Literal["waiting_labels"] = "waiting_labels"


class ToolInput(Value):
    answer: ClassVar[object] = dict[str, Any] | None
    op: Literal["input"] = "input"
    id: str


class Replies(Value):
    answer: ClassVar[object] = list[PastReply]
    op: Literal["replies"] = "replies"
    kinds: tuple[str, ...]
    skip: int
    count: int


class GetModel(Value):
    answer: ClassVar[object] = Model | None
    op: Literal["model"] = "model"


class SetModel(Value):
    answer: ClassVar[object] = str | None
    op: Literal["set_model"] = "set_model"
    model: Model


class KindOf(Value):
    answer: ClassVar[object] = Kind
    op: Literal["kind"] = "kind"
    text: str


class Expand(Value):
    answer: ClassVar[object] = str
    op: Literal["expand"] = "expand"
    text: str


class ShellJobs(Value):
    answer: ClassVar[object] = list[ShellJob]
    op: Literal["jobs"] = "jobs"


class JobOutput(Value):
    answer: ClassVar[object] = str
    op: Literal["job_output"] = "job_output"
    id: int
    lines: int
    characters: int


Query = (
    IsBusy
    | Delivered
    | WaitingLabels
    | ToolInput
    | Replies
    | GetModel
    | SetModel
    | KindOf
    | Expand
    | ShellJobs
    | JobOutput
)


class Select(Value):
    answer: ClassVar[object] = int | None
    op: Literal["select"] = "select"
    title: str
    options: tuple[str, ...]
    insist: bool


class Edit(Value):
    answer: ClassVar[object] = str | None
    op: Literal["edit"] = "edit"
    title: str
    text: str


Dialog = Select | Edit


class Backend(Protocol):
    """Each method may be called from any thread. A query or dialog returns its `answer`."""

    def apply(self, effect: Effect) -> None: ...

    def query(self, query: Query) -> Any: ...

    def ask(self, dialog: Dialog) -> Any: ...


class PrivateStore(Protocol):
    """Where a host keeps state outside the session. Changes return whether they worked."""

    @property
    def lasting(self) -> bool:
        """Whether the session can be opened again."""

    def load(self, model: type[ModelT]) -> list[ModelT]: ...

    def save(self, state: BaseModel | None) -> bool: ...

    def append(self, item: BaseModel) -> bool: ...
