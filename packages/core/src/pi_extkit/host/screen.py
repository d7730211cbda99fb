"""Notices, questions and text for the user."""

from collections.abc import Sequence
from typing import Literal, Protocol

from pydantic import Field

from pi_extkit.host.base import Answer, Calls, Dialog, Effect, Value
from pi_extkit.host.styles import Color

Level = Literal["info", "warning", "error"]


class Unsent(Value):
    """Text that the user has typed and that has not been sent, with the labels that it had then."""

    text: str
    labels: tuple[str, ...] = ()


class Completing(Value):
    """The user pressed Tab in a draft that begins as `Api.complete` has said."""

    text: str
    """The draft, up to the cursor."""
    at_end: bool = True


class Completions(Answer):
    """Answer to `Completing`: texts that may replace the draft from `start` to the cursor.

    They are listed ahead of the host's own. As the user types on, the host narrows them down.
    """

    op: Literal["completions"] = "completions"
    start: int
    groups: dict[str, list[str]]
    """The texts, under a word or two that describe them."""


class Notify(Effect):
    op: Literal["notify"] = "notify"
    text: str
    level: Level


class ReturnText(Effect):
    op: Literal["return_text"] = "return_text"
    texts: tuple[str | Unsent, ...]


class Select(Dialog[int | None]):
    op: Literal["select"] = "select"
    title: str
    options: tuple[str, ...]
    insist: bool

    timeout: float | None = Field(default=None, gt=0, le=86_400)


class Edit(Dialog[str | None]):
    op: Literal["edit"] = "edit"
    title: str
    text: str

    one_line: bool = False
    """`text` is then only a hint of what to type."""


class Passage(Value):
    """A part of a reader's text. If it ends with a newline, an empty row follows it."""

    text: str
    markdown: bool = False
    color: Color | None = None
    """For text that is not Markdown."""
    note: str = ""
    """It is shown under the passage, and a line that an option asks for there begins as this."""


class Option(Value):
    """One of a reader's options."""

    label: str
    asks: str = ""
    """With this prompt, the user types a line before the reader closes."""
    after_reading: bool = False
    """It can be picked only once all of the text has been on screen."""


class Spot(Value):
    """The passage that a reader points at, and the row of the screen on which that begins."""

    passage: int = 0
    row: int = Field(default=0, ge=0)


class Reading(Value):
    """How the user left a reader: the option's index, the pointer, and the line that they typed."""

    option: int
    pointer: Spot | None = None
    text: str = ""


class Read(Dialog[Reading | None]):
    op: Literal["read"] = "read"
    title: str
    passages: tuple[Passage, ...]
    options: tuple[Option, ...] = Field(min_length=1)
    cursor: int = Field(ge=0)
    pointer: Spot | None
    insist: bool
    job: int | None


class ScreenCalls(Calls, Protocol):
    def notify(self, text: str, level: Level = "info") -> None:
        """Show a notice, which is not stored."""
        self._apply(Notify(text=text, level=level))

    def return_text(self, *texts: str | Unsent) -> None:
        """Put these in the editor, ahead of the draft, which then keeps their labels.

        A command or a shell line is never joined to other text. What cannot be joined is set
        aside, until the user fetches it into an empty editor.
        """
        self._apply(ReturnText(texts=texts))

    def select(
        self,
        title: str,
        options: Sequence[str],
        *,
        insist: bool = True,
        timeout: float | None = None,
    ) -> int | None:
        """Ask the user to pick one; return its index. Other handlers run while this waits.

        The question steps aside for typing. Without `insist` it does not come back.
        With `timeout`, it counts down that many seconds on screen, and then returns `None`.
        """
        return self._ask(
            Select(title=title, options=tuple(options), insist=insist, timeout=timeout)
        )

    def read(
        self,
        title: str,
        text: str | Sequence[Passage],
        options: Sequence[str | Option],
        *,
        cursor: int = 0,
        pointer: Spot | None = None,
        insist: bool = True,
        job: int | None = None,
    ) -> Reading | None:
        """`select`, under a text of any length that the user can scroll.

        The `cursor` begins on the option with that index. The options have number keys, unless
        the reader opens without the user's asking. With a `pointer`, the user moves that from
        passage to passage. With a `job` that the host knows, the reader follows its output in
        place of `text`.
        """
        passages = (Passage(text=text),) if isinstance(text, str) else tuple(text)
        offered = tuple(Option(label=one) if isinstance(one, str) else one for one in options)
        return self._ask(
            Read(
                title=title,
                passages=passages,
                options=offered,
                cursor=cursor,
                pointer=pointer,
                insist=insist,
                job=job,
            )
        )

    def edit(self, title: str, text: str) -> str | None:
        """Let the user edit `text` in a dialog. Other handlers run while this waits."""
        return self._ask(Edit(title=title, text=text))

    def agrees(self, title: str, *, timeout: float | None = None) -> bool:
        """`select` between Yes and No. No answer is a no."""
        return self.select(title, ["Yes", "No"], timeout=timeout) == 0

    def input(self, title: str, hint: str = "") -> str | None:
        """Ask the user for one line. Other handlers run while this waits."""
        return self._ask(Edit(title=title, text=hint, one_line=True))
