"""The calls that speak to the model, and read what it has said."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Protocol

from pi_extkit.events import Image, Kind, ToolCall, Value

if TYPE_CHECKING:
    from pi_extkit.display import Card


class Frame(Value):
    """Wrapping for the model's eyes only: `note`, then the message between tags it cannot close."""

    tag: str
    note: str


class Pin(Value):
    """Hidden text that the context must hold once, also after compaction.

    While it is missing, it rides in the next user message or on the summary of a compaction.
    """

    kind: str
    text: str
    quote: str | None = None
    """It is not missing while a message contains this."""
    with_notes: bool = False
    """It explains the extension's notes, and stays out of a conversation that has had none."""


class PastReply(Value):
    """One message of the model's on the active branch or, if asked for, one that it answers."""

    id: str
    text: str
    complete: bool
    """It ended the model's turn, and nothing cut it short."""
    before: dict[str, int]
    """How many entries of each kind precede it. See `Entries.at` and `Entries.since`."""
    shown: float = 0
    """The `time.time()` at which the last of its text appeared."""
    cut: bool = False
    """An interruption, a failure or the limit on its length ended it."""
    by: Literal["model", "user", "extension"] = "model"
    """An extension's own message, such as a nudge, comes without its text."""


class ConversationCalls(Protocol):
    @property
    def busy(self) -> bool:
        """Whether the agent is at work. If so, an `Idle` event will follow."""

    def send(
        self,
        text: str,
        *,
        ids: Sequence[str] = (),
        images: Sequence[Image] = (),
        frame: Frame | None = None,
        labels: Iterable[str] = (),
        unchecked: Iterable[str] = (),
    ) -> None:
        """Send a user message: into the next request if the agent works, else as a new turn.

        A `Receipt` with the same `ids` follows. `unchecked` are the parts of `text` that the user
        typed but did not submit, such as a draft that a key took. They pass `Prompt` first.
        """

    def delivered(self, ids: Sequence[str]) -> set[str]:
        """Return those of `ids` that a message in this session was sent with."""

    def nudge(self, kind: str, text: str, label: str) -> None:
        """Start a turn on `text`, unless one is starting anyway. The user sees only `label`."""

    def tell(self, kind: str, text: str, label: str | Card, *, turn: bool = True) -> None:
        """Give the model `text`, once: at the next boundary, or else when the agent rests.

        With `turn` it then starts one, unless the run was stopped or failed. The user sees `label`.
        """

    def interrupt(self, marker: str) -> None:
        """Stop the agent without a sign of failure. Results that were cut end with `marker`."""

    def add_context(self, kind: str, text: str) -> None:
        """Have the next user message carry `text`, for the model's eyes only."""

    def set_pins(self, pins: Sequence[Pin]) -> None:
        """Replace this extension's pins. What the model has been sent stays as it is."""

    def set_request_note(self, text: str | None, *, closing: str | None = None) -> None:
        """End each user message from now on with `text`, for the model's eyes only.

        While `text` is `None`, the first message after one that had a note ends with `closing`.
        A message keeps its note for good. A summary gets the current one.
        """

    def set_labels(self, labels: Iterable[str]) -> None:
        """Label each message that the user types from now on. No model sees a label.

        It stays with the message however long that waits, and comes back in `UserMessage`.
        """

    def waiting_labels(self) -> set[str]:
        """Return the labels of the typed messages that are still on their way to the model."""

    def tool_input(self, call: ToolCall) -> Mapping[str, object]:
        """Fetch the arguments of a call that is being decided."""

    def tool_output(self, call: ToolCall) -> str:
        """Fetch the text of a result that is being decided. See `ToolFinished`."""

    def replies(self, kinds: Sequence[str] = (), *, prompts: bool = False) -> Iterator[PastReply]:
        """Fetch the model's messages, newest first and as they are needed.

        With `prompts`, the messages of the user and of extensions come too, each in its place, and
        so does a reply that failed, without its text. Hidden text and shell lines never do.
        """

    def enter(self, text: str) -> None:
        """Enter a message or an extension's command, as if the user had typed it."""

    def kind_of(self, text: str) -> Kind:
        """Return what the host would make of `text` if it were submitted."""

    def expand(self, text: str) -> str:
        """Return the message that a template or a skill stands for. Other text stays as it is."""

    def transcript(self) -> str:
        """Return the context as text for a model to read, with long tool results cut short."""
