"""Keeps the list safe from a crash: of the worker in pi's memory, and of pi in a private file."""

from typing import Literal

from pydantic import BaseModel

from cc_steer.waiting import Message, Waiting, joined, labels
from pi_extkit import Host


class Stored(BaseModel):
    """The list on disk. It always comes back paused, so only the messages are kept."""

    version: Literal[1] = 1
    messages: list[Message]


class Keeper:
    def __init__(self) -> None:
        self._stored: list[Message] | None = None
        """All that the file may hold."""

    def restore(self, host: Host) -> Waiting | None:
        if recalled := host.recall(Waiting):
            return recalled
        found = {m.id: m for stored in host.load_private(Stored) for m in stored.messages}
        if not found:
            return None
        arrived = host.delivered(list(found))  # pi may have died just after it saved them.
        waiting = Waiting(messages=[m for m in found.values() if m.id not in arrived])
        waiting.pause("these were waiting when the session was last open")
        return waiting

    def keep(self, waiting: Waiting, host: Host) -> None:
        if self._stored != waiting.messages:
            self._save(waiting.messages, host)
        due = [*waiting.due(), *waiting.due(later=True)]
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
            host.return_text(joined(waiting.messages))
            host.save_private(None)

    def _save(self, messages: list[Message], host: Host) -> None:
        state = Stored(messages=messages) if messages else None
        if not host.save_private(state) and state and set(self._stored or ()) - set(messages):
            # Withdrawn text must not come back. Removing a file needs no space, and frees some.
            host.save_private(None)
            host.save_private(state)
        self._stored = messages.copy()
