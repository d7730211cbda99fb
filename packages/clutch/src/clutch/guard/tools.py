"""Applies the policy to tool calls: confines the shell, and asks the user about the rest."""

import json
from collections.abc import Mapping, Sequence

from clutch import wording
from clutch.guard import policy
from clutch.guard.policy import Need, Verdict
from clutch.guard.shell import Shell
from pi_extkit import Block, Host, Intercept, Rewrite, ToolCall, ToolRun

DENY, ONCE, SESSION = "Deny", "Allow once", "Allow for this session"
NETWORK, UNCONFINED = "Allow the network for this session", "Allow once, with no sandbox at all"
SHOWN = 2000
SHOWN_LINES = 20
"""A command that asks for more is shown whole, so it has to fit on a screen."""


class ToolGuard:
    def __init__(self, key: str, allow: Sequence[str], writable: Sequence[str]) -> None:
        self.approved: list[str] = []
        """What the user has allowed for this session: tools, kinds of call, or `NETWORK`."""
        self.shell = Shell(key, writable)
        self._key = key
        self._allow = allow

    def decide(self, call: ToolCall, host: Host) -> Block | Intercept | None:
        match policy.judge(call, self._allow):
            case Verdict.RUN:
                return None
            case Verdict.CONFINE:
                return Intercept()  # Other extensions see, and may change, the model's command.
            case Verdict.ASK:
                return self._ask(call, host.tool_input(call), "may write", host)
            case Verdict.BLOCK:
                return self._blocked(call)

    def run(self, call: ToolRun, host: Host) -> Block | Rewrite | None:
        arguments, shell = host.tool_input(call), self.shell.confined(host)
        if not isinstance(command := arguments.get("command"), str):
            return self._ask(call, arguments, "may write", host)
        if isinstance(shell, str):
            return self._ask(call, arguments, f"cannot be confined ({shell})", host)
        need = policy.need_of(command)
        what = need.what if need else None
        if need and not (what == "network" and NETWORK in self.approved):
            answer = self._ask_for(need, call, command, host)
            if isinstance(answer, Block):
                return answer
            if answer == UNCONFINED:
                return None
            if answer == NETWORK:
                self.approved.append(NETWORK)
        network = what == "network" or NETWORK in self.approved
        return shell.rewrite(call, command, host, network=network, write=what == "write")

    def _ask_for(self, need: Need, call: ToolCall, command: str, host: Host) -> Block | str:
        if len(command) > SHOWN or command.count("\n") >= SHOWN_LINES:
            limit = f"{SHOWN:,} characters and {SHOWN_LINES} lines"
            return self._blocked(call, f": a command that asks for more may have at most {limit}")
        wider = NETWORK if need.what == "network" else UNCONFINED
        title = f"{wording.NEEDS[need.what]}\nReason: {need.reason or 'none given'}\n\n{command}"
        return self._choose(call, title, [DENY, ONCE, wider], "nobody is there to allow it", host)

    def _ask(
        self, call: ToolCall, arguments: Mapping[str, object], doubt: str, host: Host
    ) -> Block | None:
        kind = policy.kind_of_call(arguments)
        known = call.name in self.approved or f"{call.name} {kind}" in self.approved
        if known or policy.only_reads(call.name, arguments):
            return None
        shown = json.dumps(arguments, ensure_ascii=False)
        if len(shown) > SHOWN:
            shown = f"{shown[:SHOWN]}… and {len(shown) - SHOWN:,} more characters"
        lasting = {SESSION: call.name}
        if kind:
            like = kind if len(kind) <= 100 else f"{kind[:100]}…"
            lasting = {
                f"Allow {like} for this session": f"{call.name} {kind}",
                f"Allow every call of {call.name} for this session": call.name,
            }
        title = f"Plan mode: {call.name} {doubt}. Run it?\n{shown}"
        answer = self._choose(call, title, [DENY, ONCE, *lasting], f"it {doubt}", host)
        if isinstance(answer, Block):
            return answer
        if answer in lasting:
            self.approved.append(lasting[answer])
        return None

    def _choose(
        self, call: ToolCall, title: str, options: Sequence[str], unasked: str, host: Host
    ) -> Block | str:
        if not host.session.can_ask:
            return self._blocked(call, f": {unasked}")
        answer = options[host.select(title, options) or 0]
        return self._blocked(call, ": the user denied it") if answer == DENY else answer

    def _blocked(self, call: ToolCall, why: str = "") -> Block:
        return Block(wording.blocked(call.name, self._key, why))
