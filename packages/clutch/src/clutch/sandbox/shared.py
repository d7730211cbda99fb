"""The system's temporary folders: a command may add to them, but not change what others left."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from clutch.paths import inside, real

Stamp = tuple[int, int]

PI_CACHES = ("jiti", "node-compile-cache")
"""pi loads code from these, in the temporary folder."""


def _changeable(folder: Path) -> Iterator[str]:
    """Yield the entries that this user could change, or change something in."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("xcrun_db"):  # macOS's compilers and git need their cache.
                continue
            with suppress(FileNotFoundError):
                if (
                    entry.is_symlink()
                    or os.access(entry.path, os.W_OK)
                    or (entry.is_dir() and os.access(entry.path, os.X_OK))
                    or entry.stat().st_uid == os.geteuid()
                ):
                    yield entry.path


def _stamp(path: str) -> Stamp | None:
    with suppress(OSError):
        about = os.lstat(path)
        return about.st_ino, about.st_ctime_ns
    return None


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)  # `rmtree` leaves a link.


class SharedFolders:
    def __init__(
        self, folders: Sequence[Path], project: Path, limit: int, room: int = sys.maxsize
    ) -> None:
        """A folder with more than `limit` entries to keep is closed whole.

        So is one whose entries' paths do not fit in `room`, the bytes for all folders together.
        """
        self.folders = folders
        self._project = project
        self._limit = limit
        self._room = room
        self._made: dict[str, Stamp] = {}
        """What confined commands have added. An entry that changes in a rest is theirs no more."""
        self._kept: dict[Path, list[str]] | None = None

    @property
    def in_use(self) -> bool:
        return self._kept is not None

    def open(self) -> dict[Path, list[str]]:
        """Return the folders that can be opened, each with all that was there before."""
        if self._kept is None:
            self._kept = self.survey()
        return self._kept

    def rest(self) -> None:
        """Planning has stopped. What appears in the folders now is somebody else's."""
        for folder, kept in (self._kept or {}).items():
            with suppress(OSError):
                # Where nothing can be kept, a command may have made these for pi to load.
                for name in () if self._limit else PI_CACHES:
                    _remove(folder / name)
                added = set(_changeable(folder)).difference(kept)
                self._made |= {path: stamp for path in added if (stamp := _stamp(path))}
        self._kept = None

    def survey(self) -> dict[Path, list[str]]:
        with os.scandir(self._project) as entries:
            links = [real(entry.path) for entry in entries if entry.is_symlink()]
        # What the project links to counts as the project.
        linked = {str(up) for link in links for up in (link, *link.parents)}
        self._made = {
            path: stamp
            for path, stamp in self._made.items()
            if path not in linked and _stamp(path) == stamp
        }
        found, room = {}, self._room
        for folder in self.folders:
            with suppress(OSError):
                others = (path for path in _changeable(folder) if path not in self._made)
                kept = sorted(islice(others, self._limit + 1))
                # A link to something that is not there yet cannot be kept apart.
                covered = [Path(path) for path in kept if path in linked]
                dangling = any(
                    inside(link, [folder]) and not inside(link, covered) for link in links
                )
                size = sum(len(os.fsencode(path)) for path in kept)
                if len(kept) <= self._limit and size <= room and not dangling:
                    found[folder] = kept
                    room -= size
        return found
