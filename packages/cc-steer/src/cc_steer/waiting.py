"""The waiting list: which messages leave when. No I/O.

A message is in one of two lanes, steering or later. It stays in the list until the host confirms
that it arrived, so no failure can lose it, and is marked as sent meanwhile, so none can double it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pi_extkit import Idle, Image, Receipt

LIMIT = 32_000_000
"""Characters that the list holds, images included."""


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    text: str
    later: bool = False
    images: tuple[Image, ...] = ()
    labels: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(image.data) for image in self.images)


@dataclass
class Tally:
    """What is asked of the list after every key, kept so that adding takes constant time."""

    size: int = 0
    due: bool = False
    """A steering message is."""
    kinds: set[tuple[bool, bool]] = field(default_factory=set)
    """The lane of each unsent message, and whether it has images."""

    def count(self, message: Message, waiting: "Waiting") -> None:
        self.size += message.size
        if message.id not in waiting.sent:
            self.kinds.add((message.later, bool(message.images)))
            self.due |= not message.later and message.id not in waiting.paused


@dataclass(frozen=True)
class Step:
    """What the host should do: send some messages as one, and put others in the editor."""

    send: list[Message] = field(default_factory=list)
    framing: Literal["mid-task", "stopped"] | None = None
    back: list[Message] = field(default_factory=list)


def joined(messages: Iterable[Message]) -> str:
    return "\n".join([message.text for message in messages])


def labels(messages: Iterable[Message]) -> list[str]:
    return sorted({label for message in messages for label in message.labels})


class Waiting(BaseModel):
    messages: list[Message] = Field(default_factory=list)
    sent: set[str] = Field(default_factory=set)
    paused: set[str] = Field(default_factory=set)
    reason: str = ""
    """Why messages are paused."""

    @cached_property
    def tally(self) -> Tally:
        tally = Tally()
        for message in self.messages:
            tally.count(message, self)
        return tally

    def unsent(self) -> list[Message]:
        sent = self.sent
        return [m for m in self.messages if m.id not in sent] if sent else self.messages.copy()

    def due(self, *, later: bool = False) -> list[Message]:
        """Return the messages of one lane that leave at its next chance."""
        held = self.sent | self.paused
        return [m for m in self.messages if m.later is later and m.id not in held]

    def any_due(self) -> bool:
        """Whether a steering message is due."""
        return self.tally.due

    def any_editable(self) -> bool:
        return (self._editable_lane(), False) in self.tally.kinds

    def editable(self) -> list[Message]:
        """Return what `take_back` would take. The editor cannot hold image blocks."""
        later = self._editable_lane()
        return [m for m in self.unsent() if m.later is later and not m.images]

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

    def take_back(self) -> list[Message]:
        return self.remove(self.editable())

    def resume(self, *, busy: bool) -> Step:
        self.paused.clear()
        self._changed()
        return Step() if busy else self.on_idle(Idle(outcome="completed"), saved=True)

    def replace(self, message: Message, **changes: object) -> None:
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

    def on_boundary(self) -> Step:
        return self._send(self.due(), "mid-task")

    def on_idle(self, idle: Idle, *, saved: bool) -> Step:
        if idle.outcome == "completed":
            return self._send(self.due() or self.due(later=True)[:1], None)
        if idle.outcome == "interrupted" and self.due():
            return self._send(self.due(), "stopped")
        if idle.outcome == "error":
            return self._fail(idle.error, saved=saved)
        steering = self.due() if idle.outcome == "aborted" else []
        back = self.remove([message for message in steering if not message.images])
        self.pause("the run was stopped")
        return Step(back=back)

    def on_receipt(self, receipt: Receipt, *, saved: bool) -> Step:
        self.sent -= set(receipt.ids)
        self._changed()
        if receipt.outcome in ("delivered", "withdrawn"):
            self._forget(set(receipt.ids))
        return self._fail(receipt.reason, saved=saved) if receipt.outcome == "refused" else Step()

    def pause(self, reason: str) -> None:
        if running := {message.id for message in self.unsent()} - self.paused:
            self.paused |= running
            self.reason = reason
        self._changed()

    def _editable_lane(self) -> bool:
        """Messages for later come back only when no steering message waits."""
        return all(later for later, _ in self.tally.kinds)

    def _changed(self) -> None:
        vars(self).pop("tally", None)

    def _fail(self, reason: str, *, saved: bool) -> Step:
        back = [] if saved else self.remove([m for m in self.unsent() if not m.images])
        self.pause(reason)
        return Step(back=back)

    def _send(self, batch: list[Message], framing: Literal["mid-task", "stopped"] | None) -> Step:
        self.sent |= {message.id for message in batch}
        self._changed()
        return Step(send=batch, framing=framing)

    def _forget(self, ids: set[str]) -> None:
        self.messages = [message for message in self.messages if message.id not in ids]
        self.paused -= ids
        self._changed()
