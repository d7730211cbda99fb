"""Rewrites the model's commands to run in a sandbox that has been proven."""

import json
from collections.abc import Sequence

from clutch import wording
from clutch.guard.folders import label
from clutch.guard.policy import Rights
from clutch.guard.questions import Denied
from clutch.sandbox import refusals, script
from clutch.sandbox.kernel import Layers
from clutch.sandbox.places import Places
from pi_extkit import Host, Remark, Rewrite, ToolCall, ToolRan


def _a_job_runs(host: Host) -> bool:
    jobs = host.shell_jobs()
    return any(j.by == "model" and j.state == "background" and not j.stopped_by for j in jobs)


class ConfinedShell:
    def __init__(self, layers: Layers, writable: Sequence[str]) -> None:
        self.layers = layers
        self._writable = writable
        self._places: Places | None = None
        """Nothing is made on disk before the first command."""

    @property
    def in_use(self) -> bool:
        return self._places is not None and (self._places.shared.in_use or bool(self._places.lent))

    def rest(self, host: Host) -> None:
        """A job that still runs may need the folders that were made for it."""
        if self._places:
            self._places.rest()
            if self._places.lent and not _a_job_runs(host):
                self._places.lent.take_back()

    def clean_up(self, host: Host) -> None:
        """A job may outlast the session. The temporary folder then goes when pi does."""
        self.rest(host)
        if self._places and not _a_job_runs(host):
            self._places.clean_up()

    def places(self, host: Host) -> Places:
        if not script.LAUNCHER.exists():
            host.notify(
                "clutch: its Python environment has gone, so the shell is blocked.", "error"
            )
            raise Denied("it cannot be confined")
        if self._places is None:
            self._places = Places(host.session, self.layers, self._writable)
            host.remove_at_exit(self._places.root)
            if refused := ", ".join(self._places.refused):
                why = "would expose the project, pi's settings or clutch's own files"
                host.notify(f'clutch: "writable" ignores {refused}, which {why}.', "warning")
        return self._places

    def rewrite(self, call: ToolCall, command: str, rights: Rights, host: Host) -> Rewrite:
        session, places, (network, write, folders) = host.session, self.places(host), rights
        policy = places.policy(command, network=network, write=write, folders=folders)
        confined = script.wrap(
            command, policy, places.root, prefix=session.shell_prefix, cwd=str(session.cwd)
        )
        if not call.builtin:
            confined = script.for_any_shell(confined, places.root, wording.ELSEWHERE)
        opened = [
            label(folder, session.cwd)
            for folder in dict.fromkeys([*places.configured, *folders])
            if str(folder) in policy["writable"]
        ]
        return Rewrite(arguments={"command": confined}, memo=json.dumps([network, write, opened]))

    def explain(self, ran: ToolRan, host: Host) -> Remark | None:
        """Tell the model if the sandbox has refused the command something, or may have."""
        command, output = str(host.tool_input(ran).get("command")), host.tool_output(ran)
        network, write, opened = json.loads(ran.memo)
        sure = refusals.shows_refusal(self.layers, command, output, network=network, write=write)
        if sure or refusals.may_hide_refusal(
            self.layers, command, output, failed=ran.is_error, network=network
        ):
            return Remark(wording.refusal(opened, sure=sure, network=network, write=write))
        return None
