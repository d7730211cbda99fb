"""Keeps the list safe from a crash: of the worker in pi's memory, and of pi in a private file."""

from typing import Literal

from pydantic import BaseModel, Field

from cc_steer.waiting import Message, Waiting, as_typed, labels
from cc_steer.wording import one_line
from pi_extkit import Host


class Stored(BaseModel):
    """The list on disk. It always comes back paused, so only the messages are kept."""

    version: Literal[1, 2, 3] = 3
    begun: list[str] = Field(default_factory=list)
    """The ids of the lines that were running. After a crash, they may have run in part."""
    messages: list[Message]


class Keeper:
    def __init__(self) -> None:
        self._stored: list[Message] | None = None
        """All that the file may hold."""
        self._begun: list[str] = []

    def restore(self, host: Host, *, restarted: bool) -> Waiting | None:
        remembered = host.recall(Waiting)
        if remembered and restarted:
            return remembered
        # Otherwise it is from the last session, in which a waiting command has led to this one.
        waiting = remembered or Waiting()
        known = {message.id for message in waiting.messages}
        files = host.load_private(Stored)
        found = {m.id: m for stored in files for m in stored.messages}
        if not found:
            return remembered
        known |= host.delivered(list(found))  # pi may have died just after it saved them.
        for line in (found[id] for stored in files for id in stored.begun if id not in known):
            known.add(line.id)
            cut = "had begun when pi ended, so it is not run again"
            host.notify(f"{one_line(line.text, 1000)} {cut}.", "warning")
        old = [message for message in found.values() if message.id not in known]
        waiting.messages[:0] = old
        waiting.pause("these were waiting when the session was last open", old)
        return waiting

    def save(self, waiting: Waiting, host: Host) -> None:
        if (self._stored, self._begun) != (waiting.messages, waiting.begun()):
            self._save(waiting, host)

    def keep(self, waiting: Waiting, host: Host) -> None:
        self.save(waiting, host)
        due = [*waiting.active(), *waiting.active(later=True)]
        host.remember(waiting, unsent=as_typed(waiting.unsent()), labels=labels(due))

    def keep_newest(self, waiting: Waiting, host: Host) -> None:
        """After `Waiting.add`. It takes no longer for a long list."""
        if not self._stored:
            self.keep(waiting, host)
            return
        message = waiting.messages[-1]
        self._stored.append(message)
        if not host.save_private_item(message) and host.saved:
            self._save(waiting, host)
        host.remember_item("messages", message, unsent=as_typed([message]), labels=message.labels)

    def leave(self, waiting: Waiting, host: Host) -> None:
        """The session ends. What its file cannot keep goes to the editor."""
        if not host.save_private(Stored(begun=waiting.begun(), messages=waiting.messages)):
            host.return_text(*as_typed(m for m in waiting.messages if m.id != waiting.recalled))
            host.save_private(None)
            host.remember(Waiting())

    def _save(self, waiting: Waiting, host: Host) -> None:
        messages, self._begun = waiting.messages, waiting.begun()
        state = Stored(begun=self._begun, messages=messages) if messages else None
        if not host.save_private(state) and state and set(self._stored or ()) - set(messages):
            # Withdrawn text must not come back. Removing a file needs no space, and frees some.
            host.save_private(None)
            host.save_private(state)
        self._stored = messages.copy()
