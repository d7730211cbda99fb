"""The confined shell of one session."""

import threading
from collections.abc import Sequence

from clutch import wording
from clutch.sandbox import refusals, script
from clutch.sandbox.kernel import Layers
from clutch.sandbox.places import Places
from clutch.sandbox.probe import probe
from pi_extkit import Block, Host, Idle, Rewrite, SessionEnd, ToolCall

PROBE_WAIT = 2.0


class Shell:
    def __init__(self, key: str, writable: Sequence[str]) -> None:
        self._places: Places | None = None
        self._key = key
        self._writable = writable
        self._found: Layers | str = "the check has not finished"
        self._probe: threading.Thread | None = None

    def start_probe(self, shell: str | None) -> None:
        """Prove that the shell can be confined, in the background, before the model needs it."""

        def run() -> None:
            self._found = probe(shell)

        if self._probe is None:
            self._probe = threading.Timer(0.02, run)  # The key's answer goes out first.
            self._probe.start()

    def layers(self, host: Host) -> Layers | str:
        """Return what confines the shell, or why nothing does."""
        self.start_probe(host.session.shell)
        assert self._probe
        self._probe.join(PROBE_WAIT)
        return self._found

    def describe(self, host: Host) -> str:
        layers = self.layers(host)
        if isinstance(layers, str):
            return f"The shell cannot be confined ({layers}), so each command asks first."
        return layers.describe()

    def in_use(self) -> bool:
        return self._places is not None and self._places.in_use

    def rest(self, _: Idle, host: Host) -> None:
        assert self._places
        self._places.rest()

    def clean_up(self, _: SessionEnd, host: Host) -> None:
        if self._places:
            self._places.clean_up()

    def confine(
        self, call: ToolCall, command: str, host: Host, *, network: bool, write: bool
    ) -> Block | Rewrite:
        layers, session = self.layers(host), host.session
        assert isinstance(layers, Layers)
        if not script.LAUNCHER.exists():
            host.notify(
                "clutch: its Python environment has gone, so the shell is blocked.", "error"
            )
            return Block(wording.blocked(call.name, self._key, ": it cannot be confined"))
        if self._places is None:
            self._places = Places(session, layers, self._writable)
            if refused := ", ".join(self._places.refused):
                why = "would expose the project, pi's settings or clutch's own files"
                host.notify(f'clutch: "writable" ignores {refused}, which {why}.', "warning")
        policy = self._places.policy(command, network=network, write=write)
        confined = script.wrap(
            command, policy, self._places.root, prefix=session.shell_prefix, cwd=str(session.cwd)
        )
        if not call.builtin:
            confined = script.for_any_shell(confined, self._places.root, wording.ELSEWHERE)
        return Rewrite(
            arguments={"command": confined},
            failure_note=wording.READ_ONLY,
            note_pattern=refusals.pattern(layers, command, network=network, write=write),
        )
