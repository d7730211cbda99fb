"""Names and compares paths, for the guard and for the sandbox."""

import os
from collections.abc import Iterable
from pathlib import Path
lazy import hashlib  # It loads OpenSSL, which costs 5 MB.


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def project_key(project: Path) -> str:
    """Return the name under which things are kept for a project, outside it."""
    return hashlib.sha256(os.fsencode(project)).hexdigest()[:16]
