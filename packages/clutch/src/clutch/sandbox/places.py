"""Where the confined shell may write."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pi_extkit
from clutch.sandbox import caches, policy
from clutch.sandbox.kernel import Layers
from clutch.sandbox.script import LAUNCHER
from clutch.sandbox.shared import SharedFolders, inside, real
from pi_extkit import Session

KEPT_LIMIT = 1000 if sys.platform == "darwin" else 200
"""Each entry that is kept read-only slows every command. A fuller folder is closed whole."""
PI_CACHES = ("jiti", "node-compile-cache")
"""pi loads code from these, in the temporary folder."""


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
        protected = {form for path in named for form in (path, real(path))}

        def exposes(folder: Path) -> bool:
            return any(inside(path, [folder]) for path in protected)

        system = [os.environ.get("TMPDIR") or "/tmp", "/tmp", "/var/tmp", "/dev/shm"]
        usable = list(dict.fromkeys(real(one) for one in system if os.access(one, os.W_OK)))
        outside = [folder for folder in usable if not inside(folder, protected - {Path("/")})]
        shared = [folder for folder in outside if not exposes(folder)]
        self.shared = SharedFolders(shared, session.cwd, KEPT_LIMIT if layers.can_except else 0)
        self.root = real(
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
            if exposes(real(path)) or inside(self.root, [real(path)]):
                self.refused.append(entry)
                continue
            # What lies in a writable folder may be a link of the model's.
            others = [real(other) for other in wanted.values() if not exposes(real(other))]
            planted = any(inside(real(up), [*shared, *folders, *others]) for up in path.parents)
            if real(path) == path or not planted:
                folders.append(real(path))
        self._variables = caches.variables(self._cache, self._temporary)
        self._writable = list(dict.fromkeys(f for f in folders if not inside(f.parent, folders)))

    def policy(self, command: str, *, network: bool, write: bool) -> policy.Policy:
        for folder in self.root, self._temporary, self._cache:
            if not os.path.isdir(folder):  # It has been cleared away.
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if write:  # The user has allowed real work, which needs the real caches.
            return policy.make(self._layers, [], {}, network=network, write=True)
        shared = self.shared.open()
        kept = [path for paths in shared.values() for path in paths]
        # An earlier command may have put a link in the place of one that lies in a shared folder.
        writable = [path for path in self._writable if os.path.realpath(path) == str(path)]
        writable += caches.build_records(self._cwd, command)
        environment = self._variables | caches.project_variables(self._cwd, self._cache)
        return policy.make(self._layers, writable, environment, list(shared), kept, network=network)

    def clean_up(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
