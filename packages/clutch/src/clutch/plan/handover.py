"""What goes from the user to the model about a plan: approval, comments and requests."""

from clutch.mode.switch import Mode
from clutch.plan import wording
from clutch.plan.comments import Comments
from clutch.plan.current import Current
from clutch.plan.passages import heading
from clutch.plan.round import Round
from clutch.plan.rounds import Approved
from pi_extkit import Host, Receipt, SessionStart


class Handover:
    def __init__(self, current: Current, comments: Comments, mode: Mode) -> None:
        self._current, self._comments, self._mode = current, comments, mode
        self._approvals = current.rounds.approvals
        self._sent = "", ""
        """What the user calls the message that is on its way, and its text."""

    def approve(self, plan: str, notes: str, host: Host, *, fresh: bool) -> None:
        found = self._current.round
        guessed, as_sent = not found.marked, plan in (found.block, found.reply)
        whole = wording.whole(plan, found.later)
        if comments := self._comments.take(plan):
            whole += f"\n\n{wording.commented(wording.NOTES, comments)}"
        self._current.rounds.finish(whole)
        self._current.take(Round(), host)
        self._mode.request(True, host)
        # A new session has not seen the plan, and this one has not seen the user's changes. After
        # later words or comments, "the plan" alone would not say which one is meant.
        opening = wording.IMPLEMENT if fresh or as_sent else wording.CHANGED
        repeated = fresh or whole != plan or not as_sent
        message = wording.kickoff(opening, whole if repeated else None, notes)
        if fresh:
            host.new_session(message, {self._approvals.kind: Approved(plan=whole)})
            return
        if guessed:
            host.notify(f"Approved: {wording.LAST_REPLY}. /clutch review shows it.")
        self._sent = "The go-ahead", message
        host.send(message)

    def send_comments(self, plan: str, host: Host) -> None:
        self.ask(wording.commented(wording.COMMENTS, self._comments.take(plan)), host)

    def ask(self, message: str, host: Host) -> None:
        """Send a message in plan mode."""
        if self._mode.state.target:
            self._mode.request(False, host)
        self._sent = "Your message", message
        host.send(message)

    def on_work(self, host: Host) -> None:
        """Keep a plan with which the user has left plan mode, as an approved one is kept."""
        if not self._mode.state.engaged:
            return
        self._current.refresh(host)
        found = self._current.round
        tacit = Approved(plan=found.marked, later=tuple(found.later), tacit=True)
        if found.marked and tacit != self._approvals.latest():
            self._approvals.append(tacit)
            self._current.rounds.see(None)
            if self._comments.all():
                host.notify(wording.COMMENTS_STAY, "warning")

    def replans(self) -> bool:
        return not self._mode.state.engaged and self._approvals.latest().plan is not None

    def drop_approved(self, _: object, host: Host) -> None:
        """A new round of planning begins with a message, not with a toggle."""
        self._approvals.append(Approved())
        self._current.take(self._current.round, host)

    def name_session(self, start: SessionStart, host: Host) -> None:
        """Only a session that `fresh` has opened is new and has a plan."""
        plan = self._approvals.latest().plan if start.reason == "new" else None
        if plan and not host.session_name and (name := heading(plan)):
            host.set_session_name(name)

    def on_receipt(self, receipt: Receipt, host: Host) -> None:
        what, text = self._sent
        if receipt.outcome in ("missed", "refused"):
            host.notify(f"{what} was not sent. {receipt.reason}", "warning")
            host.return_text(text)
        elif receipt.outcome == "withdrawn":
            host.notify(f"{what} was not sent. It is back in the editor.", "warning")
