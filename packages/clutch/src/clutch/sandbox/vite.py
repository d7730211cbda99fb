"""The scratch folders of Vite and Vitest, which lie in `node_modules` and no variable can move."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from clutch.sandbox.shared import real

SEARCHED = 300
"""How many of the project's folders are searched for `node_modules`, from the top down."""
PACKAGES = ("vite", "vitest")
SCRATCH = (".vite-temp", ".vitest")
"""Vite compiles a config file into the first. Vitest may keep a random token in the second."""


def scratch_folders(project: Path) -> list[Path]:
    """Return those that a command in `project` could need, whether they exist or not."""
    owners, waiting = [*project.parents], deque([project])
    for _ in range(SEARCHED):
        if not waiting:
            break
        with suppress(OSError), os.scandir(folder := waiting.popleft()) as entries:
            for entry in entries:
                if entry.name == "node_modules":
                    owners.append(folder)
                elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                    waiting.append(Path(entry.path))
    modules = [real(path) for owner in owners if os.path.isdir(path := owner / "node_modules")]
    # In a workspace, one `node_modules` may hold the program, and another be the nearest.
    if not any(os.path.exists(folder / name) for folder in modules for name in PACKAGES):
        return []
    return [folder / name for folder in modules for name in SCRATCH]
