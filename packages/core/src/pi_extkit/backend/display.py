"""What an extension puts on the screen."""

from typing import ClassVar, Literal

from pydantic import Field

from pi_extkit.backend import Effect, Query
from pi_extkit.display import Card, Spans

Place = Literal["status", "above", "below", "header", "footer"]


class Show(Effect):
    op: Literal["show"] = "show"
    place: Place
    lines: tuple[Spans, ...]


class ShowCard(Effect):
    op: Literal["card"] = "card"
    card: Card


class Tell(Effect):
    op: Literal["tell"] = "tell"
    kind: str
    text: str
    label: str | Card
    turn: bool


class SetTitle(Effect):
    op: Literal["title"] = "title"
    text: str


class SetWorking(Effect):
    op: Literal["working"] = "working"
    message: Spans | None
    frames: Spans | None
    interval: float = Field(ge=0.02, le=60)


class SetThinkingLabel(Effect):
    op: Literal["thinking_label"] = "thinking_label"
    text: str | None


class Alert(Effect):
    op: Literal["alert"] = "alert"
    title: str
    text: str


class SetTheme(Query):
    answer: ClassVar[object] = str | None
    op: Literal["theme"] = "theme"
    name: str
