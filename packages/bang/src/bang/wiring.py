"""Connects the nudge and auto-space to the host."""

from typing import get_args

from pydantic import StrictBool

from bang.nudging import Mode, Unanswered
from bang.spacing import AutoSpace
from pi_extkit import AgentStart, Api, Entry, Host, Idle, SessionStart, Settings, ShellFinished

NUDGE = "bang"
CHOICES = (*get_args(Mode), "status")
MEANING: dict[Mode, str] = {
    "on": "bang is on: the model reacts to each !command.",
    "off": "bang is off: output waits for your next prompt.",
    "failures": "bang is on for failures: the model reacts to a non-zero exit.",
}


class BangSettings(Settings):
    mode: Mode = "on"
    auto_space: StrictBool = True


class Choice(Entry):
    mode: Mode | None = None


def setup(api: Api) -> None:
    settings = api.settings(BangSettings)
    choices = api.entries("bang.mode", Choice)
    unanswered = Unanswered()
    api.start_on_demand()
    api.nudge(NUDGE)
    api.decide(api.on.session_start, api.on.shell_finished, api.on.idle, api.on.agent_start)
    if settings.auto_space:
        api.wrap_editor(AutoSpace())

    def mode() -> Mode:
        return choices.latest().mode or settings.mode

    def settle(host: Host, *, wanted: bool) -> None:
        if nudge := unanswered.take(mode() if wanted else "off"):
            host.nudge(NUDGE, nudge.text, nudge.label)
        host.remember(unanswered)

    @api.on.session_start
    def restore(_: SessionStart, host: Host) -> None:
        unanswered.codes = (host.recall(Unanswered) or Unanswered()).codes

    @api.on.shell_finished
    def record(result: ShellFinished, host: Host) -> None:
        if host.session.interactive:
            unanswered.record(result)
        if host.busy:
            host.remember(unanswered)
        else:
            settle(host, wanted=True)

    @api.on.idle.when(lambda: unanswered.codes)
    def at_rest(idle: Idle, host: Host) -> None:
        settle(host, wanted=idle.outcome not in ("aborted", "left"))

    @api.on.agent_start.when(lambda: unanswered.codes)
    def carried_anyway(_: AgentStart, host: Host) -> None:
        settle(host, wanted=False)

    @api.command("bang", "Choose when the model reacts to a !command", choices=CHOICES)
    def command(word: str, host: Host) -> None:
        if word and word not in CHOICES:
            host.notify(f"Usage: /bang {' | '.join(CHOICES)}", "warning")
            return
        if word in MEANING:
            choices.append(Choice.model_validate({"mode": word}))
        host.notify(MEANING[mode()] + ("" if word else f" Usage: /bang {' | '.join(CHOICES)}"))
