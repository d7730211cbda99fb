"""The calls that speak to the user."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol

from pi_extkit.events import Value

if TYPE_CHECKING:
    from pi_extkit.display import Card, Line, Span

Level = Literal["info", "warning", "error"]


class Unsent(Value):
    """Text that the user has typed and that has not been sent, with the labels that it had then."""

    text: str
    labels: tuple[str, ...] = ()


class ScreenCalls(Protocol):
    def progress(self, text: str) -> None:
        """Show `text` as the output so far of the tool that is running."""

    def notify(self, text: str, level: Level = "info") -> None:
        """Show a notice, which is not stored."""

    def return_text(self, *texts: str | Unsent) -> None:
        """Put these in the editor, ahead of the draft, which then keeps their labels.

        A command or a shell line is never joined to other text. What cannot be joined is set
        aside, until the user fetches it into an empty editor.
        """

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

    def edit(self, title: str, text: str) -> str | None:
        """Let the user edit `text` in a dialog. Other handlers run while this waits."""

    def agrees(self, title: str, *, timeout: float | None = None) -> bool:
        """`select` between Yes and No. No answer is a no."""

    def input(self, title: str, hint: str = "") -> str | None:
        """Ask the user for one line. Other handlers run while this waits."""

    def set_status(self, *pieces: str | Span) -> None:
        """Show a short text in the host's footer, beside those of others. Nothing removes it."""

    def set_widget(self, *lines: Line, below: bool = False) -> None:
        """Show lines above the editor, or below it. No lines remove them."""

    def set_header(self, *lines: Line) -> None:
        """Replace the host's header. No lines bring it back."""

    def set_footer(self, *lines: Line) -> None:
        """Replace the host's footer, all but the statuses. No lines bring it back."""

    def show_card(self, card: Card) -> None:
        """Add a card to the transcript. It is stored with the session, and no model sees it."""

    def set_title(self, text: str) -> None:
        """Set the title of the terminal, until the host next sets its own."""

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

    def set_thinking_label(self, text: str | None) -> None:
        """Set what stands in for the model's thinking while that is hidden."""

    def set_theme(self, name: str) -> str | None:
        """Use a theme, leaving the user's setting. Return why not, if not."""

    def alert(self, title: str, text: str) -> None:
        """Have the terminal show a desktop notification, if it can."""
