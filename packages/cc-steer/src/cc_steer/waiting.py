"""The waiting list: which messages leave when. No I/O.

A message is in one of two lanes, steering or later. It stays in the list until the host confirms
that it arrived, so no failure can lose it, and is marked as sent meanwhile, so none can double it.
One that is being edited, or that waits for a shell command, holds up those behind it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pi_extkit import Idle, Image, Kind, Receipt, Unsent

LIMIT = 32_000_000
"""Characters that the list holds, images included."""

RUN_KINDS: tuple[Kind, ...] = ("command", "shell")
Moment = Literal["mid-task", "stopped", "after"]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    text: str
    later: bool = False
    images: tuple[Image, ...] = ()
    labels: tuple[str, ...] = ()
    kind: Kind = "message"
    typed: float = 0
    """The `time.time()` at which it was submitted."""
    behind: int | None = None
    """The user's shell command that it waits for, as long as that runs."""
    unchecked: bool = False
    """The extensions that filter prompts have yet to see it, as after an edit."""

    @property
    def is_run(self) -> bool:
        """Whether it is for the host and not for the model. Such a line is always for later."""
        return self.kind in RUN_KINDS

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(image.data) for image in self.images)


@dataclass
class Tally:
    """What is asked of the list after every key, kept so that adding takes constant time."""

    size: int = 0
    due: bool = False
    """A steering message is, or would be but for a shell command."""
    held: bool = False
    """A steering message is being edited."""
    behind: bool = False
    kinds: set[tuple[bool, bool]] = field(default_factory=set)
    """The lane of each unsent message, and whether it has images."""

    def count(self, message: Message, waiting: Waiting) -> None:
        self.size += message.size
        if message.id not in waiting.sent and message.id != waiting.recalled:
            self.kinds.add((message.later, bool(message.images)))
            self.behind |= message.behind is not None
            self.held |= not message.later and message.id == waiting.opened
            self.due |= not (message.later or self.held or message.id in waiting.paused)


@dataclass(frozen=True)
class Step:
    """For the host: send some messages as one or run one, and put others in the editor."""

    send: list[Message] = field(default_factory=list)
    moment: Moment = "after"
    back: list[Message] = field(default_factory=list)


def joined(messages: Iterable[Message]) -> str:
    return "\n".join([message.text for message in messages])


def as_typed(messages: Iterable[Message]) -> list[Unsent]:
    return [Unsent(text=message.text, labels=message.labels) for message in messages]


def labels(messages: Iterable[Message]) -> list[str]:
    return sorted({label for message in messages for label in message.labels})


