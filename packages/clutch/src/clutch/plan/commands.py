"""The plan's commands, its key and its line above the editor."""

from collections.abc import Iterator

from clutch.alerts import Alerts
from clutch.mode.switch import Mode
from clutch.plan import wording
from clutch.plan.comments import Comments
from clutch.plan.current import Current
from clutch.plan.files import PlanFileError
from clutch.plan.handover import Handover
from clutch.plan.review import Review
from clutch.plan.rounds import Rounds
from pi_extkit import Action, Api, Binding, Editor, EditorWrapper, Hint, Host, Row, SessionStart

VERBS = ("review", "go", "fresh", "save", "load")


class Plans(EditorWrapper):
    def __init__(self, api: Api, mode: Mode, alerts: Alerts) -> None:
        self.current = current = Current(Rounds(api, mode.positions))
        self._comments = Comments(api)
        self.handover = Handover(current, self._comments, mode)
        self._review = Review(current, self._comments, self.handover)
        self._alerts = alerts
        self._working = self._reviewing = False
        self._known: str | None = None
        """The plan at the agent's last rest. Only another one is worth an alert."""
        api.on.compacting.when(lambda: current.exists or not mode.state.engaged)(self.on_compacting)

    def bindings(self) -> Iterator[Binding]:
        if self.current.exists:
            yield Binding(Action.SUBMIT, self._on_enter, text=("",), busy=False, last=True)

    def rows(self) -> Iterator[Row]:
        if self.current.round.marked and not self._working and not self._reviewing:
            review = Hint((Action.SUBMIT,), "review")
            yield Row(wording.ready(len(self._comments.all())), hints=(review,), dim=True)

    # The agent

    def on_start(self, start: SessionStart, host: Host) -> None:
        self._rest(host)
        self.handover.name_session(start, host)

    def on_branch(self, _: object, host: Host) -> None:
        self.current.rounds.forget()
        self._rest(host, repin=True)

    def on_agent_start(self, _: object, host: Host) -> None:
        self._working = True
        self.handover.on_work(host)

    def on_idle(self, _: object, host: Host) -> None:
        known = self._known
        self._rest(host)
        if self._known not in (None, known):
            self._alerts.call("The plan is ready for your review.", host)

    def on_compacting(self, _: object, host: Host) -> None:
        """Bring the later words in the plan's pin up to date, before they leave the context.

        Doing so after each turn would have the model sent the whole pin again each time.
        """
        self.current.refresh(host, repin=True)

    def _rest(self, host: Host, *, repin: bool = False) -> None:
        self._working = False
        self.current.refresh(host, repin=repin)
        self._known = self.current.round.block

    # The user

    def act(self, verb: str, rest: str, host: Host) -> None:
        current = self.current
        current.refresh(host)
        only_reads = verb == "save" or (verb == "review" and current.approved)
        if not only_reads and host.busy:
            host.notify(f"The agent is still working. Use /clutch {verb} once it stops.", "warning")
            return
        try:
            if verb == "load":
                current.load(rest, host)
            elif verb == "review":
                self._open_review(host)
            elif verb == "save":
                current.save(rest, host)
            elif plan := current.resolve(host):
                self.handover.approve(plan, rest, host, fresh=verb == "fresh")
        except PlanFileError as error:
            stays = " The previous plan stays." if current.exists else ""
            host.notify(f"{error}.{stays}", "error")

    def _on_enter(self, _: Editor, host: Host) -> bool:
        if not self._reviewing:
            host.enter("/clutch review")  # Only a command can open a session.
        return True

    def _open_review(self, host: Host) -> None:
        if self._reviewing:
            return
        if not host.session.can_ask:
            host.notify("Nobody is there to review the plan. Use /clutch go or fresh.", "warning")
            return
        self._reviewing = True
        try:
            if approved := self.current.approved:
                self._review.show_approved(approved, host)
            else:
                self._review.run(host)
        finally:
            self._reviewing = False
