"""Reads the planning round from the session: the messages since the last approval or work."""

from collections.abc import Sequence
from itertools import takewhile

from pydantic import StrictInt

from clutch.mode.switch import Position
from clutch.plan.blocks import digest, newest_block
from clutch.plan.round import Round, Said, Version
from pi_extkit import Api, Entries, Entry, Host, PastReply


class Approved(Entry):
    version: StrictInt = 2
    plan: str | None = None
    tacit: bool = False
    """The user has only left plan mode with it, so its round goes on until the model replies."""
    later: tuple[Said, ...] = ()
    """The later words of a tacit approval. Those of any other are part of `plan`."""

    @classmethod
    def migrate(cls, data: dict[str, object]) -> dict[str, object]:
        return {**data, "version": 2} if data["version"] == 1 else data


class Seen(Entry):
    """A plan that the review has shown. An entry without one ends the round's list."""

    plan: str | None = None


class Rounds:
    def __init__(self, api: Api, positions: Entries[Position]) -> None:
        self.approvals = api.entries("edit-clutch-plan", Approved)
        self.versions = api.entries("edit-clutch-version", Version)
        self._seen = api.entries("edit-clutch-seen", Seen)
        self._positions = positions
        self._known: tuple[str | None, Round] = None, Round()
        """The round up to this message, so that a turn costs the same in a round of any length."""

    def forget(self) -> None:
        """The user has moved to another branch."""
        self._known = None, Round()

    def current(self, host: Host) -> Round:
        latest = self.versions.latest()
        version = latest if latest.text else None
        if version is None and all(one.engaged for one in self._positions.history()):
            return Round()
        known_id, known = self._known
        found, newest = Round(), None
        unread: dict[str, PastReply] = {}  # A working agent can make a message come twice.
        turn: list[PastReply] = []
        kinds = [self._positions.kind, self.approvals.kind, self.versions.kind]
        for message in host.replies(kinds, prompts=True):
            newest = newest or message.id
            if self._precedes_round(message):
                version = version if any(self.versions.since(message)) else None
                break
            if message.id == known_id:
                found, version = known, None
                break
            unread[message.id] = message
            turn.append(message)
            if message.by == "user" and version is None:
                # Nothing before a plan matters, but a version is traced to the round's start.
                if self._read(Round(), turn, None).block:
                    break
                turn = []
        self._known = newest, self._read(found, list(unread.values()), version)
        return found

    def keep(self, text: str, path: str | None, replaces: Sequence[Said], host: Host) -> Round:
        gone = {one.id for one in replaces}
        found = self.current(host)
        later = tuple(one for one in found.later if one.id not in gone)
        version = Version(text=text, path=path, seen=digest(found.block), later=later)
        self.versions.append(version)
        found.adopt(version)
        return found

    def finish(self, plan: str) -> None:
        self.approvals.append(Approved(plan=plan))
        if self.versions.latest().text:
            self.versions.append(Version())
        self.see(None)

    def see(self, plan: str | None) -> None:
        if plan != self._seen.latest().plan:
            self._seen.append(Seen(plan=plan))

    def earlier(self, plan: str, host: Host) -> str | None:
        """Return the last other version that the review showed, or else the transcript."""
        for seen in takewhile(lambda one: one.plan, self._seen.history()):
            if seen.plan != plan:
                return seen.plan
        for message in host.replies([self._positions.kind, self.approvals.kind]):
            if self._precedes_round(message):
                break
            if (block := newest_block(message.text, cut=message.cut)) and block != plan:
                return block
        return None

    def _precedes_round(self, message: PastReply) -> bool:
        """A request that failed is no reply, so it ends no round."""
        replied = message.by == "model" and bool(message.text or not message.cut)
        if replied and self._positions.at(message).engaged:
            return True
        return any(one.plan and not one.tacit for one in self.approvals.since(message))

    def _read(self, found: Round, newest_first: list[PastReply], version: Version | None) -> Round:
        """Bring `found` up to date, with the user's version in its place among the messages."""
        for message in reversed(newest_first):
            if version and not any(self.versions.since(message)):
                found.adopt(version)
                version = None
            found.hear(message)
        if version:
            found.adopt(version)
        return found
