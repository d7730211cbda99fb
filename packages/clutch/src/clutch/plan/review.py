"""The review: the plan in the reader, with the user's comments and what they can do next."""

from collections.abc import Iterator, Mapping, Sequence

from clutch.plan import changes, wording
from clutch.plan.comments import Comments
from clutch.plan.current import Current
from clutch.plan.handover import Handover
from clutch.plan.passages import Place, placed, split
from clutch.plan.round import Said
from pi_extkit import Color, Host, Option, Passage, Spot

HERE, FRESH, KEEP = "Implement here", "Implement in a fresh session", "Keep planning"
EDIT, SAVE, COMMENT, SEND = "Edit", "Save", "Comment", "Send comments"
CHANGES, WHOLE = "Show changes", "Ask for the plan again, whole"
COLORS: dict[changes.Sign, Color] = {"-": "error", "+": "success", " ": "dim"}

type Page = list[tuple[Place, Passage]]


class Review:
    def __init__(self, current: Current, comments: Comments, handover: Handover) -> None:
        self._current, self._comments, self._handover = current, comments, handover

    def show_approved(self, plan: str, host: Host) -> None:
        text = [Passage(text=passage, markdown=True) for passage in split(plan)]
        answer = host.read("The plan that the work follows", text, ["Close", SAVE], insist=False)
        if answer and answer.option == 1:
            self._current.save("", host)

    def run(self, host: Host) -> None:
        current, comparing, choice = self._current, False, HERE
        pointers = {False: Spot(), True: Spot()}  # The plan and its changes each keep their place.
        while plan := current.resolve(host):
            later, comments = tuple(current.round.later), self._comments.all()
            earlier = current.rounds.earlier(plan, host) if current.round.marked else None
            if current.round.marked:
                current.rounds.see(plan)
            if comparing and earlier:
                title, page = wording.CHANGES, _changes(earlier, plan, comments)
            else:
                title, page, comparing = self._title(), _page(plan, later, comments), False
            points = host.session.interactive  # Only the terminal has a pointer.
            extras = {COMMENT: points, CHANGES: earlier, SEND: comments, WHOLE: later}
            names = [HERE, FRESH, EDIT, SAVE, *filter(extras.get, extras), KEEP]
            text, options = [one for _, one in page], _options(names, comparing, host)
            # The cursor stays where it was, so that one Enter too many approves nothing.
            cursor, spot = names.index(choice if choice in names else KEEP), pointers[comparing]
            answer = host.read(title, text, options, cursor=cursor, pointer=spot, insist=False)
            if answer is None:
                return
            choice = names[answer.option]
            pointers[comparing] = spot = answer.pointer or Spot()
            if choice == CHANGES:
                comparing = not comparing
            elif choice == EDIT:
                current.edit(plan, host)
            elif choice == COMMENT:
                self._comments.put(page[min(spot.passage, len(page) - 1)][0], answer.text)
            else:
                self._leave(choice, plan, later, host)
                return

    def _leave(self, choice: str, plan: str, later: Sequence[Said], host: Host) -> None:
        if choice == SAVE:
            self._current.save("", host)
        elif choice == KEEP or not self._is_still(plan, later, host):
            return
        elif choice == SEND:
            self._handover.send_comments(plan, host)
        elif choice == WHOLE:
            self._handover.ask(wording.AGAIN, host)
        else:
            self._handover.approve(plan, "", host, fresh=choice == FRESH)

    def _is_still(self, plan: str, later: Sequence[Said], host: Host) -> bool:
        """The agent or the file may have moved on while the review was open."""
        current = self._current
        current.refresh(host)
        if not host.busy and current.resolve(host) == plan and current.round.later == [*later]:
            return True
        host.notify("Things changed while the review was open, so nothing was sent.", "warning")
        return False

    def _title(self) -> str:
        found = self._current.round
        source = "the model's plan" if found.block else wording.LAST_REPLY
        if found.standing:
            source = found.standing.path or "your version"
        return wording.review(source, len(found.later))


def _options(names: Sequence[str], comparing: bool, host: Host) -> list[str | Option]:
    special: dict[str, str | Option] = {
        FRESH: FRESH + wording.fullness(host.usage()),
        COMMENT: Option(label=COMMENT, asks=wording.ASK_COMMENT),
        CHANGES: "Show the plan" if comparing else CHANGES,
    }
    return [special.get(name, name) for name in names]


def _page(plan: str, later: Sequence[Said], comments: Mapping[Place, str]) -> Page:
    """The plan, its later words, and last the comments on passages that have gone."""
    parts = [*split(f"{plan}\n")]
    page: Page = [
        (place, Passage(text=text, markdown=True, note=comments.get(place, "")))
        for place, text in placed([*parts, *_said(later)])
    ]
    if later:
        page.insert(len(parts), _own(wording.SAID_LATER, comments))
    shown = {Place(wording.GONE), *(place for place, _ in page)}
    if (gone := [at for at in comments if at not in shown]) or Place(wording.GONE) in comments:
        page.append(_own(wording.GONE, comments))
        page += [(at, Passage(text=at.quote, color="dim", note=comments[at])) for at in gone]
    return page


def _said(later: Sequence[Said]) -> Iterator[str]:
    for one in later:
        speaker = ("You" if one.by == "user" else "The model") + " (cut short)" * one.cut
        yield from split(f"**{speaker}:**\n{one.text}\n")


def _changes(old: str, new: str, comments: Mapping[Place, str]) -> Page:
    return [
        (place, Passage(text=text, color=COLORS[sign], note=comments.get(place, "")))
        for sign, place, text in changes.between(old, new)
    ] or [_own(wording.SAME, comments)]


def _own(line: str, comments: Mapping[Place, str]) -> tuple[Place, Passage]:
    """A line of ours. The pointer can rest on it, so it takes a comment like any other."""
    return Place(line), Passage(text=line, color="accent", note=comments.get(Place(line), ""))
