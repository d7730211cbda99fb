"""Connects the mode, the guard and the plan to the host."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, NonNegativeFloat

from clutch import wording
from clutch.alerts import Alerts
from clutch.guard.tools import ToolGuard
from clutch.mode.switch import FLAG, Mode
from clutch.mode.wording import STATUS
from clutch.plan.blocks import TAG
from clutch.plan.commands import VERBS, Plans
from pi_extkit import (
    Action,
    Api,
    Block,
    Hint,
    Host,
    Intercept,
    KeyName,
    Rewrite,
    SessionStart,
    Settings,
    ToolCall,
    ToolRun,
    UserMessage,
)

CHOICES = ("engage", "disengage", "status", *VERBS, "forget")


class ClutchSettings(Settings):
    key: KeyName = "alt+e"
    allow: tuple[str, ...] = ()
    writable: tuple[str, ...] = ()
    plan_model: str | None = None
    start: Literal["engaged", "disengaged"] = "engaged"
    alert_after_seconds: NonNegativeFloat = 30


class Memory(BaseModel):
    engaging_at: int | None = None
    approved_tools: tuple[str, ...] = ()
    network: bool = False
    folders: tuple[Path, ...] = ()


class Clutch:
    def __init__(self, api: Api) -> None:
        settings = api.settings(ClutchSettings)
        self.alerts = Alerts(settings.alert_after_seconds)
        self.tools = ToolGuard(settings.key, settings.allow, settings.writable, self.alerts)
        self.mode = Mode(api, settings.key, settings.plan_model, self.on_mode)
        self.plans = Plans(api, self.mode, self.alerts)
        api.describe_keys(
            Hint((settings.key,), "turn plan mode on or off"),
            Hint((Action.SUBMIT,), "on an empty editor, review the plan"),
        )

    def on_start(self, _: SessionStart, host: Host) -> None:
        memory = host.recall(Memory) or Memory()
        self.tools.approved = list(memory.approved_tools)
        self.tools.needs.network = memory.network
        self.tools.needs.folders.for_session = list(memory.folders)
        self.mode.start(memory.engaging_at, host)

    def on_mode(self, host: Host) -> None:
        self.alerts.restart()
        if self.mode.state.engaged:  # The agent may go straight on to real work.
            self.tools.shell.rest(None, host)
        else:
            self.tools.shell.prepare(host.session)
        self.remember(host)

    def on_pending_message(self, message: UserMessage, host: Host) -> None:
        self.mode.on_message(message, host)
        self.plans.handover.on_work(host)

    def remember(self, host: Host) -> None:
        host.remember(self._memory(self.mode.engaging_at(host)))

    def _memory(self, engaging_at: int | None = None) -> Memory:
        return Memory(
            engaging_at=engaging_at,
            approved_tools=tuple(self.tools.approved),
            network=self.tools.needs.network,
            folders=tuple(self.tools.needs.folders.for_session),
        )

    def on_tool_call(self, call: ToolCall, host: Host) -> Block | Intercept | None:
        with self.keeping_approvals(host):
            return self.tools.decide(call, host)

    def on_tool_run(self, call: ToolRun, host: Host) -> Block | Rewrite | None:
        with self.keeping_approvals(host):
            return self.tools.run(call, host)

    @contextmanager
    def keeping_approvals(self, host: Host) -> Iterator[None]:
        before = self._memory()
        yield
        if self._memory() != before:
            self.remember(host)

    def on_command(self, line: str, host: Host) -> None:
        word, rest = [*line.split(maxsplit=1), "", ""][:2]
        state = self.mode.state
        if word in VERBS and not (word == "review" and rest):
            self.plans.act(word, rest, host)
        elif word == "forget":
            with self.keeping_approvals(host):
                self.tools.needs.folders.forget(rest, host)
        elif rest or word not in ("", *CHOICES):
            host.notify(wording.USAGE, "warning")
        elif word == "status":
            lines = [STATUS[state], self.tools.shell.describe(host)]
            host.notify("\n".join([*lines, *self.tools.needs.folders.describe(host)]))
        else:
            self.mode.request(word == "engage" if word else not state.target, host)

    def on_plan(self, task: str, host: Host) -> None:
        self.mode.request(False, host)
        if task:
            host.enter(task)


def setup(api: Api) -> None:
    clutch = Clutch(api)
    mode, plans, shell, on = clutch.mode, clutch.plans, clutch.tools.shell, api.on
    api.start_on_demand()
    api.wrap_editor(mode)
    api.wrap_editor(plans)
    for tag in wording.TAGS:
        api.reserve_tag(tag)
    api.block(TAG, "Plan")
    api.flag(FLAG, "Start in plan mode", setting=("start", "disengaged"))
    api.command("clutch", "Toggle plan mode, or act on the plan", choices=CHOICES)(
        clutch.on_command
    )
    api.command("plan", "Enter plan mode, with a task", optional=True)(clutch.on_plan)

    api.decide(on.session_start, on.branch_change, on.idle, on.agent_start)
    on.session_start(clutch.on_start)
    on.branch_change(mode.on_branch)
    # In this order: once `on_idle` has engaged the clutch, a first plan would not be looked for.
    on.idle.when(lambda: plans.current.exists or not mode.state.engaged)(plans.on_idle)
    on.idle.when(lambda: mode.state.pending)(mode.on_idle)
    on.labelled_message.when(lambda: mode.state.engaged)(mode.on_message)
    on.user_message.when(lambda: mode.state.pending)(clutch.on_pending_message)

    on.session_start(plans.on_start)
    on.branch_change(plans.on_branch)
    on.agent_start.when(lambda: bool(plans.current.round.marked))(plans.on_agent_start)
    on.agent_start.when(lambda: clutch.alerts.wanted and not mode.state.engaged)(
        clutch.alerts.restart
    )
    on.user_message.when(plans.handover.replans)(plans.handover.drop_approved)
    on.receipt(plans.handover.on_receipt)

    on.tool_call.when(lambda: not mode.state.engaged)(clutch.on_tool_call)
    on.tool_run(clutch.on_tool_run)
    on.tool_ran(shell.explain)
    on.idle.when(shell.in_use)(shell.rest)
    on.session_end(shell.clean_up)
