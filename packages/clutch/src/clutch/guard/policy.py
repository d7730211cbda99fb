"""What may run in plan mode. No I/O."""

import json
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from enum import Enum, auto
from pathlib import Path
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
READING_ACTIONS = {"process": ("list", "output"), "jobs": ("list", "output", "wait")}
MOST_FOLDERS = 5

_NEED = re.compile(
    r"""(?:\s*+\#.*+)*?  # Other comments, such as another extension's mark, may stand between.
    \s*+\#[ \t]*needs[ \t]+(network|write)
    (?:[ \t]+(?:access[ \t]+)?to\b((?:"[^"\n]*"|'[^'\n]*'|[^:\n])*+))?[ \t]*:(.*)""",
    re.IGNORECASE | re.VERBOSE,
)


class Verdict(Enum):
    RUN = auto()
    CONFINE = auto()
    ASK = auto()
    BLOCK = auto()


class Need(NamedTuple):
    what: Literal["network", "write", "folders"]
    reason: str
    folders: str = ""
    """As the model has listed them."""


class Rights(NamedTuple):
    """What the user has allowed one command."""

    network: bool = False
    write: bool = False
    folders: tuple[Path, ...] = ()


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
    return arguments.get("action") in READING_ACTIONS.get(tool, ())


def kind_of_call(arguments: Mapping[str, object]) -> str:
    """Return what an approval for the session is limited to. Empty if the tool does one thing."""
    chosen = {name: arguments[name] for name in SELECTORS if arguments.get(name) is not None}
    return json.dumps(chosen, ensure_ascii=False) if chosen else ""


def needs_of(command: str) -> Iterator[Need]:
    """Yield what the comments at the command's beginning ask for."""
    start = 0
    while found := _NEED.match(command, start):
        start, (what, folders, reason) = found.end(), found.groups()
        if what.lower() == "network":
            yield Need("network", reason.strip())
        else:
            yield Need("write" if folders is None else "folders", reason.strip(), folders or "")


def folder_names(listed: str) -> list[str]:
    """Split at spaces and commas outside quotes. Raises `ValueError` for a list that is unclear."""
    words = shlex.shlex(listed.replace("`", '"'), posix=True)
    words.whitespace, words.whitespace_split, words.commenters = " \t,", True, ""
    try:
        names = [word for word in words if word not in ("", "and")]
    except ValueError:
        raise ValueError("the list of folders has an open quote") from None
    if not 0 < len(names) <= MOST_FOLDERS:
        raise ValueError(f"it must name from 1 to {MOST_FOLDERS} folders")
    names = [re.sub(r"^\$(HOME\b|\{HOME\})", "~", name) for name in names]
    if unclear := [name for name in names if re.search(r"[$*?\0]", name)]:
        raise ValueError(f"{unclear[0]} is not a plain path, without variables or patterns")
    return names
