"""Rewrites the model's commands to run in a sandbox that has been proven."""

from collections.abc import Sequence

from clutch import wording
from clutch.sandbox import refusals, script
from clutch.sandbox.kernel import Layers
from clutch.sandbox.places import Places
from pi_extkit import Block, Host, Remark, Rewrite, ToolCall, ToolRan


class ConfinedShell:
    def __init__(self, layers: Layers, key: str, writable: Sequence[str]) -> None:
        self.layers = layers
        self._key = key
        self._writable = writable
        self._places: Places | None = None
        """Nothing is made on disk before the first command."""

    @property
    def in_use(self) -> bool:
        return self._places is not None and self._places.shared.in_use

    def rest(self) -> None:
        if self._places:
            self._places.shared.rest()

    def clean_up(self) -> None:
        if self._places:
            self._places.clean_up()

    def rewrite(
        self, call: ToolCall, command: str, host: Host, *, network: bool, write: bool
    ) -> Block | Rewrite:
        session = host.session
        if not script.LAUNCHER.exists():
            host.notify(
                "clutch: its Python environment has gone, so the shell is blocked.", "error"
            )
            return Block(wording.blocked(call.name, self._key, ": it cannot be confined"))
        if self._places is None:
            self._places = Places(session, self.layers, self._writable)
            if refused := ", ".join(self._places.refused):
                why = "would expose the project, pi's settings or clutch's own files"
                host.notify(f'clutch: "writable" ignores {refused}, which {why}.', "warning")
        policy = self._places.policy(command, network=network, write=write)
        confined = script.wrap(
            command, policy, self._places.root, prefix=session.shell_prefix, cwd=str(session.cwd)
        )
        if not call.builtin:
            confined = script.for_any_shell(confined, self._places.root, wording.ELSEWHERE)
        opened = ["network"] * network + ["write"] * write
        return Rewrite(arguments={"command": confined}, memo=" ".join(opened))

    def explain(self, ran: ToolRan, host: Host) -> Remark | None:
        """Tell the model if the sandbox has refused the command something."""
        command, output = str(host.tool_input(ran).get("command")), host.tool_output(ran)
        opened = {right: right in ran.memo.split() for right in ("network", "write")}
        refused = refusals.shows_refusal(self.layers, command, output, **opened)
        return Remark(wording.READ_ONLY) if refused else None
