"""Moves between the states, and keeps the session, the screen and the model in step with them."""

from collections.abc import Callable, Iterator

from pydantic import StrictBool

from clutch.guard.policy import READERS
from clutch.mode import wording
from clutch.mode.planning_model import PlanningModel
from clutch.mode.state import DISENGAGED, DISENGAGING, ENGAGED, ENGAGING, State
from clutch.wording import RELEASE, REMINDER
from pi_extkit import (
    Api,
    Badge,
    Binding,
    BranchChange,
    Editor,
    EditorWrapper,
    Entry,
    Hint,
    Host,
    Idle,
    Row,
    Switch,
    UserMessage,
)

FLAG = "disengaged"
LABEL = "clutch.disengaged"
"""On each message that is typed while the user wants plan mode."""
REQUESTS = ("/clutch", "/clutch disengage", "/plan", "/plan *")


class Position(Entry):
    engaged: StrictBool = True


class Asked(Entry):
    """A disengagement that is pending. It holds even if the session ends first."""

    disengage: StrictBool = False


class Mode(EditorWrapper):
    def __init__(
        self, api: Api, key: str, plan_model: str | None, changed: Callable[[Host], None]
    ) -> None:
        self.state = ENGAGED
        self.positions = api.entries("edit-clutch", Position)
        self._asked = api.entries("edit-clutch-pending", Asked)
        switch = Switch(key=key, key_setting="key", commands=REQUESTS, label=LABEL)
        self._stored = api.guard(
            self.positions, "engaged", armed_when=False, read_only=READERS, flag=FLAG, switch=switch
        )
        self._owed = api.guard(self._asked, "disengage", armed_when=True, read_only=READERS)
        self._model = PlanningModel(api, plan_model)
        self._key = key
        self._changed = changed

    def bindings(self) -> Iterator[Binding]:
        yield Binding(self._key, self.toggle, in_autocomplete=True)

    def badge(self) -> Badge | None:
        return wording.BADGES.get(self.state)

    def rows(self) -> Iterator[Row]:
        if self.state.target:
            release = Hint((self._key,), "twice to release it")
            yield Row("This draft still runs in plan mode", (release,), draft_label=LABEL)

    def toggle(self, editor: Editor, host: Host) -> bool:
        editor.draft_labels = tuple(label for label in editor.draft_labels if label != LABEL)
        self.request(not self.state.target, host)
        return True

    def request(self, engage: bool, host: Host) -> None:
        state = self.state.request(engage, busy=host.busy)
        cancelled = self.state.pending and not state.pending and state.engaged == self.state.engaged
        host.notify(wording.STATUS[state] + " Pending change cancelled." * cancelled)
        self._enter(state, host)

    def engaging_at(self, host: Host) -> int | None:
        """What to remember of a pending engagement. A position stored later overrules it."""
        return self._position_count(host) if self.state == ENGAGING else None

    def start(self, engaging_at: int | None, host: Host) -> None:
        engaging = engaging_at == self._position_count(host)
        self.state = State(False, engaging) if self._stored.armed else State(True, self._owed.armed)
        at_once = FLAG in host.session.flags or (self.state == DISENGAGING and not host.busy)
        self._enter(DISENGAGED if at_once else self.state, host)

    def on_branch(self, _: BranchChange, host: Host) -> None:
        # What the user asked for while the tree was being summarised still holds.
        planning = self._stored.armed or self._owed.armed
        wanted = self.state.target if self.state.pending else not planning
        self.state = State(not self._stored.armed)
        self._model.follow_branch(host)
        self._enter(self.state.request(wanted, busy=host.busy), host)

    def on_message(self, message: UserMessage, host: Host) -> None:
        self._settle(host, planning=LABEL in message.labels or self._plan_waits(host))

    def on_idle(self, idle: Idle, host: Host) -> None:
        # After any other outcome, what waits is paused. It brings plan mode back when it goes.
        goes_on = idle.outcome in ("completed", "interrupted")
        self._settle(host, planning=goes_on and self._plan_waits(host))

    def _plan_waits(self, host: Host) -> bool:
        return not self.state.engaged and LABEL in host.waiting_labels()

    def _position_count(self, host: Host) -> int:
        return len(host.read_entries(self.positions.kind))

    def _settle(self, host: Host, *, planning: bool) -> None:
        state = self.state.settled(planning=planning)
        if state != self.state:
            host.notify(wording.TYPED_IN_PLAN_MODE if state == ENGAGING else wording.STATUS[state])
            self._enter(state, host)

    def _enter(self, state: State, host: Host) -> None:
        moved = state.engaged != self.state.engaged
        if moved:
            self.positions.append(Position(engaged=state.engaged))
        if self._owed.armed != (state == DISENGAGING):
            self._asked.append(Asked(disengage=state == DISENGAGING))
        self.state = state
        host.set_request_note(None if state.engaged else REMINDER, closing=RELEASE)
        host.set_labels([] if state.target else [LABEL])
        self._changed(host)
        if moved:
            self._model.use(host, planning=not state.engaged)
