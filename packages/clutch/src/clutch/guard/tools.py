"""Applies the policy to tool calls: confines the shell, and asks the user about the rest."""

import json
from collections.abc import Mapping, Sequence

from clutch import wording
from clutch.alerts import Alerts
from clutch.guard import policy
from clutch.guard.needs import Needs
from clutch.guard.policy import Verdict
from clutch.guard.questions import SESSION, Denied, Questions
from clutch.guard.shell import Shell
from pi_extkit import Block, Host, Intercept, Rewrite, ToolCall, ToolRun


class ToolGuard:
    def __init__(
        self, key: str, allow: Sequence[str], writable: Sequence[str], alerts: Alerts
    ) -> None:
        self.approved: list[str] = []
        """The tools, and the kinds of call, that the user has allowed for this session."""
        self._questions = Questions(alerts)
        self.needs = Needs(self._questions)
        self.shell = Shell(writable)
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
                return self._blocked(call, host)

    def run(self, call: ToolRun, host: Host) -> Block | Rewrite | None:
        arguments, shell = host.tool_input(call), self.shell.confined(host)
        if not isinstance(command := arguments.get("command"), str):
            return self._ask(call, arguments, "may write", host)
        if isinstance(shell, str):
            return self._ask(call, arguments, f"cannot be confined ({shell})", host)
        try:
            rights = self.needs.settle(command, shell.places(host), host)
            return None if rights is None else shell.rewrite(call, command, rights, host)
        except Denied as why:
            return self._blocked(call, host, f": {why}")

    def _ask(
        self, call: ToolCall, arguments: Mapping[str, object], doubt: str, host: Host
    ) -> Block | None:
        kind = policy.kind_of_call(arguments)
        known = call.name in self.approved or f"{call.name} {kind}" in self.approved
        if known or policy.only_reads(call.name, arguments):
            return None
        shown = json.dumps(arguments, ensure_ascii=False)
        lasting = {SESSION: call.name}
        if kind:
            like = kind if len(kind) <= 100 else f"{kind[:100]}…"
            lasting = {
                f"Allow {like} for this session": f"{call.name} {kind}",
                f"Allow every call of {call.name} for this session": call.name,
            }
        question = f"Plan mode: {call.name} {doubt}. Run it?"
        try:
            answer = self._questions.choose(question, shown, list(lasting), f"it {doubt}", host)
        except Denied as why:
            return self._blocked(call, host, f": {why}")
        if answer in lasting:
            self.approved.append(lasting[answer])
        return None

    def _blocked(self, call: ToolCall, host: Host, why: str = "") -> Block:
        key = self._key if host.session.interactive else None
        return Block(wording.blocked(call.name, key, why))
