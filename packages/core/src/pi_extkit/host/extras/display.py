"""What an extension puts on the screen, besides its rows and notices."""

from collections.abc import Sequence
from typing import Literal, Protocol

from pydantic import Field

from pi_extkit.host.base import Calls, Change, Effect
from pi_extkit.host.styles import Card, Line, Span, Spans, spans

Place = Literal["status", "above", "below", "header", "footer"]


class Show(Effect):
    op: Literal["show"] = "show"
    place: Place
    lines: tuple[Spans, ...]


class ShowCard(Effect):
    op: Literal["card"] = "card"
    card: Card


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


class SetTheme(Change[str | None]):
    op: Literal["theme"] = "theme"
    name: str


class Alert(Effect):
    op: Literal["alert"] = "alert"
    title: str
    text: str


class DisplayCalls(Calls, Protocol):
    def set_status(self, *pieces: str | Span) -> None:
        """Show a short text in the host's footer, beside those of others. Nothing removes it."""
        self._show("status", [pieces] if pieces else [])

    def set_widget(self, *lines: Line, below: bool = False) -> None:
        """Show lines above the editor, or below it. No lines remove them."""
        self._show("below" if below else "above", lines)

    def set_header(self, *lines: Line) -> None:
        """Replace the host's header. No lines bring it back."""
        self._show("header", lines)

    def set_footer(self, *lines: Line) -> None:
        """Replace the host's footer, all but the statuses. No lines bring it back."""
        self._show("footer", lines)

    def show_card(self, card: Card) -> None:
        """Add a card to the transcript. It is stored with the session, and no model sees it."""
        self._apply(ShowCard(card=card))

    def set_title(self, text: str) -> None:
        """Set the title of the terminal, until the host next sets its own."""
        self._apply(SetTitle(text=text))

    def set_working(
        self,
        message: Line | None = None,
        *,
        frames: Sequence[str | Span] | None = None,
        interval: float = 0.1,
    ) -> None:
        """Set what shows while the agent works: the words, and the spinner's frames.

        `None` stands for the host's own. With no frames there is no spinner.
        """
        words, pictures = (None if one is None else spans(one) for one in (message, frames))
        self._apply(SetWorking(message=words, frames=pictures, interval=interval))

    def set_thinking_label(self, text: str | None) -> None:
        """Set what stands in for the model's thinking while that is hidden."""
        self._apply(SetThinkingLabel(text=text))

    def set_theme(self, name: str) -> str | None:
        """Use a theme, leaving the user's setting. Return why not, if not."""
        return self._query(SetTheme(name=name))

    def alert(self, title: str, text: str) -> None:
        """Have the terminal show a desktop notification, if it can."""
        self._apply(Alert(title=title, text=text))

    def _show(self, place: Place, lines: Sequence[Line]) -> None:
        self._apply(Show(place=place, lines=tuple(map(spans, lines))))
