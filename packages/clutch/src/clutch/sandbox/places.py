"""Where the confined shell may write."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pi_extkit
from clutch.sandbox import caches, policy
from clutch.sandbox.kernel import Layers
from clutch.sandbox.script import LAUNCHER
from pi_extkit import Session

KEPT_LIMIT = 1000 if sys.platform == "darwin" else 200
"""Each entry that is kept read-only slows every command. A fuller folder is closed whole."""
PI_CACHES = ("jiti", "node-compile-cache")
"""pi loads code from these, in the temporary folder."""


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _entries(folder: Path) -> set[Path]:
    """All that this user could change in a shared folder. Other users' files are safe anyway."""
    with os.scandir(folder) as entries:
        found = {Path(entry.path) for entry in entries if not entry.name.startswith("xcrun_db")}
    return {path for path in found if path.is_symlink() or os.access(path, os.W_OK) or _owned(path)}


def _owned(path: Path) -> bool:
    with suppress(OSError):
        return path.lstat().st_uid == os.geteuid()
    return False


class Places:
    """The writable paths of one session, and a private temporary folder among them."""

    def __init__(self, session: Session, layers: Layers, configured: Sequence[str]) -> None:
        self._layers = layers
        self._cwd = session.cwd
        # The top of the repository counts too, when pi runs in one of its subfolders.
        project = [session.cwd, *(up for up in session.cwd.parents if (up / ".git").exists())]
        python = map(Path, [sys.prefix, sys.base_prefix, sys.executable, pi_extkit.__file__])
        named = [*project, *session.host_paths, *python, LAUNCHER]
        # A link on the way to one of them must not be replaced either.
        protected = {form for path in named for form in (path, _real(path))}

        def exposes(folder: Path) -> bool:
            return any(_inside(path, [folder]) for path in protected)

        system = [os.environ.get("TMPDIR") or "/tmp", "/tmp", "/var/tmp", "/dev/shm"]
        usable = list(dict.fromkeys(_real(one) for one in system if os.access(one, os.W_OK)))
        outside = [folder for folder in usable if not _inside(folder, protected - {Path("/")})]
        self._shared = [folder for folder in outside if not exposes(folder)]
        self._made: set[Path] = set()
        """What confined commands have added to the shared folders."""
        self._kept: dict[Path, list[Path]] | None = None
        self.root = _real(
            tempfile.mkdtemp(prefix="clutch-", dir=next(iter(outside or usable), None))
        )
        self._temporary = self.root / "tmp"
        self._cache = caches.folder_for(session.cwd) or self._temporary
        for name in PI_CACHES:
            with suppress(OSError):
                Path(system[0], name).mkdir(mode=0o700)

        self.refused: list[str] = []
        folders = [self._temporary, self._cache]
        wanted = {entry: session.cwd / os.path.expanduser(entry) for entry in configured}
        for entry, path in wanted.items():
            if exposes(_real(path)) or _inside(self.root, [_real(path)]):
                self.refused.append(entry)
                continue
            # What lies in a writable folder may be a link of the model's.
            others = [_real(other) for other in wanted.values() if not exposes(_real(other))]
            planted = any(
                _inside(_real(up), [*self._shared, *folders, *others]) for up in path.parents
            )
            if _real(path) == path or not planted:
                folders.append(_real(path))
        self._writable = list(dict.fromkeys(f for f in folders if not _inside(f.parent, folders)))

    def policy(self, command: str, *, network: bool, write: bool) -> policy.Policy:
        if write:  # The user has allowed real work, which needs the real caches.
            return policy.make(self._layers, [], {}, network=network, write=True)
        for folder in self.root, self._temporary, self._cache:  # They may have been cleared away.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._kept is None:
            self._kept = self._survey()
        environment = caches.environment(self._cwd, self._cache, self._temporary)
        environment["TMPDIR"] = str(self._temporary)
        environment["TMPPREFIX"] = str(self._temporary / "zsh")  # zsh's here-documents
        writable = [*self._writable, *caches.build_records(self._cwd, command)]
        kept = [path for paths in self._kept.values() for path in paths]
        return policy.make(
            self._layers, writable, environment, list(self._kept), kept, network=network
        )

    @property
    def in_use(self) -> bool:
        return self._kept is not None

    def rest(self) -> None:
        """The agent has stopped. What appears in the shared folders now is somebody else's."""
        for folder, kept in (self._kept or {}).items():
            with suppress(OSError):
                self._made |= _entries(folder) - set(kept)
        self._kept = None

    def clean_up(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def _survey(self) -> dict[Path, list[Path]]:
        """Return the shared folders that can be opened, each with all that was there before."""
        with os.scandir(self._cwd) as entries:
            linked = [_real(entry.path) for entry in entries if entry.is_symlink()]
        self._made -= {path for path in self._made if any(_inside(link, [path]) for link in linked)}
        limit = KEPT_LIMIT if self._layers.can_except else 0
        found = {}
        for folder in self._shared:
            with suppress(OSError):
                kept = _entries(folder) - self._made
                # A link to something that is not there yet cannot be kept apart.
                dangling = any(
                    _inside(link, [folder]) and not _inside(link, kept) for link in linked
                )
                if len(kept) <= limit and not dangling:
                    found[folder] = sorted(kept)
        return found
