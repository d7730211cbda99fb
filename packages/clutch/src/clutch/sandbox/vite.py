"""The scratch folders of Vite and Vitest, which lie in `node_modules` and no variable can move."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from clutch.paths import real

SEARCHED = 300
"""How many folders are searched for `node_modules`, and how many entries of each."""
PACKAGES = ("vite", "vitest")
SCRATCH = (".vite-temp", ".vitest")
"""Vite compiles a config file into the first. Vitest may keep a random token in the second."""


def _top_down(project: Path) -> Iterator[Path]:
    waiting = deque([project])
    while waiting:
        yield (folder := waiting.popleft())
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in islice(entries, SEARCHED):
                hidden = entry.name.startswith(".") or entry.name == "node_modules"
                if not hidden and entry.is_dir(follow_symlinks=False):
                    waiting.append(Path(entry.path))


def scratch_folders(project: Path) -> list[Path]:
    """Return those that a command in `project` could need, whether they exist or not."""
    owners = [*project.parents, *islice(_top_down(project), SEARCHED)]
    modules = [real(path) for owner in owners if os.path.isdir(path := owner / "node_modules")]
    # In a workspace, one `node_modules` may hold the program, and another be the nearest.
    if not any(os.path.exists(folder / name) for folder in modules for name in PACKAGES):
        return []
    return [folder / name for folder in modules for name in SCRATCH]
