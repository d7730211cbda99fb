"""What may run in plan mode. No I/O."""

import json
import re
from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import Literal, NamedTuple

from pi_extkit import ToolCall

SHELL = "bash"
WRITERS = ("edit", "write")
READERS = ("read", "grep", "find", "ls", "tool_search", "codemode")
"""Built-in tools that change nothing themselves. The calls nested in `codemode` are guarded."""
HARMLESS = (
    *("read", "grep", "find", "ls"),  # Also when an extension has registered them again.
    *("question", "questionnaire", "ask_user_question", "todo"),
    *("web_search", "fetch_content", "get_search_content"),
)
SELECTORS = ("action", "operation", "method", "server", "connect", "tool", "command")
"""The arguments by which one tool stands for many different calls."""

_NEED = re.compile(r"\s*#[ \t]*needs[ \t]+(network|write)[ \t]*:(.*)", re.IGNORECASE)


class Verdict(Enum):
    RUN = auto()
    CONFINE = auto()
    ASK = auto()
    BLOCK = auto()


class Need(NamedTuple):
    what: Literal["network", "write"]
    reason: str


def judge(call: ToolCall, allowed: Collection[str]) -> Verdict:
    if call.name in WRITERS:
        return Verdict.BLOCK
    if call.name == SHELL:
        return Verdict.CONFINE
    reads = (call.builtin and call.name in READERS) or call.name in HARMLESS or call.read_only_hint
    return Verdict.RUN if reads or call.name in allowed else Verdict.ASK


def only_reads(tool: str, arguments: Mapping[str, object]) -> bool:
    """Whether this is a reading call of a well-known tool that can also write."""
    if tool == "mcp":
        return not any(arguments.get(name) for name in ("tool", "action", "connect"))
    return tool == "process" and arguments.get("action") in ("list", "output")


def kind_of_call(arguments: Mapping[str, object]) -> str:
    """Return what an approval for the session is limited to. Empty if the tool does one thing."""
    chosen = {name: arguments[name] for name in SELECTORS if arguments.get(name) is not None}
    return json.dumps(chosen, ensure_ascii=False) if chosen else ""


def need_of(command: str) -> Need | None:
    found = _NEED.match(command)
    if found is None:
        return None
    return Need("network" if found[1].lower() == "network" else "write", found[2].strip())
