"""What the user does with a plan: review, edit, save, load and approve it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from clutch.mode.switch import Mode
from clutch.plan import files, wording
from clutch.plan.files import PlanFileError
from clutch.plan.round import Round, Said
from clutch.plan.rounds import Approved, Rounds
from clutch.wording import DEFINITION
from pi_extkit import Action, Api, Binding, Editor, EditorWrapper, Hint, Host, Pin, Receipt, Row

HERE, FRESH, EDIT, SAVE, KEEP = OPTIONS = (
    "Implement here",
    "Implement in a fresh session",
    "Edit",
    "Save",
    "Keep planning",
)
VERBS = ("review", "go", "fresh", "save", "load")


class Plans(EditorWrapper):
    def __init__(self, api: Api, mode: Mode) -> None:
        self.round = Round()
        self._rounds = Rounds(api, mode.positions)
        self._mode = mode
        self._working = self._reviewing = False
        self._kickoff = ""
        self._pinned: tuple[str | None, str | None] | None = None
        api.on.compacting.when(lambda: self.exists or not mode.state.engaged)(self.on_compacting)

    @property
    def exists(self) -> bool:
        return bool(self.round.marked or self.round.reply)

    def bindings(self) -> Iterator[Binding]:
        if self.exists:
            yield Binding(Action.SUBMIT, self._open_review, text=("",), busy=False, last=True)

    def rows(self) -> Iterator[Row]:
        if self.round.marked and not self._working and not self._reviewing:
            yield Row("Plan ready", hints=(Hint((Action.SUBMIT,), "review"),), dim=True)

    # The agent

    def refresh(self, _: object, host: Host) -> None:
        self._working = False
        self._take(self._rounds.current(host), host)

    def on_branch(self, change: object, host: Host) -> None:
        self._rounds.forget()
        self._pinned = None
        self.refresh(change, host)

    def on_agent_start(self, _: object, host: Host) -> None:
        self._working = True

    def on_compacting(self, _: object, host: Host) -> None:
        """Bring the later words in the plan's pin up to date, before they leave the context.

        Doing so after each turn would have the model sent the whole pin again each time.
        """
        self._pinned = None
        self._take(self._rounds.current(host), host)

    def replans(self) -> bool:
        return not self._mode.state.engaged and self._rounds.approvals.latest().plan is not None

    def drop_approved(self, _: object, host: Host) -> None:
        """A new round of planning begins with a message, not with a toggle."""
        self._rounds.approvals.append(Approved())
        self._take(self.round, host)

    def on_receipt(self, receipt: Receipt, host: Host) -> None:
        if receipt.outcome in ("missed", "refused"):
            host.notify(f"The go-ahead was not sent. {receipt.reason}", "warning")
            host.return_text(self._kickoff)
        elif receipt.outcome == "withdrawn":
            host.notify("The go-ahead was not sent. It is back in the editor.", "warning")

    # The user

    def act(self, verb: str, rest: str, host: Host) -> None:
        if verb != "save" and host.busy:
            host.notify(f"The agent is still working. Use /clutch {verb} once it stops.", "warning")
            return
        self._take(self._rounds.current(host), host)
        try:
            if verb == "load":
                self._load(files.locate(rest, host.session.cwd), host)
            elif verb == "review":
                self._review(host)
            elif verb == "save":
                self._save(rest, host)
            elif plan := self._resolve(host):
                self._approve(plan, rest, host, fresh=verb == "fresh")
        except PlanFileError as error:
            stays = " The previous plan stays." if self.exists else ""
            host.notify(f"{error}.{stays}", "error")

    def _open_review(self, _: Editor, host: Host) -> bool:
        if not self._reviewing:
            host.enter("/clutch review")  # Only a command can open a session.
        return True

    def _review(self, host: Host) -> None:
        if self._reviewing:
            return
        if not host.session.can_ask:
            host.notify("Nobody is there to review the plan. Use /clutch go or fresh.", "warning")
            return
        self._reviewing = True
        try:
            while plan := self._resolve(host):
                later = tuple(self.round.later)
                title = wording.review(plan, len(later), self._source())
                picked = host.select(title, OPTIONS, insist=False)
                choice = KEEP if picked is None else OPTIONS[picked]
                if choice == EDIT:
                    self._edit(plan, host)
                    continue
                if choice == SAVE:
                    self._save("", host)
                elif choice != KEEP and self._is_still(plan, later, host):
                    self._approve(plan, "", host, fresh=choice == FRESH)
                return
        finally:
            self._reviewing = False

    def _is_still(self, plan: str, later: tuple[Said, ...], host: Host) -> bool:
        """The agent or the file may have moved on while the review was open."""
        self._take(self._rounds.current(host), host)
        if not host.busy and self._resolve(host) == plan and tuple(self.round.later) == later:
            return True
        host.notify("Things changed while the review was open, so nothing was sent.", "warning")
        return False

    def _source(self) -> str:
        if version := self.round.standing:
            return version.path or "your version"
        return "the model's plan" if self.round.block else wording.LAST_REPLY

    def _resolve(self, host: Host) -> str | None:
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

    def _reconcile(self, edited: str, path: str, host: Host) -> str | None:
        block, picked = self.round.block, 0
        if block and self.round.revised:
            both = f"Both {path} and the model's plan have changed."
            if not host.session.can_ask:
                host.notify(f"{both} To use the file, run /clutch load first.", "warning")
                return None
            choice = host.select(both, ["Use the file", "Use the model's newer plan"])
            if choice is None:
                host.notify(f"{both} You chose neither, so nothing was done.", "warning")
                return None
            picked = choice
        plan = block if picked and block else edited
        self._keep(plan, None if picked else path, host)
        return plan

    def _edit(self, plan: str, host: Host) -> None:
        later = tuple(self.round.later)
        shown = wording.whole(plan, later)
        edited = (host.edit("Edit the plan", shown) or "").strip("\n")
        if not edited.strip() or edited == shown:
            return
        path = self.round.standing.path if self.round.standing else None
        # The edit is kept first, and its file is written only if nobody else has changed that.
        self._keep(edited, None, host, replaces=later)
        if path and files.read(Path(path)) == plan:
            files.write(Path(path), edited, replace=True)
            self._keep(edited, path, host)

    def _save(self, name: str, host: Host) -> None:
        plan = self._rounds.approvals.latest().plan if not self.exists else None
        if not (plan := plan or self._resolve(host)):
            return
        later = tuple(self.round.later)
        known = self.round.version.path if self.round.version else None
        path = Path(known) if known and not name else files.locate(name, host.session.cwd)
        replace = os.path.lexists(path)
        if replace and host.select(f"{path} exists.", ["Keep it", "Overwrite it"]) != 1:
            host.notify(f"The plan was not saved: {path} exists.", "warning")
            return
        files.write(path, wording.whole(plan, later), replace=replace)
        if self.exists:
            self._keep(files.read(path), str(path), host, replaces=later)
        host.notify(f"Saved the plan to {path}.")

    def _load(self, path: Path, host: Host) -> None:
        self._keep(files.read(path), str(path), host, replaces=self.round.later)
        host.notify(f"The plan is now {path}.")

    def _approve(self, plan: str, notes: str, host: Host, *, fresh: bool) -> None:
        guessed, as_sent = not self.round.marked, plan in (self.round.block, self.round.reply)
        later = self.round.later
        whole = wording.whole(plan, later)
        self._rounds.finish(whole)
        self._take(Round(), host)
        self._mode.request(True, host)
        # A new session has not seen the plan, and this one has not seen the user's changes. After
        # later words, "the plan" alone would not say which one is meant.
        opening = wording.IMPLEMENT if fresh or as_sent else wording.CHANGED
        message = wording.kickoff(opening, whole if fresh or later or not as_sent else None, notes)
        if fresh:
            host.new_session(message, {self._rounds.approvals.kind: Approved(plan=whole)})
            return
        if guessed:
            host.notify(wording.review(plan, len(later), wording.LAST_REPLY, "Approved"))
        self._kickoff = message
        host.send(message)

    def _keep(
        self, text: str, path: str | None, host: Host, *, replaces: Sequence[Said] = ()
    ) -> None:
        """Make `text` the user's version. Later words that it neither holds nor `replaces` stay."""
        self._take(self._rounds.keep(text, path, replaces, host), host)

    def _take(self, found: Round, host: Host) -> None:
        """Make `found` the round, and see that the model has its plan, or the approved one."""
        self.round = found
        current = found.marked
        approved = None if current else self._rounds.approvals.latest().plan
        if self._pinned == (current, approved):
            return
        self._pinned = current, approved
        pins = [Pin(kind="edit-clutch-definition", text=DEFINITION, with_notes=True)]
        if current:
            # A context that still holds the plan also holds all that was said after it.
            text = wording.current(wording.whole(current, found.later))
            pins.append(Pin(kind="edit-clutch-version", text=text, quote=current))
        if approved:
            pins.append(
                Pin(kind="edit-clutch-plan", text=wording.approved(approved), quote=approved)
            )
        host.set_pins(pins)
