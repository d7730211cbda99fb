"""Tab after `!`: earlier lines, then the programs on PATH."""

import os
import re
from collections.abc import Callable
from contextlib import suppress

from pi_extkit import Completing, Completions


def programs(beginning: str) -> list[str]:
    found = set()
    # A relative folder would be the worker's, not the project's.
    for folder in dict.fromkeys(filter(os.path.isabs, os.get_exec_path())):
        with suppress(OSError), os.scandir(folder) as entries:
            found |= {
                entry.name
                for entry in entries
                if entry.name.startswith(beginning)
                and os.access(entry.path, os.X_OK)
                and not entry.is_dir()
            }
    return sorted(found)


def completions(typed: Completing, history: Callable[[], list[str]]) -> Completions | None:
    command = re.sub(r"^!!?\s*", "", typed.text)
    earlier = [line for line in history() if line.startswith(command)] if typed.at_end else []
    names = [] if re.search(r"[\s/]", command) else programs(command)
    # The space ends the word. A name that the shell would take apart is left out.
    words = [f"{name} " for name in names if re.fullmatch(r"[\w@%+=:,.-]+", name)]
    groups = {"history": earlier, "program": words}
    return Completions(start=len(typed.text) - len(command), groups=groups)
