"""Folders that are made because only what exists can be opened, and removed after planning."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


class LentFolders:
    def __init__(self) -> None:
        self._made: dict[Path, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._made)

    def make(self, folder: Path, *, scratch: bool = False) -> None:
        """A `scratch` folder goes with all that is in it, any other only if it is empty."""
        with suppress(OSError):
            for path in reversed([folder, *folder.parents]):
                if not os.path.lexists(path):
                    path.mkdir()
                    self._made[path] = scratch and path == folder

    def take_back(self) -> None:
        while self._made:
            path, scratch = self._made.popitem()
            with suppress(OSError):
                shutil.rmtree(path) if scratch else path.rmdir()
