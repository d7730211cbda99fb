"""A planning round: the replies since the last approval or work, and the user's version."""

from clutch.mode.switch import Position
from clutch.plan.blocks import digest, newest_block
from pi_extkit import Api, Entries, Entry, Host


class Approved(Entry):
    plan: str | None = None


class Version(Entry):
    """The plan as the user last edited, saved or loaded it."""

    text: str | None = None
    path: str | None = None
    seen: str = ""
    """The digest of the model's plan at that time."""


class Round:
    def __init__(
        self, block: str | None = None, reply: str | None = None, version: Version | None = None
    ) -> None:
        self.block = block
        """The newest plan that the model has marked as one."""
        self.reply = reply
        """The last complete reply."""
        self.version = version
        self.revised = bool(version and block and digest(block) != version.seen)
        """Whether the model has sent another plan since the user's version."""

    @property
    def standing(self) -> Version | None:
        """The user's version, unless the model has revised it."""
        return None if self.revised else self.version

    @property
    def marked(self) -> str | None:
        """The plan, if there is more to go on than the last reply. Its file is not read."""
        return self.standing.text if self.standing else self.block


class Rounds:
    def __init__(self, api: Api, positions: Entries[Position]) -> None:
        self.approvals = api.entries("edit-clutch-plan", Approved)
        self.versions = api.entries("edit-clutch-version", Version)
        self._positions = positions
        self._known: tuple[str | None, Round] = None, Round()
        """The round up to this reply, so that a turn costs the same in a round of any length."""

    def forget(self) -> None:
        """The user has moved to another branch."""
        self._known = None, Round()

    def current(self, host: Host) -> Round:
        latest = self.versions.latest()
        version = latest if latest.text else None
        if version is None and all(one.engaged for one in self._positions.history()):
            return Round()
        known_id, known = self._known
        newest = block = last = None
        for reply in host.replies([self._positions.kind, self.approvals.kind, self.versions.kind]):
            newest = newest or reply.id
            worked = self._positions.at(reply).engaged
            before_round = worked or any(one.plan for one in self.approvals.since(reply))
            if before_round or reply.id == known_id:
                rest = Round() if before_round else known
                block, last = block or rest.block, last or rest.reply
                version = version if any(self.versions.since(reply)) else rest.version
                break
            block = block or newest_block(reply.text)
            if last is None and reply.complete and reply.text.strip():
                last = reply.text.strip("\n")
            if block and version is None:  # A version has to be traced to the round's start.
                break
        self._known = newest, Round(block, last, version)
        return self._known[1]

    def keep(self, found: Round, text: str, path: str | None) -> Round:
        version = Version(text=text, path=path, seen=digest(found.block))
        self.versions.append(version)
        return Round(found.block, found.reply, version)

    def finish(self, plan: str) -> None:
        self.approvals.append(Approved(plan=plan))
        if self.versions.latest().text:
            self.versions.append(Version())
