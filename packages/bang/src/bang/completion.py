"""Tab after `!`: earlier lines, then the programs on PATH."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress

from pi_extkit import Completing, Completions

_WORD = re.compile(r"[\w@%+=:,.-]+")
"""A name that the shell would take apart is left out."""


def programs(beginning: str) -> list[str]:
    found: list[str] = []
    # A relative folder would be the worker's, not the project's. /bin is often /usr/bin.
    for path in {os.path.realpath(one) for one in os.get_exec_path() if os.path.isabs(one)}:
        with suppress(OSError), ExitStack() as stack:
            stack.callback(os.close, folder := os.open(path, os.O_RDONLY))
            found += [
                entry.name
                for entry in stack.enter_context(os.scandir(folder))
                if entry.name.startswith(beginning)
                and not entry.is_dir()
                and os.access(entry.name, os.X_OK, dir_fd=folder)
            ]
    return sorted(filter(_WORD.fullmatch, set(found)))


def completions(typed: Completing, history: Callable[[], list[str]]) -> Completions:
    command = re.sub(r"^!!?\s*", "", typed.text)
    earlier = [line for line in history() if line.startswith(command)] if typed.at_end else []
    names = [] if re.search(r"[\s/]", command) else programs(command)
    groups = {"history": earlier, "program": [f"{name} " for name in names]}
    return Completions(start=len(typed.text) - len(command), groups=groups)
