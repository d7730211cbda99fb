"""Keeps the plan, its file and the model's copy of it in step."""

import os
from collections.abc import Sequence
from pathlib import Path

from clutch.plan import changes, files, wording
from clutch.plan.files import PlanFileError
from clutch.plan.round import Round, Said
from clutch.plan.rounds import Rounds
from clutch.wording import DEFINITION
from pi_extkit import Host, Pin


class Current:
    def __init__(self, rounds: Rounds) -> None:
        self.round = Round()
        self.rounds = rounds
        self._pinned: tuple[str | None, str | None] | None = None

    @property
    def exists(self) -> bool:
        return bool(self.round.marked or self.round.reply)

    @property
    def approved(self) -> str | None:
        """The plan that the work follows, unless a newer one waits for approval."""
        approval = self.rounds.approvals.latest()
        if self.exists or not approval.plan:
            return None
        return wording.whole(approval.plan, approval.later)

    def refresh(self, host: Host, *, repin: bool = False) -> None:
        if repin:
            self._pinned = None
        self.take(self.rounds.current(host), host)

    def resolve(self, host: Host) -> str | None:
        """Return the plan as it is now, which may mean reading its file and asking the user."""
        found = self.round
        if found.version and found.version.text and found.version.path:
            try:
                text = files.read(Path(found.version.path))
            except PlanFileError:
                if not found.revised:  # Said once. From now on it is the text that we last read.
                    self._keep(found.version.text, None, host)
                    raise
                text = found.version.text
            if text != found.version.text:
                return self._reconcile(text, found.version.path, host)
        if not self.exists:
            host.notify(wording.NO_PLAN, "warning")
        return found.marked or found.reply

    def edit(self, plan: str, host: Host) -> None:
        later = tuple(self.round.later)
        shown = wording.whole(plan, later)
        edited = (host.edit("Edit the plan", shown) or "").strip("\n")
        if not edited.strip() or edited == shown:
            return
        path = self.round.standing.path if self.round.standing else None
        # The edit is kept first, and its file is written only if nobody else has changed that.
        self._keep(edited, None, host, replaces=later)
        _tell_of_edit(shown, edited, host)
        if path and files.read(Path(path)) == plan:
            files.write(Path(path), edited, replace=True)
            self._keep(edited, path, host)

    def save(self, name: str, host: Host) -> None:
        if not (plan := self.approved or self.resolve(host)):
            return
        later = tuple(self.round.later)
        text = wording.whole(plan, later)
        known = self.round.version.path if self.round.version else None
        path = files.destination(name, host.session.cwd, text, Path(known) if known else None)
        replace = os.path.lexists(path)
        if replace and host.select(f"{path} exists.", ["Keep it", "Overwrite it"]) != 1:
            host.notify(f"The plan was not saved: {path} exists.", "warning")
            return
        files.write(path, text, replace=replace)
        if self.exists:
            self._keep(files.read(path), str(path), host, replaces=later)
        host.notify(f"Saved the plan to {path}.")

    def load(self, name: str, host: Host) -> None:
        path = files.source(name, host.session.cwd)
        self._keep(files.read(path), str(path), host, replaces=self.round.later)
        host.notify(f"The plan is now {path}.")

    def take(self, found: Round, host: Host) -> None:
        """Make `found` the round, and see that the model has its plan, or the approved one."""
        self.round = found
        current, approval = found.marked, self.rounds.approvals.latest()
        approved = None if current else approval.plan
        if self._pinned == (current, approved):
            return
        self._pinned = current, approved
        pins = [Pin(kind="edit-clutch-definition", text=DEFINITION, with_notes=True)]
        # A context that still holds a plan also holds all that was said after it.
        if current:
            text = wording.current(wording.whole(current, found.later))
            pins.append(Pin(kind="edit-clutch-version", text=text, quote=current))
        if approved:
            text = wording.approved(wording.whole(approved, approval.later), tacit=approval.tacit)
            pins.append(Pin(kind="edit-clutch-plan", text=text, quote=approved))
        host.set_pins(pins)

    def _reconcile(self, edited: str, path: str, host: Host) -> str | None:
        block = self.round.block
        if block and self.round.revised:
            both = f"Both {path} and the model's plan have changed."
            if not host.session.can_ask:
                host.notify(f"{both} To use the file, run /clutch load first.", "warning")
                return None
            choice = host.select(both, ["Use the file", "Use the model's newer plan"])
            if choice is None:
                host.notify(f"{both} You chose neither, so nothing was done.", "warning")
                return None
            if choice == 1:
                self._keep(block, None, host)
                return block
        _tell_of_edit(self.round.marked or "", edited, host)
        self._keep(edited, path, host)
        return edited

    def _keep(
        self, text: str, path: str | None, host: Host, *, replaces: Sequence[Said] = ()
    ) -> None:
        """Make `text` the user's version. Later words that it neither holds nor `replaces` stay."""
        self.take(self.rounds.keep(text, path, replaces, host), host)


def _tell_of_edit(old: str, new: str, host: Host) -> None:
    if found := changes.between(old, new):
        host.add_context("edit-clutch-edit", wording.edited(found))
