"""What the bridge knows of an extension: its static declaration, and its current view."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import NoReturn, cast

from pi_extkit.dispatch import Running
from pi_extkit.extension import Setup
from pi_extkit.host import Host
from pi_extkit.pi.wire import PROTOCOL, Message


def load_setup(target: str) -> Setup:
    """Return the `setup` function of a module, or of a `.py` file."""
    if target.endswith(".py"):
        spec = importlib.util.spec_from_file_location(f"_pi_extkit_{Path(target).stem}", target)
        assert spec and spec.loader  # Always, for a `.py` path.
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        module = importlib.import_module(target)
    setup: Setup | None = getattr(module, "setup", None)
    if setup is None:
        raise LookupError(f"{target} has no function setup(api)")
    return setup


def view(running: Running) -> Message:
    """Return the state that the bridge applies by itself."""
    return {
        "listen": running.listening(),
        "bindings": [
            {key: value for key, value in vars(binding).items() if key != "handler"}
            for binding in running.bindings()
        ],
        "rows": running.rows(),
        "badges": running.badges(),
    }


class _NoSession:
    """The host of an extension that is only being described."""

    def read_entries(self, kind: str) -> tuple[()]:
        return ()


def _raise(where: str, error: Exception) -> NoReturn:
    raise error


def describe(name: str, target: str, settings: object = None) -> Running:
    """Set an extension up outside any session."""
    return Running(name, load_setup(target), cast("Host", _NoSession()), settings, _raise)


def declare(name: str, target: str) -> Message:
    """Return what pi needs while it loads, before Python has started."""
    running = describe(name, target)
    api = running.api
    return {
        "protocol": PROTOCOL,
        "name": name,
        "target": target,
        "on_demand": api.on_demand,
        "commands": {
            name: {"description": command.description, "choices": command.choices}
            for name, command in api.commands.items()
        },
        "flags": api.flags,
        "entries": list(api.stores),
        "lines": api.lines,
        "nudges": api.nudges,
        "tags": api.tags,
        "guards": [
            {
                "kind": guard.entries.kind,
                "version": guard.entries.default.version,
                "field": guard.field,
                "armed_when": guard.armed_when,
                "flag": guard.flag,
                "read_only": guard.read_only,
            }
            for guard in api.guards
        ],
        "view": view(running),
    }
