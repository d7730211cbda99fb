"""Applies the policy to tool calls: confines the shell, and asks about unknown tools."""

import json
import threading
from collections.abc import Sequence

from clutch import sandbox, wording
from clutch.places import Places
from clutch.policy import Verdict, is_shell, judge
from pi_extkit import Block, Host, Rewrite, ToolCall

# The dialog can open under somebody who is typing, so a stray Enter must deny.
DENY, ONCE, SESSION = ANSWERS = ("Deny", "Allow once", "Allow for this session")
SHOWN = 2000
PROBE_WAIT = 2.0


class ToolGuard:
    def __init__(self, key: str, allow: Sequence[str], writable: Sequence[str]) -> None:
        self.approved: list[str] = []
        """Tools that the user has allowed for this session."""
        self._key = key
        self._allow = allow
        self._writable = writable
        self._places: Places | None = None
        self._problem: str | None = "the check has not finished"
        self._probe: threading.Thread | None = None

    def start_probe(self, shell: str | None) -> None:
        """Prove that the shell can be confined, in the background, before the model needs it."""

        def probe() -> None:
            self._problem = sandbox.probe(shell)

        if self._probe is None:
            self._probe = threading.Timer(0.02, probe)  # The key's answer goes out first.
            self._probe.start()

    def _prepare(self, host: Host) -> None:
        self.start_probe(host.session.shell)
        assert self._probe
        self._probe.join(PROBE_WAIT)
        if self._places or self._problem:
            return
        self._places = Places(host.session, self._writable)
        if refused := self._places.refused:
            why = "would expose the project, pi's settings or clutch's own code"
            host.notify(f'clutch: "writable" ignores {", ".join(refused)}, which {why}.', "warning")

    def decide(self, call: ToolCall, host: Host) -> Block | Rewrite | None:
        if is_shell(call):
            self._prepare(host)
        trusted = [*self._allow, *self.approved]
        match judge(call, trusted=trusted, can_confine=self._places is not None):
            case Verdict.RUN:
                return None
            case Verdict.CONFINE:
                return self._confine(call, host)
            case Verdict.ASK:
                return self._ask(call, host)
            case Verdict.BLOCK:
                return Block(wording.blocked(call.name, self._key))

    def clean_up(self) -> None:
        if self._places:
            self._places.clean_up()

    def _confine(self, call: ToolCall, host: Host) -> Block | Rewrite:
        assert self._places
        if not sandbox.LAUNCHER.exists():
            host.notify(
                "clutch: its Python environment has gone, so the shell is blocked.", "error"
            )
            return Block(wording.blocked(call.name, self._key, ": it cannot be confined"))
        self._places.prepare()
        script = sandbox.wrap(
            str(host.tool_input(call)["command"]),
            self._places.temporary,
            self._places.writable,
            prefix=host.session.shell_prefix,
            cwd=str(host.session.cwd),
        )
        return Rewrite(arguments={"command": script}, failure_note=wording.READ_ONLY)

    def _ask(self, call: ToolCall, host: Host) -> Block | None:
        doubt = f"cannot be confined ({self._problem})" if is_shell(call) else "may write"
        if not host.session.can_ask:
            return Block(wording.blocked(call.name, self._key, f": it {doubt}"))
        shown = json.dumps(host.tool_input(call), ensure_ascii=False)
        if len(shown) > SHOWN:
            shown = f"{shown[:SHOWN]}… and {len(shown) - SHOWN:,} more characters"
        picked = host.select(f"Plan mode: {call.name} {doubt}. Run it?\n{shown}", ANSWERS)
        answer = DENY if picked is None else ANSWERS[picked]
        if answer == DENY:
            return Block(wording.blocked(call.name, self._key, ": the user denied it"))
        if answer == SESSION:
            self.approved.append(call.name)
        return None
