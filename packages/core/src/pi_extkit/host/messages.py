"""What the user submits, and messages on their way to the model."""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from pi_extkit.host.base import Answer, Calls, Effect, Image, Kind, Query, Value
from pi_extkit.host.styles import Card


class Frame(Value):
    """Wrapping for the model's eyes only: `note`, then the message between tags it cannot close."""

    tag: str
    note: str


class UserInput(Value):
    """The user submitted a message while the agent was busy, or their own shell command ran."""

    text: str
    images: tuple[Image, ...] = ()
    later: bool = False
    labels: tuple[str, ...] = ()
    """Whoever takes the message keeps these with it, and passes them to `Host.send`."""
    behind: int | None = None
    """The `ShellJob.id` of the user's command that was running. An `Idle` follows its end."""
    unchecked: bool = False
    """`Prompt` has yet to see it, as in a compaction. Whoever takes it tells `Host.send` so."""


class UserCommand(UserInput):
    """Like `UserInput`, for a template, or for a command or shell line that is meant for later.

    Whoever takes it has to `Host.expand` or `Host.run` it.
    """

    kind: Kind


class Taken(Answer):
    """Answer to `UserInput` or `Prompt`: the extension has the message, and the host forgets it."""

    op: Literal["taken"] = "taken"


class UserMessage(Value):
    """A user message is about to enter the context."""

    labels: tuple[str, ...] = ()
    """The labels that were set when it was typed. See `Host.set_labels`."""


class LabelledMessage(UserMessage):
    """Comes just before the `UserMessage` of a message that has labels."""


class Receipt(Value):
    """What became of a `Host.send` or a `Host.run`.

    `delivered`: it is in the conversation. `withdrawn`: the host gave it back to the user.
    `missed`: the run ended first. `refused`: it cannot be sent, for `reason`.
    A line that was run is `delivered` once it has ended, or has `failed` for `reason`.
    """

    ids: tuple[str, ...]
    outcome: Literal["delivered", "withdrawn", "missed", "refused", "failed"]
    reason: str = ""


class Send(Effect):
    op: Literal["send"] = "send"
    text: str
    ids: tuple[str, ...]
    images: tuple[Image, ...]
    frame: Frame | None
    labels: tuple[str, ...]
    unchecked: tuple[str, ...]


class Delivered(Query[list[str]]):
    op: Literal["delivered"] = "delivered"
    ids: tuple[str, ...]


class Submit(Effect):
    op: Literal["submit"] = "submit"
    text: str


class Run(Effect):
    op: Literal["run"] = "run"
    line: str
    id: str


class KindOf(Query[Kind]):
    op: Literal["kind"] = "kind"
    text: str


class Expand(Query[str]):
    op: Literal["expand"] = "expand"
    text: str


class Nudge(Effect):
    op: Literal["nudge"] = "nudge"
    kind: str
    text: str
    label: str


class Tell(Effect):
    op: Literal["tell"] = "tell"
    kind: str
    text: str
    label: str | Card
    turn: bool


class SetLabels(Effect):
    op: Literal["labels"] = "labels"
    labels: tuple[str, ...]


class WaitingLabels(Query[list[str]]):
    op: Literal["waiting_labels"] = "waiting_labels"


class MessageCalls(Calls, Protocol):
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
        typed and `Prompt` has not seen, such as a draft that a key took. They pass it first.
        """
        self._apply(
            Send(
                text=text,
                ids=tuple(ids),
                images=tuple(images),
                frame=frame,
                labels=tuple(labels),
                unchecked=tuple(unchecked),
            )
        )

    def delivered(self, ids: Sequence[str]) -> set[str]:
        """Return those of `ids` that a message in this session was sent with."""
        return set(self._query(Delivered(ids=tuple(ids))))

    def enter(self, text: str) -> None:
        """Enter a message or an extension's command, as if the user had typed it."""
        self._apply(Submit(text=text))

    def run(self, line: str, id: str) -> None:
        """While the agent rests, run any command or shell line, and leave the draft as it is.

        A `Receipt` follows, then an `Idle`. If the line leads to another session, that session
        can `recall` what this one remembered.
        """
        self._apply(Run(line=line, id=id))

    def kind_of(self, text: str) -> Kind:
        """Return what the host would make of `text` if it were submitted."""
        return self._query(KindOf(text=text))

    def expand(self, text: str) -> str:
        """Return the message that a template or a skill stands for. Other text stays as it is."""
        return self._query(Expand(text=text))

    def nudge(self, kind: str, text: str, label: str) -> None:
        """Start a turn on `text`, unless one is starting anyway. The user sees only `label`."""
        self._apply(Nudge(kind=kind, text=text, label=label))

    def tell(self, kind: str, text: str, label: str | Card, *, turn: bool = True) -> None:
        """Give the model `text`, once: at the next boundary, or else when the agent rests.

        With `turn` it then starts one, unless the run was stopped or failed. The user sees `label`.
        """
        self._apply(Tell(kind=kind, text=text, label=label, turn=turn))

    def set_labels(self, labels: Iterable[str]) -> None:
        """Label each message that the user types from now on. No model sees a label.

        It stays with the message however long that waits, and comes back in `UserMessage`.
        """
        self._apply(SetLabels(labels=tuple(labels)))

    def waiting_labels(self) -> set[str]:
        """Return the labels of the typed messages that are still on their way to the model."""
        return set(self._query(WaitingLabels()))
