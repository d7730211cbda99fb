"""The plan as a Markdown file."""

import os
import stat
from pathlib import Path

DEFAULT = "PLAN.md"
LIMIT = 1_000_000
"""Bytes."""


class PlanFileError(Exception):
    """Its message names the file and the cause."""


def locate(name: str, cwd: Path) -> Path:
    if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"":
        name = name[1:-1]
    path = cwd / os.path.expanduser(name)
    return path / DEFAULT if name.endswith("/") or os.path.isdir(path) else path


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
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb" if replace else "xb") as file:
            file.write(plan.encode(errors="replace") + b"\n")
    except (OSError, ValueError) as error:
        raise PlanFileError(f"The plan was not saved to {path}: {_cause(error)}") from error


def _cause(error: OSError | ValueError) -> object:
    return error.strerror if isinstance(error, OSError) else error
