"""The user's comments on the plan. They stay in the session until they are sent or removed."""

from pydantic import BaseModel

from clutch.plan.passages import Place, placed, split
from pi_extkit import Api, Entry


class Comment(BaseModel, frozen=True):
    quote: str
    nth: int
    text: str


class Unsent(Entry):
    comments: tuple[Comment, ...] = ()


class Comments:
    def __init__(self, api: Api) -> None:
        self._entries = api.entries("edit-clutch-comments", Unsent)

    def all(self) -> dict[Place, str]:
        return {Place(one.quote, one.nth): one.text for one in self._entries.latest().comments}

    def put(self, place: Place, text: str) -> None:
        """Comment on a passage, in place of any earlier comment. An empty text removes that."""
        wanted = self.all() | {place: text.strip()}
        self._store({place: text for place, text in wanted.items() if text})

    def take(self, plan: str) -> dict[Place, str]:
        """Remove them all, and return them in the plan's order, with those on other text last."""
        if not (found := self.all()):
            return {}
        self._store({})
        return {place: found[place] for place, _ in placed(split(plan)) if place in found} | found

    def _store(self, comments: dict[Place, str]) -> None:
        if comments != self.all():
            kept = (Comment(quote=at.quote, nth=at.nth, text=text) for at, text in comments.items())
            self._entries.append(Unsent(comments=tuple(kept)))
