"""Connects the nudge, the prefix, completion and the terminal to the host."""

from typing import get_args

from pydantic import StrictBool

from bang import fresh_shell, terminal
from bang.completion import completions
from bang.history import History
from bang.nudging import Mode, Unanswered
from bang.spacing import Prefix
from pi_extkit import (
    AgentStart,
    Api,
    Completing,
    Completions,
    Entry,
    Host,
    Idle,
    SessionStart,
    Settings,
    ShellCommand,
    ShellFinished,
)

NUDGE = "bang"
CHOICES = (*get_args(Mode), "status", "forget")
MEANING: dict[Mode, str] = {
    "on": "bang is on: the model reacts to each !command.",
    "off": "bang is off: output waits for your next prompt.",
    "failures": "bang is on for failures: the model reacts to a non-zero exit.",
}


class BangSettings(Settings):
    mode: Mode = "on"
    auto_space: StrictBool = True
    history: StrictBool = True


class Choice(Entry):
    mode: Mode | None = None


def setup(api: Api) -> None:
    settings = api.settings(BangSettings)
    choices = api.entries("bang.mode", Choice)
    unanswered = Unanswered()
    api.start_on_demand()
    api.nudge(NUDGE)
    api.answer_shell_commands()
    api.decide(api.on.session_start, api.on.shell_finished, api.on.idle, api.on.agent_start)
    api.wrap_editor(Prefix(auto_space=settings.auto_space))
    history = History()

    def mode() -> Mode:
        return choices.latest().mode or settings.mode

    def settle(host: Host, *, wanted: bool) -> None:
        if nudge := unanswered.take(mode() if wanted else "off"):
            host.nudge(NUDGE, nudge.text, nudge.label)
        host.remember(unanswered)

    @api.on.session_start
    def restore(_: SessionStart, host: Host) -> None:
        unanswered.codes = (host.recall(Unanswered) or Unanswered()).codes
        share(None, host)

    def share(_: object, host: Host) -> None:
        host.share_shell_output(host.session.interactive and mode() != "off")

    api.on.branch_change(share)

    @api.on.shell_command.when(lambda: settings.history)
    def remember(line: ShellCommand, host: Host) -> None:
        if not line.private:
            history.add(line.command, host)

    hint = terminal.Hint()
    api.on.shell_command(terminal.grant)
    api.on.shell_command(hint.begin)  # It is not reached if the command gets the terminal.
    api.on.shell_failed(hint.ended)
    api.on.shell_finished(hint.ended)
    api.on.idle.when(lambda: hint.command)(hint.at_rest)
    api.on.jobs_changed.when(lambda: hint.command)(hint.at_rest)
    api.on.session_end(hint.close)
    api.on.shell_failed(terminal.advise)
    api.on.shell_failed(fresh_shell.explain_alias)
    api.on.shell_finished(fresh_shell.explain_loss)

    @api.complete("!")
    def complete(typed: Completing, host: Host) -> Completions:
        return completions(typed, history.read(host) if settings.history else [], host)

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
        if word == "forget":
            history.clear(host)
            return
        if word in MEANING:
            choices.append(Choice.model_validate({"mode": word}))
            share(None, host)
        host.notify(MEANING[mode()] + ("" if word else f" Usage: /bang {' | '.join(CHOICES)}"))
