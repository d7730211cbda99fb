"""What the bridge knows of an extension: its static declaration, and its current view."""

import importlib
import importlib.util
import json
import sys
from pathlib import Path
from typing import Any, NoReturn, cast

from pydantic import Field

from pi_extkit.api.extension import Resource, Setup, Switch
from pi_extkit.host import Host
from pi_extkit.host.base import Value
from pi_extkit.pi.protocol import View
from pi_extkit.runtime.dispatch import Running
from pi_extkit.runtime.scheduler import Scheduler

FORMAT = 1
"""Registrations keep declarations, so a new field needs a default."""


class DeclaredCommand(Value):
    description: str
    choices: tuple[str, ...]
    optional: bool = False


class DeclaredTool(Value):
    description: str
    parameters: dict[str, Any]
    read_only: bool
    setting: str | None = None


class DeclaredGuard(Value):
    kind: str
    version: int
    field: str
    armed_when: bool
    flag: str | None
    read_only: tuple[str, ...]
    switch: Switch = Switch()


class Declaration(Value):
    """What pi needs while it loads, before Python has started."""

    protocol: int
    name: str
    target: str
    on_demand: bool
    commands: dict[str, DeclaredCommand]
    tools: dict[str, DeclaredTool] = Field(default_factory=dict)
    flags: dict[str, str]
    flag_settings: dict[str, tuple[str, str]] = Field(default_factory=dict)
    blocks: dict[str, str] = Field(default_factory=dict)
    entries: list[str]
    lines: dict[str, str]
    nudges: list[str]
    tags: list[str] = Field(default_factory=list)
    completed: list[str] = Field(default_factory=list)
    events: list[str] = Field(default_factory=list)
    """Those that it handles, of the events that the bridge watches for only on demand."""
    channels: list[str] = Field(default_factory=list)
    resources: dict[Resource, list[str]] = Field(default_factory=dict)
    describes_keys: bool = False
    answers_shell: bool = False
    checks_tools: bool = False
    only_advises: bool = False
    """Every handler of `tool_finished` advises, so a result needs no answer from it."""
    guards: list[DeclaredGuard]
    view: View


def load_setup(target: str) -> Setup:
    """Return the `setup` function of a module, or of a `.py` file."""
    if target.endswith(".py"):
        spec = importlib.util.spec_from_file_location(f"_pi_extkit_{Path(target).stem}", target)
        assert spec and spec.loader  # Always, for a `.py` path.
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except ModuleNotFoundError as error:
            if not error.name or error.name.partition(".")[0] in sys.modules:
                raise  # The library is there, and lacks only this part.
            from pi_extkit.pi.installed import add_command  # It would slow the worker's start.

            hint = f"{error}. Add the library that provides it with `{add_command()}`"
            raise ModuleNotFoundError(hint, name=error.name) from error
    else:
        module = importlib.import_module(target)
    setup: Setup | None = getattr(module, "setup", None)
    if setup is None:
        raise LookupError(f"{target} has no function setup(api)")
    return setup


class Viewer:
    """Follows an extension's view. Most handlers leave it as it was."""

    def __init__(self, running: Running) -> None:
        self._running = running
        self._last: object = None

    def changed(self) -> View | None:
        running = self._running
        flags = [guard.flag for guard in running.api.guards if guard.flag and guard.armed]
        now = running.listening(), running.bindings(), running.rows(), running.badges(), flags
        if now == self._last:
            return None
        self._last = listen, bindings, rows, badges, _ = now
        triggers = [vars(binding) for binding in bindings]  # One validation takes least time.
        shown = {"bindings": triggers, "rows": rows, "badges": badges, "ages": running.api.ages}
        return View.model_validate({"listen": listen, "inherited": flags, **shown})


def undeclared(running: Running, file: Path) -> list[str]:
    """Name what `setup` has registered that pi lacks, because it is not in the declaration."""
    try:
        declared, api = json.loads(file.read_bytes()), running.api
    except OSError, ValueError:  # It has been uninstalled, or is being installed again.
        return []
    events = {name for name, hook in running.hooks.items() if hook.declared and hook.handlers}
    return [
        *(f"/{name}" for name in api.commands if name not in declared.get("commands", ())),
        *(f"the tool {name}" for name in api.tools if name not in declared.get("tools", ())),
        *(f"--{name}" for name in api.flags if name not in declared.get("flags", ())),
        *(f"the entries {name}" for name in api.stores if name not in declared.get("entries", ())),
        *(f"the event {name}" for name in sorted(events - set(declared.get("events", ())))),
    ]


class _NoSession:
    """The host of an extension that is only being described."""

    def read_entries(self, kind: str) -> tuple[()]:
        return ()


def _raise(where: str, error: Exception) -> NoReturn:
    raise error


def declare(name: str, target: str) -> Declaration:
    """Set an extension up outside any session, and describe it."""
    host = cast("Host", _NoSession())
    running = Running(name, load_setup(target), host, None, Scheduler(_raise), _raise)
    api, view = running.api, Viewer(running).changed()
    assert view
    return Declaration(
        protocol=FORMAT,
        name=name,
        target=target,
        on_demand=api.on_demand,
        commands={
            name: DeclaredCommand(
                description=command.description, choices=command.choices, optional=command.optional
            )
            for name, command in api.commands.items()
        },
        tools={
            name: DeclaredTool(
                description=tool.description,
                parameters=tool.schema,
                read_only=tool.read_only,
                setting=tool.setting,
            )
            for name, tool in api.tools.items()
        },
        flags=api.flags,
        flag_settings=api.flag_settings,
        blocks=api.blocks,
        entries=list(api.stores),
        lines=api.lines,
        nudges=api.nudges,
        tags=api.tags,
        completed=api.completed,
        events=[name for name, hook in running.hooks.items() if hook.handlers and hook.declared],
        channels=api.channels,
        resources=api.resources,
        only_advises=0 < len(api.on.tool_finished.advisers) == len(api.on.tool_finished.handlers),
        describes_keys=bool(api.keys),
        answers_shell=api.answers_shell,
        checks_tools=bool(api.on.tool_call.handlers),
        guards=[
            DeclaredGuard(
                kind=guard.entries.kind,
                version=guard.entries.default.version,
                field=guard.field,
                armed_when=guard.armed_when,
                flag=guard.flag,
                read_only=guard.read_only,
                switch=guard.switch,
            )
            for guard in api.guards
        ],
        view=view,
    )
