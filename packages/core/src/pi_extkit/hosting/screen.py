"""`host.screen`, over a backend."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pi_extkit import backend
from pi_extkit.backend import screen as ops
from pi_extkit.host import Level, Unsent
from pi_extkit.hosting.base import Hosting

if TYPE_CHECKING:
    from pi_extkit.backend.display import Place
    from pi_extkit.display import Card, Line, Span


class HostedScreen(Hosting):
    def progress(self, text: str) -> None:
        self._apply(ops.Progress(text=text))

    def notify(self, text: str, level: Level = "info") -> None:
        self._apply(ops.Notify(text=text, level=level))

    def return_text(self, *texts: str | Unsent) -> None:
        self._apply(ops.ReturnText(texts=texts))

    def select(
        self,
        title: str,
        options: Sequence[str],
        *,
        insist: bool = True,
        timeout: float | None = None,
    ) -> int | None:
        index: int | None = self._ask(
            backend.dialogs.Select(
                title=title, options=tuple(options), insist=insist, timeout=timeout
            )
        )
        return index

    def edit(self, title: str, text: str) -> str | None:
        edited: str | None = self._ask(backend.dialogs.Edit(title=title, text=text))
        return edited

    def agrees(self, title: str, *, timeout: float | None = None) -> bool:
        return self.select(title, ["Yes", "No"], timeout=timeout) == 0

    def input(self, title: str, hint: str = "") -> str | None:
        line: str | None = self._ask(backend.dialogs.Edit(title=title, text=hint, one_line=True))
        return line

    def set_status(self, *pieces: str | Span) -> None:
        self._show("status", [pieces] if pieces else [])

    def set_widget(self, *lines: Line, below: bool = False) -> None:
        self._show("below" if below else "above", lines)

    def set_header(self, *lines: Line) -> None:
        self._show("header", lines)

    def set_footer(self, *lines: Line) -> None:
        self._show("footer", lines)

    def show_card(self, card: Card) -> None:
        self._apply(backend.display.ShowCard(card=card))

    def set_title(self, text: str) -> None:
        self._apply(backend.display.SetTitle(text=text))

    def set_working(
        self,
        message: Line | None = None,
        *,
        frames: Sequence[str | Span] | None = None,
        interval: float = 0.1,
    ) -> None:
        from pi_extkit.display import spans

        words, pictures = (None if one is None else spans(one) for one in (message, frames))
        self._apply(backend.display.SetWorking(message=words, frames=pictures, interval=interval))

    def set_thinking_label(self, text: str | None) -> None:
        self._apply(backend.display.SetThinkingLabel(text=text))

    def set_theme(self, name: str) -> str | None:
        problem: str | None = self._query(backend.display.SetTheme(name=name))
        return problem

    def alert(self, title: str, text: str) -> None:
        self._apply(backend.display.Alert(title=title, text=text))

    def _show(self, place: Place, lines: Sequence[Line]) -> None:
        from pi_extkit.display import spans

        self._apply(backend.display.Show(place=place, lines=tuple(map(spans, lines))))
