"""Where the confined shell may write."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from clutch.paths import inside, real
from clutch.sandbox import caches, commands, policy, seatbelt, ssh, vite
from clutch.sandbox.kernel import Layers
from clutch.sandbox.lent import LentFolders
from clutch.sandbox.protected import Protected
from clutch.sandbox.shared import PI_CACHES, SharedFolders
from clutch.sandbox.tracked import holds_tracked_files
from pi_extkit import Session

KEPT_LIMIT, KEPT_LIMIT_ON_MACOS = 200, 1000
"""Each entry that is kept read-only slows every command. A fuller folder is closed whole."""


class Places:
    """The writable paths of one session, and a private temporary folder among them."""

    def __init__(self, session: Session, layers: Layers, configured: Sequence[str]) -> None:
        self._layers = layers
        self._cwd = session.cwd
        self._protected = Protected(session)
        self.lent = LentFolders()
        # These two are asked once in each run of the agent.
        self.is_tracked = cache(holds_tracked_files)
        self._vite_folders = cache(partial(vite.scratch_folders, session.cwd))

        system = [os.environ.get("TMPDIR") or "/tmp", "/tmp", "/var/tmp", "/dev/shm"]
        usable = list(dict.fromkeys(real(one) for one in system if os.access(one, os.W_OK)))
        outside = [one for one in usable if not inside(one, self._protected.paths - {Path("/")})]
        shared = [folder for folder in outside if not self._protected.exposed_by(folder)]
        if layers.seatbelt:
            self.shared = SharedFolders(shared, self._cwd, KEPT_LIMIT_ON_MACOS, seatbelt.KEPT_BYTES)
        else:
            self.shared = SharedFolders(shared, self._cwd, KEPT_LIMIT if layers.can_except else 0)
        self.root = self._make_root(outside or usable)
        self._protected.paths |= {self.root, real(system[0])}
        self._temporary = self.root / "tmp"
        self._cache = caches.folder_for(session.cwd) or self._temporary
        for name in PI_CACHES if layers.can_except else ():
            with suppress(OSError):
                Path(system[0], name).mkdir(mode=0o700)
        self._variables = caches.variables(self._cache, self._temporary)

        wanted = {entry: session.cwd / os.path.expanduser(entry) for entry in configured}
        self.refused = [e for e, path in wanted.items() if self._protected.exposed_by(real(path))]
        paths = [path for entry, path in wanted.items() if entry not in self.refused]
        # What lies in a writable folder may be a link of the model's.
        opened = [*shared, self._temporary, self._cache, *map(real, paths)]
        self.configured = [
            real(path)
            for path in paths
            if real(path) == path or not any(inside(real(up), opened) for up in path.parents)
        ]

    def _make_root(self, folders: list[Path]) -> Path:
        if self._layers.seatbelt:
            longest = seatbelt.TMPDIR_LENGTH - len("/clutch-12345678/tmp")
            folders = sorted(folders, key=lambda folder: len(bytes(folder)) > longest)
        elif not self._layers.can_except:
            # It closes the folder that it lies in, so it goes to one that is closed already.
            folders = [folder for folder in folders if folder != Path("/dev/shm")] or folders
            empty = self.shared.survey()
            folders = [folder for folder in folders if folder not in empty] or folders[::-1]
        return real(tempfile.mkdtemp(prefix="clutch-", dir=next(iter(folders), None)))

    def objection(self, folder: Path) -> str:
        """Say why the model may not have `folder`, if it may not."""
        if inside(folder, [self.root]):
            return "is part of the sandbox"
        return self._protected.objection(folder)

    def policy(
        self, command: str, *, network: bool, write: bool, folders: Sequence[Path] = ()
    ) -> policy.Policy:
        """`folders` are those that the user has allowed the model."""
        for folder in self.root, self._temporary, self._cache:
            if not os.path.isdir(folder):  # It has been cleared away.
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        in_user_namespace = self._layers.namespaces and os.geteuid() != 0
        configs = ssh.read_configs() if network or in_user_namespace else {}
        environment = ssh.variables(self.root) if network else {}
        make = partial(
            policy.make,
            self._layers,
            network=network,
            agents=ssh.agents(configs) if network else [],
            stand_ins=list(ssh.stand_ins(configs, self.root)) if in_user_namespace else [],
        )
        if write:  # The user has allowed real work, which needs the real caches.
            return make([], environment, write=True)
        shared = self.shared.open()
        kept = [path for paths in shared.values() for path in paths]
        environment |= self._variables | caches.project_variables(self._cwd, self._cache)
        environment |= caches.java_variables(self._temporary, shared)
        project = real(self._protected.project[-1])
        builds = any(inside(folder, [project]) for folder in [*self.configured, *folders])
        return make(
            self._writable(command, folders),
            environment,
            list(shared),
            kept,
            seems_writable=project if builds else None,
        )

    def _writable(self, command: str, allowed: Sequence[Path]) -> list[Path]:
        scratch = self._vite_folders() if commands.tools(command) else []
        wanted = [self._temporary, self._cache, *self.configured, *allowed, *scratch]
        # An earlier command may have put a link in the place of one, or of a folder above it.
        folders = [path for path in dict.fromkeys(wanted) if real(path) == path]
        for folder in folders:
            if folder in allowed or folder in scratch:
                self.lent.make(folder, scratch=folder not in allowed)
        folders = list(filter(os.path.exists, folders))
        outermost = [folder for folder in folders if not inside(folder.parent, folders)]
        return outermost + caches.build_records(self._cwd, command)

    def rest(self) -> None:
        self.shared.rest()
        self.is_tracked.cache_clear()
        self._vite_folders.cache_clear()

    def clean_up(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
