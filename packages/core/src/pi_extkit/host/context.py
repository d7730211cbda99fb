"""What the model reads and has said: hidden text, past replies, and compactions."""

from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

from pydantic import BaseModel, Field

from pi_extkit.host.base import Answer, Calls, Effect, Query, Value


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


class Compacting(Value):
    """Older messages are about to give way to a summary. `Host.transcript` fetches just those."""

    reason: Literal["manual", "threshold", "overflow"] = "manual"
    instructions: str = ""


class Summary(Answer):
    """Answer to `Compacting`: this is the summary, so the host asks no model for one."""

    op: Literal["summary"] = "summary"
    text: str = Field(min_length=1)

    def __init__(self, text: str) -> None:
        BaseModel.__init__(self, text=text)


class Veto(Answer):
    """Answer to `Leaving` or `Compacting`: do not. Tell the user why with `Host.notify`."""

    op: Literal["veto"] = "veto"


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


class Replies(Query[list[PastReply]]):
    op: Literal["replies"] = "replies"
    kinds: tuple[str, ...]
    prompts: bool
    skip: int
    count: int


class ContextCalls(Calls, Protocol):
    def add_context(self, kind: str, text: str) -> None:
        """Have the next user message carry `text`, for the model's eyes only."""
        self._apply(AddContext(kind=kind, text=text))

    def set_pins(self, pins: Sequence[Pin]) -> None:
        """Replace this extension's pins. What the model has been sent stays as it is."""
        self._apply(SetPins(pins=tuple(pins)))

    def set_request_note(self, text: str | None, *, closing: str | None = None) -> None:
        """End each user message from now on with `text`, for the model's eyes only.

        While `text` is `None`, the first message after one that had a note ends with `closing`.
        A message keeps its note for good. A summary gets the current one.
        """
        self._apply(SetNote(text=text, closing=closing))

    def replies(self, kinds: Sequence[str] = (), *, prompts: bool = False) -> Iterator[PastReply]:
        """Fetch the model's messages, newest first and as they are needed.

        With `prompts`, the messages of the user and of extensions come too, each in its place, and
        so does a reply that failed, without its text. Hidden text and shell lines never do.
        """
        skip, count = 0, 2  # Doubling keeps both a short look and a long one cheap.
        while True:
            query = Replies(kinds=tuple(kinds), prompts=prompts, skip=skip, count=count)
            page = self._query(query)
            yield from page
            if len(page) < count:
                return
            skip, count = skip + count, count * 2
