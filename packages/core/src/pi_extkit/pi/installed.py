"""This Python environment: the extension packages in it, and how to add a library to it."""

import shlex
import sys
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path


def extensions() -> dict[str, str]:
    """Map each extension's name in pi to its import name."""
    return dict(sorted((one.name, one.value) for one in entry_points(group="pi_extkit.extensions")))


def checks(name: str) -> list[EntryPoint]:
    """Return what the extension called `name` adds to `doctor`."""
    return list(entry_points(group="pi_extkit.checks", name=name))


def add_command() -> str:
    """Return the shell command that adds a library here, with `LIBRARY` in place of its name.

    The name is left to the user. An import's name can belong to a stranger's project on an index.
    """
    prefix = Path(sys.prefix)
    settings = prefix / "pyvenv.cfg"
    if (prefix / "pipx_metadata.json").exists():
        words = ["pipx", "inject", prefix.name]
    elif find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install"]
    elif settings.exists() and b"\nuv = " in settings.read_bytes():
        words = ["uv", "pip", "install", "--python", sys.executable]
    else:
        words = ["pip", "--python", sys.executable, "install"]
    return shlex.join([*words, "LIBRARY"])
