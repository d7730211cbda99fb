"""Messages on their way to the model, and the model's side of the conversation."""

from typing import Any, ClassVar, Literal

from pi_extkit.backend import Effect, Query
from pi_extkit.events import Image
from pi_extkit.host import Frame, PastReply, Pin


class Send(Effect):
    op: Literal["send"] = "send"
    text: str
    ids: tuple[str, ...]
    images: tuple[Image, ...]
    frame: Frame | None
    labels: tuple[str, ...]
    unchecked: tuple[str, ...]


class Nudge(Effect):
    op: Literal["nudge"] = "nudge"
    kind: str
    text: str
    label: str


class ShareShell(Effect):
    op: Literal["share_shell"] = "share_shell"
    at_once: bool


class Interrupt(Effect):
    op: Literal["interrupt"] = "interrupt"
    marker: str


class AddContext(Effect):
    op: Literal["context"] = "context"
    kind: str
    text: str


class SetPins(Effect):
    op: Literal["pins"] = "pins"
    pins: tuple[Pin, ...]


class SetNote(Effect):
    op: Literal["note"] = "note"
    text: str | None
    closing: str | None


class SetLabels(Effect):
    op: Literal["labels"] = "labels"
    labels: tuple[str, ...]


class IsBusy(Query):
    answer: ClassVar[object] = bool
    op: Literal["busy"] = "busy"


class Delivered(Query):
    answer: ClassVar[object] = list[str]
    op: Literal["delivered"] = "delivered"
    ids: tuple[str, ...]


class WaitingLabels(Query):
    answer: ClassVar[object] = list[str]
    op: Literal["waiting_labels"] = "waiting_labels"


class ToolInput(Query):
    answer: ClassVar[object] = dict[str, Any] | None
    op: Literal["input"] = "input"
    id: str


class Replies(Query):
    answer: ClassVar[object] = list[PastReply]
    op: Literal["replies"] = "replies"
    kinds: tuple[str, ...]
    prompts: bool
    skip: int
    count: int