class Waiting(BaseModel):
    messages: list[Message] = Field(default_factory=list)
    sent: set[str] = Field(default_factory=set)
    paused: set[str] = Field(default_factory=set)
    reason: str = ""
    """Why messages are paused."""
    opened: str | None = None
    """The message that is open in a dialog."""
    recalled: str | None = None
    """The message for later whose text is in the editor. It keeps its place, out of sight."""

    @cached_property
    def tally(self) -> Tally:
        tally = Tally()
        for message in self.messages:
            tally.count(message, self)
        return tally

    def unsent(self) -> list[Message]:
        away = self.sent | {self.recalled}
        return [m for m in self.messages if m.id not in away]

    def active(self, *, later: bool = False) -> list[Message]:
        """Return the messages of one lane that will leave without being resumed."""
        away = self.sent | self.paused
        return [m for m in self.messages if m.later is later and m.id not in away]

    def due(self, shell: int | None = None, *, later: bool = False) -> list[Message]:
        """Return those that leave at the lane's next chance, while `shell` runs."""
        held = self.opened, self.recalled
        return list(
            takewhile(
                lambda m: m.id not in held and (shell is None or m.behind != shell),
                self.active(later=later),
            )
        )

    def begun(self) -> list[str]:
        """Return the ids of the commands and shell lines that the host has been told to run."""
        return [m.id for m in self.messages if m.is_run and m.id in self.sent]

    def any_due(self) -> bool:
        """Whether a steering message is due."""
        return self.tally.due

    def any_editable(self) -> bool:
        return (self.only_later(), False) in self.tally.kinds

    def only_later(self) -> bool:
        """Messages for later come back only when no steering message waits."""
        return all(later for later, _ in self.tally.kinds)

    def find(self, message_id: str) -> Message | None:
        return next((message for message in self.unsent() if message.id == message_id), None)

    # The user

    def add(self, message: Message) -> bool:
        """Append `message`, unless that would pass the limit."""
        if self.tally.size + message.size > LIMIT:
            return False
        self.tally.count(message, self)
        self.messages.append(message)
        return True

    def to_take_back(self) -> list[Message]:
        """Return the steering text that fits in one draft. A template works only alone."""
        texts = [m for m in self.unsent() if not m.later and not m.images]
        plain = list(takewhile(lambda m: m.kind == "message", reversed(texts)))
        return plain[::-1] or texts[-1:]

    def ahead_of_recalled(self) -> Message | None:
        """Return the message for later to recall next: the last, then the one before it."""
        ahead = takewhile(lambda m: m.id != self.recalled, self.messages)
        found = [m for m in ahead if m.later and not m.images and m.id not in self.sent]
        return found[-1] if found else None

    def recall(self, message: Message) -> None:
        self.recalled = message.id
        self._changed()

    def put_back(self, **changes: object) -> None:
        """Change the recalled message. With no text, it is deleted."""
        message = next(m for m in self.messages if m.id == self.recalled)
        self.recalled = None
        if changes.get("text"):
            self.replace(message, **changes)
        else:
            self.remove([message])

    def open(self, message: Message | None) -> None:
        self.opened = message.id if message else None
        self._changed()

    def skip_wait(self) -> None:
        if self.tally.behind:
            self.messages = [
                m if m.later else m.model_copy(update={"behind": None}) for m in self.messages
            ]
            self._changed()

    def resume(self) -> None:
        self.paused.clear()
        self._changed()

    def replace(self, message: Message, **changes: object) -> None:
        changes["unchecked"] = message.unchecked or changes.get("text") not in (None, message.text)
        self.messages[self.messages.index(message)] = message.model_copy(update=changes)
        self._changed()

    def move_up(self, message: Message) -> bool:
        """Put `message` ahead of the one before it in its lane, if there is one."""
        lane = [other for other in self.unsent() if other.later is message.later]
        if lane[0] == message:
            return False
        self.messages.remove(message)
        self.messages.insert(self.messages.index(lane[lane.index(message) - 1]), message)
        return True

    def remove(self, messages: list[Message]) -> list[Message]:
        self._forget({message.id for message in messages})
        return messages

    # The agent

    def on_boundary(self, shell: int | None, *, final: bool) -> Step:
        return self._send(self.due(shell), "after" if final else "mid-task")

    def at_rest(self, shell: int | None) -> Step:
        if self.active() or self.sent:
            return self._send(self.due(shell), "after")
        return self._send(self.due(shell, later=True)[:1], "after")

    def on_idle(self, idle: Idle, shell: int | None, *, saved: bool) -> Step:
        if idle.outcome == "completed":
            return self.at_rest(shell)
        if idle.outcome == "interrupted" and self.due():
            return self._send(self.due(), "stopped")
        if idle.outcome == "error":
            return self._fail(idle.error, saved=saved)
        back = self._hand_back(self.due() if idle.outcome == "aborted" else [])
        self.pause("the run was stopped")
        return Step(back=back)

    def on_receipt(self, receipt: Receipt, *, saved: bool) -> Step:
        ids = set(receipt.ids)
        self.sent -= ids
        self._changed()
        if receipt.outcome == "failed":
            line = joined(m for m in self.messages if m.id in ids)
            self._forget(ids)
            self.pause(f"{line[:70]} failed: {receipt.reason}", self.active(later=True))
        elif receipt.outcome in ("delivered", "withdrawn"):
            self._forget(ids)
        return self._fail(receipt.reason, saved=saved) if receipt.outcome == "refused" else Step()

    def pause(self, reason: str, messages: list[Message] | None = None) -> None:
        chosen = self.messages if messages is None else messages
        if running := {message.id for message in chosen} - self.sent - self.paused:
            self.paused |= running
            self.reason = reason
        self._changed()

    def _changed(self) -> None:
        vars(self).pop("tally", None)

    def _hand_back(self, messages: list[Message]) -> list[Message]:
        """In the editor they become one text, in which commands would be mere words."""
        plain = all(message.kind == "message" for message in messages)
        return self.remove([m for m in messages if plain and not m.images])

    def _fail(self, reason: str, *, saved: bool) -> Step:
        back = self._hand_back([] if saved else self.unsent())
        self.pause(reason)
        return Step(back=back)

    def _send(self, batch: list[Message], moment: Moment) -> Step:
        self.sent |= {message.id for message in batch}
        self._changed()
        return Step(send=batch, moment=moment)

    def _forget(self, ids: set[str]) -> None:
        self.messages = [message for message in self.messages if message.id not in ids]
        self.paused -= ids
        self._changed()
