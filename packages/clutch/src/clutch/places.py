"""Where the confined shell may write."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import pi_extkit
from clutch.sandbox import LAUNCHER, library_folder
from pi_extkit import Session

DEVICES = [Path("/dev", name) for name in ("null", "zero", "full", "tty", "ptmx", "pts")]
if sys.platform == "darwin":
    DEVICES += [Path("/dev/fd"), Path("/dev/dtracehelper")]


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


class Places:
    """The writable paths of one session, and a private temporary folder among them."""

    def __init__(self, session: Session, configured: Sequence[str]) -> None:
        import tempfile

        # The top of the repository counts too, when pi runs in one of its subfolders.
        project = [session.cwd, *(up for up in session.cwd.parents if (up / ".git").exists())]
        python = map(Path, [sys.prefix, sys.base_prefix, sys.executable, pi_extkit.__file__])
        named = [*project, *session.host_paths, *python, LAUNCHER, library_folder()]
        # A link on the way to one of them must not be replaced either.
        protected = {form for path in named for form in (path, _real(path))}

        def exposes(folder: Path) -> bool:
            return any(_inside(path, [folder]) for path in protected)

        system = [os.environ.get("TMPDIR") or "/tmp", "/tmp", "/var/tmp", "/dev/shm"]
        usable = [_real(folder) for folder in system if os.access(folder, os.W_OK)]
        outside = [folder for folder in usable if not _inside(folder, protected - {Path("/")})]
        shared = [folder for folder in outside if not exposes(folder)]
        parent = next(iter(outside or usable), None)
        self.temporary = _real(tempfile.mkdtemp(prefix="clutch-", dir=parent))

        self.refused: list[str] = []
        folders = [*shared, self.temporary]
        wanted = {entry: session.cwd / os.path.expanduser(entry) for entry in configured}
        for entry, path in wanted.items():
            if exposes(_real(path)):
                self.refused.append(entry)
                continue
            # What lies in a writable folder is writable already, and may be a link of the model's.
            others = [_real(other) for other in wanted.values() if not exposes(_real(other))]
            if not any(_inside(_real(up), [*folders, *others]) for up in path.parents):
                folders.append(_real(path))
        self.writable = [*DEVICES, *(f for f in folders if not _inside(f.parent, folders))]

    def prepare(self) -> None:
        """The model may have removed its temporary folder."""
        self.temporary.mkdir(mode=0o700, exist_ok=True)

    def clean_up(self) -> None:
        import shutil

        shutil.rmtree(self.temporary, ignore_errors=True)
