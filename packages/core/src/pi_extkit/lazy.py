"""Modules that are imported on first use. Each pydantic model adds to the worker's start."""

import importlib
from collections.abc import Callable
from types import ModuleType

from pi_extkit import jobs


def submodules(package: str, *names: str) -> Callable[[str], ModuleType]:
    """Return a `__getattr__` for `package`, which imports these of its modules."""

    def find(name: str) -> ModuleType:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with jobs.shielded():
            return importlib.import_module(f"{package}.{name}")

    return find
