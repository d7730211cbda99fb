"""The part of `FakeHost` that plays the screen and the editor."""

from collections.abc import Callable, Sequence

from pi_extkit.api.editor import Action, Editor
from pi_extkit.host.extras.display import (
    Alert,
    Place,
    SetTheme,
    SetThinkingLabel,
    SetTitle,
    SetWorking,
    Show,
    ShowCard,
)
from pi_extkit.host.screen import Edit, Notify, Read, Reading, ReturnText, Select, Unsent
from pi_extkit.host.styles import Card, Spans
from pi_extkit.host.tools import Progress
from pi_extkit.testing.fake.base import FakeBase


def _text(line: Spans) -> str:
    return "".join(span.text for span in line)


class FakeScreen(FakeBase):
    def _prepare(self) -> None:
        super()._prepare()
        self.draft = ""
        self.draft_labels: tuple[str, ...] = ()
        self.set_aside: list[Unsent] = []
        """Returned text that could not be joined to the draft."""
        self.history: list[str] = []
        self.notices: list[str] = []
        self.progress_texts: list[str] = []
        self.answer: Callable[[str, Sequence[str]], str | None] = lambda title, options: None
        """Plays the user in a dialog: returns one of the options, or the text."""
        self.shown: dict[Place, list[str]] = {}
        """The text of the status, the widgets, the header and the footer."""
        self.cards: list[Card] = []
        self.alerts: list[tuple[str, str]] = []
        self.title = ""
        self.working: SetWorking | None = None
        self.thinking_label: str | None = None
        self.themes = ["dark", "light"]
        self.theme = "dark"

    def type_keys(self, text: str) -> None:
        """Type at the end of the draft; `\\b` is Backspace."""
        for key in text:
            previous, typed = self.draft, key.strip("\b")
            self.draft = previous + typed if typed else previous[:-1]
            self._offer(Action.EDITED, Editor(self.draft, previous=previous, typed=typed))

    @property
    def rows(self) -> list[str]:
        shown = (
            row for row in self.running.rows() if row.draft_label in (None, *self.draft_labels)
        )
        return [row.text for row in shown if row.text]

    @property
    def badge(self) -> str:
        return "".join(badge.cells for badge in self.running.badges())

    def _offer(self, trigger: str, editor: Editor) -> bool:
        editor.draft_labels = self.draft_labels
        editor.labels = tuple(dict.fromkeys(editor.labels + self.draft_labels))
        before = self.draft_labels
        used = self._run("key", lambda: self.running.press(trigger, editor))
        self.history += editor.history
        if editor.replacement is not None:
            self.draft = editor.replacement
        if editor.draft_labels != before or not self.draft:
            self.draft_labels = editor.draft_labels if self.draft else ()
        return used

    def _do_progress(self, effect: Progress) -> None:
        self.progress_texts.append(effect.text)

    def _do_notify(self, effect: Notify) -> None:
        self.notices.append(effect.text)

    def _do_return_text(self, effect: ReturnText) -> None:
        for given in reversed(effect.texts):
            one = Unsent(text=given) if isinstance(given, str) else given
            if self.draft and {self.kind_of(one.text), self.kind_of(self.draft)} != {"message"}:
                self.set_aside.insert(0, one)
            else:
                self.draft = "\n".join(filter(None, [one.text, self.draft]))
                self.draft_labels = tuple(dict.fromkeys(self.draft_labels + one.labels))

    def _do_select(self, dialog: Select) -> int | None:
        choice = self.answer(dialog.title, dialog.options)
        return None if choice is None else dialog.options.index(choice)

    def _do_read(self, dialog: Read) -> Reading | None:
        """`answer` gets the text under the title, and is called again if the option asks."""
        labels = [option.label for option in dialog.options]
        shown = "\n".join([dialog.title, "", *(passage.text for passage in dialog.passages)])
        if (choice := self.answer(shown, labels)) is None:
            return None
        index = labels.index(choice)
        text = self.answer(asks, ()) if (asks := dialog.options[index].asks) else ""
        return None if text is None else Reading(option=index, pointer=dialog.pointer, text=text)

    def _do_edit(self, dialog: Edit) -> str | None:
        return self.answer(dialog.title, ())

    def _do_show(self, effect: Show) -> None:
        self.shown[effect.place] = list(map(_text, effect.lines))
        if not effect.lines:
            del self.shown[effect.place]

    def _do_card(self, effect: ShowCard) -> None:
        self.cards.append(effect.card)

    def _do_title(self, effect: SetTitle) -> None:
        self.title = effect.text

    def _do_working(self, effect: SetWorking) -> None:
        self.working = effect

    def _do_thinking_label(self, effect: SetThinkingLabel) -> None:
        self.thinking_label = effect.text

    def _do_alert(self, effect: Alert) -> None:
        self.alerts.append((effect.title, effect.text))

    def _do_theme(self, query: SetTheme) -> str | None:
        if query.name not in self.themes:
            return f"there is no theme {query.name}"
        self.theme = query.name
        return None
