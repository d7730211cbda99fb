"""Connects the states, the guard and the plan to the host."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, StrictBool

from clutch import wording
from clutch.guard import ToolGuard
from clutch.policy import READERS
from clutch.saving import save_plan
from clutch.state import DISENGAGED, DISENGAGING, ENGAGED, ENGAGING, State
from pi_extkit import (
    Api,
    Badge,
    Binding,
    Block,
    BranchChange,
    Editor,
    EditorWrapper,
    Entry,
    Host,
    Idle,
    Intercept,
    KeyName,
    Pin,
    Receipt,
    Rewrite,
    SessionStart,
    Settings,
    Switch,
    ToolCall,
    ToolRun,
    UserMessage,
)

FLAG = "disengaged"
DEFINITION = "edit-clutch-definition"
PLAN = "edit-clutch-plan"
LABEL = "clutch.disengaged"
"""On each message that is typed while the user wants plan mode."""
CHOICES = ("engage", "disengage", "status", "go", "fresh", "save")
USAGE = "Usage: /clutch [engage | disengage | status | go [notes] | fresh [notes] | save [path]]"


class ClutchSettings(Settings):
    key: KeyName = "alt+e"
    allow: tuple[str, ...] = ()
    writable: tuple[str, ...] = ()


class Position(Entry):
    engaged: StrictBool = True


class Asked(Entry):
    """A disengagement that is pending. It holds even if the session ends first."""

    disengage: StrictBool = False


class Approved(Entry):
    plan: str | None = None


class Memory(BaseModel):
    engaging_at: int | None = None
    """How many positions were stored while an engagement was pending. A later one overrules it."""
    approved_tools: tuple[str, ...] = ()


class Clutch(EditorWrapper):
    def __init__(self, api: Api) -> None:
        settings = api.settings(ClutchSettings)
        self.key = settings.key
        self.positions = api.entries("edit-clutch", Position)
        self.plans = api.entries(PLAN, Approved)
        self.asked = api.entries("edit-clutch-pending", Asked)
        switch = Switch(
            key=self.key, key_setting="key", commands=("/clutch", "/clutch disengage"), label=LABEL
        )
        self.stored = api.guard(
            self.positions, "engaged", armed_when=False, read_only=READERS, flag=FLAG, switch=switch
        )
        self.owed = api.guard(self.asked, "disengage", armed_when=True, read_only=READERS)
        self.tools = ToolGuard(settings.key, settings.allow, settings.writable)
        self.state = ENGAGED
        self._kickoff = ""

    def bindings(self) -> Iterator[Binding]:
        yield Binding(self.key, self.toggle, in_autocomplete=True)

    def badge(self) -> Badge | None:
        return wording.BADGES.get(self.state)

    def toggle(self, _: Editor, host: Host) -> bool:
        self.request(not self.state.target, host)
        return True

    def request(self, engage: bool, host: Host) -> None:
        state = self.state.request(engage, busy=host.busy)
        cancelled = self.state.pending and not state.pending and state.engaged == self.state.engaged
        self.enter(state, host)
        host.notify(("Pending change cancelled. " if cancelled else "") + wording.STATUS[state])

    def on_message(self, message: UserMessage, host: Host) -> None:
        self.settle(host, planning=LABEL in message.labels or self.plan_waits(host))

    def on_idle(self, idle: Idle, host: Host) -> None:
        # After any other outcome, what waits is paused. It brings plan mode back when it goes.
        goes_on = idle.outcome in ("completed", "interrupted")
        self.settle(host, planning=goes_on and self.plan_waits(host))

    def plan_waits(self, host: Host) -> bool:
        return not self.state.engaged and LABEL in host.waiting_labels()

    def settle(self, host: Host, *, planning: bool) -> None:
        state = self.state.settled(planning=planning)
        if state != self.state:
            self.enter(state, host)
            why = "That message was typed in plan mode. " if state == ENGAGING else ""
            host.notify(why + wording.STATUS[state])

    def replans(self) -> bool:
        return not self.state.engaged and self.plans.latest().plan is not None

    def drop_plan(self, _: UserMessage, host: Host) -> None:
        """A new round of planning begins with a message, not with a toggle."""
        self.plans.append(Approved())
        self.publish(host)

    def enter(self, state: State, host: Host) -> None:
        """Change the stored entry and what the model is told together."""
        if state.engaged != self.state.engaged:
            self.positions.append(Position(engaged=state.engaged))
        if self.owed.armed != (state == DISENGAGING):
            self.asked.append(Asked(disengage=state == DISENGAGING))
        self.state = state
        self.publish(host)

    def publish(self, host: Host) -> None:
        pins = [Pin(kind=DEFINITION, text=wording.DEFINITION, with_notes=True)]
        if plan := self.plans.latest().plan:
            pins.append(Pin(kind=PLAN, text=wording.APPROVED.format(plan), quote=plan))
        if not self.state.engaged:
            self.tools.shell.start_probe(host.session.shell)
        host.set_pins(pins)
        note = None if self.state.engaged else wording.REMINDER
        host.set_request_note(note, closing=wording.RELEASE)
        host.set_labels([] if self.state.target else [LABEL])
        self.remember(host)

    def remember(self, host: Host) -> None:
        engaging_at = self.position_count(host) if self.state == ENGAGING else None
        host.remember(Memory(engaging_at=engaging_at, approved_tools=tuple(self.tools.approved)))

    def position_count(self, host: Host) -> int:
        return len(host.read_entries(self.positions.kind))

    def on_start(self, _: SessionStart, host: Host) -> None:
        memory = host.recall(Memory) or Memory()
        self.tools.approved = list(memory.approved_tools)
        engaging = memory.engaging_at == self.position_count(host)
        self.state = State(False, engaging) if self.stored.armed else State(True, self.owed.armed)
        at_once = FLAG in host.session.flags or (self.state == DISENGAGING and not host.busy)
        self.enter(DISENGAGED if at_once else self.state, host)

    def on_branch(self, _: BranchChange, host: Host) -> None:
        # What the user asked for while the tree was being summarised still holds.
        wanted = (
            self.state.target if self.state.pending else not (self.stored.armed or self.owed.armed)
        )
        self.state = State(not self.stored.armed)
        self.enter(self.state.request(wanted, busy=host.busy), host)

    def on_tool_call(self, call: ToolCall, host: Host) -> Block | Intercept | None:
        with self.keeping_approvals(host):
            return self.tools.decide(call, host)

    def on_tool_run(self, call: ToolRun, host: Host) -> Block | Rewrite | None:
        with self.keeping_approvals(host):
            return self.tools.run(call, host)

    @contextmanager
    def keeping_approvals(self, host: Host) -> Iterator[None]:
        approved = len(self.tools.approved)
        yield
        if len(self.tools.approved) != approved:
            self.remember(host)

    def on_receipt(self, receipt: Receipt, host: Host) -> None:
        if receipt.outcome in ("missed", "refused"):
            host.notify(f"The go-ahead was not sent. {receipt.reason}", "warning")
            host.return_text(self._kickoff)

    def on_command(self, line: str, host: Host) -> None:
        word, rest = [*line.split(maxsplit=1), "", ""][:2]
        if word in ("go", "fresh", "save"):
            self.use_plan(word, rest, host)
        elif rest or word not in ("", *CHOICES):
            host.notify(USAGE, "warning")
        elif word == "status":
            host.notify(f"{wording.STATUS[self.state]}\n{self.tools.shell.describe(host)}")
        else:
            self.request(word == "engage" if word else not self.state.target, host)

    def use_plan(self, verb: str, rest: str, host: Host) -> None:
        plan = self.positions.last_reply(lambda position: not position.engaged)
        if plan is None:
            host.notify("There is no plan: the model has not replied in plan mode.", "warning")
        elif verb == "save":
            save_plan(plan, rest, host)
        elif host.busy:
            host.notify(f"The agent is still working. Use /clutch {verb} once it stops.", "warning")
        elif verb == "fresh":
            prompt = "\n\n".join(filter(None, [wording.IMPLEMENT, plan, rest and f"Notes: {rest}"]))
            host.new_session(prompt, {PLAN: Approved(plan=plan)})
        else:
            self.plans.append(Approved(plan=plan))
            self.request(True, host)
            self._kickoff = "\n\n".join(filter(None, [wording.IMPLEMENT, rest]))
            host.send(self._kickoff)


def setup(api: Api) -> None:
    clutch = Clutch(api)
    shell = clutch.tools.shell
    api.start_on_demand()
    api.wrap_editor(clutch)
    for tag in wording.TAGS:
        api.reserve_tag(tag)
    api.flag(FLAG, "Start in plan mode")
    api.command("clutch", "Toggle plan mode, or act on the plan", choices=CHOICES)(
        clutch.on_command
    )
    api.decide(api.on.session_start, api.on.branch_change, api.on.idle)
    api.on.session_start(clutch.on_start)
    api.on.session_end(shell.clean_up)
    api.on.idle.when(shell.in_use)(shell.rest)
    api.on.branch_change(clutch.on_branch)
    api.on.receipt(clutch.on_receipt)
    api.on.idle.when(lambda: clutch.state.pending)(clutch.on_idle)
    api.on.labelled_message.when(lambda: clutch.state == ENGAGED)(clutch.on_message)
    api.on.user_message.when(lambda: clutch.state.pending)(clutch.on_message)
    api.on.user_message.when(clutch.replans)(clutch.drop_plan)
    api.on.tool_call.when(lambda: not clutch.state.engaged)(clutch.on_tool_call)
    api.on.tool_run(clutch.on_tool_run)
