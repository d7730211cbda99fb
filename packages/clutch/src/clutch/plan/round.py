"""What the plan is after each message of a planning round. No I/O."""

from typing import Literal

from pydantic import BaseModel, StrictInt

from clutch.plan.blocks import digest, newest_block
from pi_extkit import Entry, PastReply


class Said(BaseModel, frozen=True):
    """A message of the user's that came after the plan, or a reply to one."""

    id: str
    by: Literal["user", "model"]
    text: str
    cut: bool = False


class Version(Entry):
    """The plan as the user last edited, saved or loaded it."""

    version: StrictInt = 2
    text: str | None = None
    path: str | None = None
    seen: str = ""
    """The digest of the model's plan at that time."""
    later: tuple[Said, ...] = ()
    """Earlier messages that still go with it, as when its file was changed behind them."""

    @classmethod
    def migrate(cls, data: dict[str, object]) -> dict[str, object]:
        return {**data, "version": 2} if data["version"] == 1 else data


class Round:
    def __init__(self) -> None:
        self.block: str | None = None
        """The newest plan that the model has marked as one."""
        self.reply: str | None = None
        """The last complete reply to the user."""
        self.version: Version | None = None
        self.revised = False
        """Whether the model has sent another plan since the user's version."""
        self.later: list[Said] = []
        """What has been said since the plan, or since the reply that stands in for one."""
        self._turn_over = True
        self._users_turn = True
        """The user began this turn or spoke in it. Otherwise it answers an extension."""
        self._user_spoke = False
        """The user has spoken since the model's plan."""

    @property
    def standing(self) -> Version | None:
        """The user's version, unless the model has revised it."""
        return None if self.revised else self.version

    @property
    def marked(self) -> str | None:
        """The plan, if there is more to go on than the last reply. Its file is not read."""
        return self.standing.text if self.standing else self.block

    def adopt(self, version: Version) -> None:
        self.version, self.revised, self.later = version, False, list(version.later)

    def hear(self, message: PastReply) -> None:
        """Take in the conversation's next message."""
        if message.by == "user":
            self._users_turn = self._user_spoke = True
            self._note(message, "user")
        elif message.by == "extension":
            # A report that arrives in the middle of the user's turn does not take the turn over.
            self._users_turn &= not self._turn_over
        elif self._users_turn:
            self._hear_reply(message)
        self._turn_over = message.complete or message.cut

    def _hear_reply(self, reply: PastReply) -> None:
        if reply.complete and reply.text.strip():
            self.reply = reply.text.strip("\n")
        block = newest_block(reply.text, cut=reply.cut)
        self.block = block or self.block
        # The plan that the user has changed is no revision when the model only repeats it.
        if block and not (self.standing and digest(block) == self.standing.seen):
            self.revised = self.version is not None
            self.later, self._user_spoke = [], False
        elif not self.marked and reply.complete and reply.text.strip():
            self.later = []
        elif self._user_spoke:
            self._note(reply, "model")

    def _note(self, message: PastReply, by: Literal["user", "model"]) -> None:
        if (self.marked or self.reply) and message.text.strip():
            self.later.append(Said(id=message.id, by=by, text=message.text, cut=message.cut))
