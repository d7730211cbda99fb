"""Keeps the list safe from a crash: of the worker in pi's memory, and of pi in a private file."""

from typing import Literal

from pydantic import BaseModel

from cc_steer.waiting import Message, Waiting, joined, labels
from pi_extkit import Host


class Stored(BaseModel):
    """The list on disk. It always comes back paused, so only the messages are kept."""

    version: Literal[1, 2] = 2
    messages: list[Message]


class Keeper:
    def __init__(self) -> None:
        self._stored: list[Message] | None = None
        """All that the file may hold."""

    def restore(self, host: Host, *, restarted: bool) -> Waiting | None:
        remembered = host.recall(Waiting)
        if remembered and restarted:
            return remembered
        # Otherwise it is from the last session, in which a waiting command has led to this one.
        waiting = remembered or Waiting()
        known = {message.id for message in waiting.messages}
        found = {m.id: m for stored in host.load_private(Stored) for m in stored.messages}
        if not found:
            return remembered
        known |= host.delivered(list(found))  # pi may have died just after it saved them.
        old = [message for message in found.values() if message.id not in known]
        waiting.messages[:0] = old
        waiting.pause("these were waiting when the session was last open", old)
        return waiting

    def keep(self, waiting: Waiting, host: Host) -> None:
        if self._stored != waiting.messages:
            self._save(waiting.messages, host)
        due = [*waiting.active(), *waiting.active(later=True)]
        host.remember(waiting, unsent=joined(waiting.unsent()), labels=labels(due))

    def keep_newest(self, waiting: Waiting, host: Host) -> None:
        """After `Waiting.add`. It takes no longer for a long list."""
        if not self._stored:
            self.keep(waiting, host)
            return
        message = waiting.messages[-1]
        self._stored.append(message)
        if not host.save_private_item(message) and host.saved:
            self._save(waiting.messages, host)
        host.remember_item("messages", message, unsent=message.text, labels=message.labels)

    def leave(self, waiting: Waiting, host: Host) -> None:
        """The session ends. What its file cannot keep goes to the editor."""
        if not host.save_private(Stored(messages=waiting.messages)):
            host.return_text(joined(m for m in waiting.messages if m.id != waiting.recalled))
            host.save_private(None)
            host.remember(Waiting())

    def _save(self, messages: list[Message], host: Host) -> None:
        state = Stored(messages=messages) if messages else None
        if not host.save_private(state) and state and set(self._stored or ()) - set(messages):
            # Withdrawn text must not come back. Removing a file needs no space, and frees some.
            host.save_private(None)
            host.save_private(state)
        self._stored = messages.copy()
