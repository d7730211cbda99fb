"""The plan as a Markdown file."""

import os
import re
import stat
from itertools import count
from pathlib import Path

from clutch.plan.passages import heading

DEFAULT = "PLAN.md"
LIMIT = 1_000_000
"""Bytes."""


class PlanFileError(Exception):
    """Its message names the file and the cause."""


def source(name: str, cwd: Path) -> Path:
    path, is_folder = _locate(name, cwd)
    return path / DEFAULT if is_folder else path


def destination(name: str, cwd: Path, plan: str, own: Path | None) -> Path:
    """In a folder, the file is named after the plan, and is either new or its `own`."""
    _encoded(plan)  # A plan that is too large is refused before any question about its file.
    if not name:
        return own or cwd / DEFAULT
    path, is_folder = _locate(name, cwd)
    if not is_folder:
        return path
    stem = "-".join(re.findall(r"[^\W_]+", heading(plan).lower()))[:60].strip("-") or "plan"
    named = (path / f"{stem}{f'-{number}' * (number > 1)}.md" for number in count(1))
    return next(file for file in named if file == own or not os.path.lexists(file))


def read(path: Path) -> str:
    try:
        about = path.stat()
        if not stat.S_ISREG(about.st_mode):
            raise PlanFileError(f"{path} is not a regular file")
        if about.st_size > LIMIT:
            raise PlanFileError(f"{path} is larger than {LIMIT:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except (OSError, ValueError) as error:
        raise PlanFileError(f"{path} cannot be read: {_cause(error)}") from error
    if "\0" in text:
        raise PlanFileError(f"{path} is not UTF-8 text")
    if not text.strip():
        raise PlanFileError(f"{path} is empty")
    return text.strip("\n")


def write(path: Path, plan: str, *, replace: bool) -> None:
    content = _encoded(plan)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb" if replace else "xb") as file:
            file.write(content)
    except (OSError, ValueError) as error:
        raise PlanFileError(f"The plan was not saved to {path}: {_cause(error)}") from error


def _locate(name: str, cwd: Path) -> tuple[Path, bool]:
    """Return the path, and whether it is meant as a folder."""
    if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"":
        name = name[1:-1]
    path = cwd / os.path.expanduser(name)
    return path, name.endswith("/") or os.path.isdir(path)


def _encoded(plan: str) -> bytes:
    if len(content := plan.encode(errors="replace") + b"\n") > LIMIT:
        raise PlanFileError(f"The plan was not saved: it is larger than {LIMIT:,} bytes")
    return content


def _cause(error: OSError | ValueError) -> object:
    return error.strerror if isinstance(error, OSError) else error
