"""What may run in plan mode. No I/O."""

from collections.abc import Collection
from enum import Enum, auto

from pi_extkit import ToolCall

WRITERS = ("edit", "write")
READERS = ("read", "grep", "find", "ls", "tool_search", "codemode")
"""Built-in tools that change nothing themselves. The calls nested in `codemode` are guarded."""


class Verdict(Enum):
    RUN = auto()
    CONFINE = auto()
    ASK = auto()
    BLOCK = auto()


def is_shell(call: ToolCall) -> bool:
    """Another extension's `bash` may run anywhere, so only the built-in one can be confined."""
    return call.builtin and call.name == "bash"


def judge(call: ToolCall, *, trusted: Collection[str], can_confine: bool) -> Verdict:
    if call.name in WRITERS:
        return Verdict.BLOCK
    if is_shell(call) and can_confine:
        return Verdict.CONFINE
    if (call.builtin and call.name in READERS) or call.read_only_hint or call.name in trusted:
        return Verdict.RUN
    return Verdict.ASK
