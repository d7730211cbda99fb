"""Registration: the `Api` that an extension's `setup` function receives."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal, get_args, overload

from pi_extkit.api import signatures
from pi_extkit.api.editor import EditorWrapper, Hint
from pi_extkit.api.entries import Entries, Entry
from pi_extkit.api.hooks import Hook, Hooks
from pi_extkit.api.settings import Configured, Settings
from pi_extkit.api.tools import Tool
from pi_extkit.host import Host
from pi_extkit.host.base import Value
from pi_extkit.host.extras.facts import Broadcast
from pi_extkit.host.screen import Completing, Completions
from pi_extkit.host.shell import JobAged

CommandHandler = Callable[[str, Host], Awaitable[None] | None]
Resource = Literal["skills", "templates", "themes"]


@dataclass(frozen=True)
class Command:
    description: str
    choices: tuple[str, ...]
    handler: CommandHandler
    optional: bool


class Switch(Value):
    """How the user asks for a guard. If the extension cannot answer, the host arms it."""

    key: str | None = None
    key_setting: str | None = None
    """The setting that can replace `key`, as users write it."""
    commands: tuple[str, ...] = ()
    """Whole lines, such as `/safe on`. In `/safe *`, any arguments count."""
    label: str | None = None
    """The label of messages that must run under the guard."""


@dataclass(frozen=True)
class Guard:
    """When tools must stay blocked even if the extension cannot run, and which are exempt."""

    entries: Entries[Any]
    field: str
    armed_when: bool
    read_only: tuple[str, ...]
    flag: str | None
    switch: Switch

    @property
    def armed(self) -> bool:
        """Whether the stored state arms the guard. An unreadable entry can arm, never disarm."""
        return getattr(self.entries.latest(), self.field) is self.armed_when or any(
            isinstance(data, dict) and data.get(self.field) is self.armed_when
            for data in self.entries.passed_over()
        )


class Api:
    """Collects what one extension registers. `setup` runs anew for every session."""

    def __init__(self, name: str, host: Host, settings: object = None) -> None:
        self.name = name
        self.on = Hooks()
        """One `Hook` for each event. The reference lists them."""
        self.commands: dict[str, Command] = {}
        self.tools: dict[str, Tool] = {}
        self.flags: dict[str, str] = {}
        self.flag_settings: dict[str, tuple[str, str]] = {}
        self.blocks: dict[str, str] = {}
        self.lines: dict[str, str] = {}
        self.nudges: list[str] = []
        self.tags: list[str] = []
        self.completed: list[str] = []
        self.channels: list[str] = []
        self.resources: dict[Resource, list[str]] = {}
        self.stores: dict[str, Entries[Any]] = {}
        self.guards: list[Guard] = []
        self.wrappers: list[EditorWrapper] = []
        self.keys: list[Hint] = []
        self.problems: list[str] = []
        self.ages: list[float] = []
        self.answers_shell = False
        self.on_demand = False
        self._host = host
        self._settings = settings

    def command(
        self, name: str, description: str, *, choices: Sequence[str] = (), optional: bool = False
    ) -> Callable[[CommandHandler], None]:
        """Register `/name`. The handler gets the rest of the line; `choices` complete it.

        An `optional` command is left out where an extension, a template or a skill has its name.
        """
        self._check_name("command", name, self.commands)

        def register(handler: CommandHandler) -> None:
            signatures.check(handler, "a command", arguments=str, host=Host)
            self.commands[name] = Command(description, tuple(choices), handler, optional)

        return register

    @overload
    def tool[FunctionT: Callable[..., object]](self, function: FunctionT, /) -> FunctionT: ...

    @overload
    def tool[FunctionT: Callable[..., object]](
        self, /, *, read_only: bool = False, setting: str | None = None
    ) -> Callable[[FunctionT], FunctionT]: ...

    def tool[FunctionT: Callable[..., object]](
        self,
        function: FunctionT | None = None,
        /,
        *,
        read_only: bool = False,
        setting: str | None = None,
    ) -> Any:
        """Give the model a tool, with the function's name, docstring and annotated parameters.

        A `Host` parameter is supplied. `read_only` promises guards that the tool changes nothing.
        With a `setting`, only the sessions that begin while that is not false get the tool.
        """

        def register(function: FunctionT) -> FunctionT:
            tool = Tool(function, read_only=read_only, setting=setting)
            self._check_name("tool", tool.name, self.tools)
            self.tools[tool.name] = tool
            return function

        return register if function is None else register(function)

    def decide(self, *hooks: Hook[Any, Any]) -> None:
        """Run the handlers of these events as decisions, not as tasks.

        They then have 3 seconds and may run again after a crash. In return, their effects apply
        whole or not at all, and before anything that the user types next.
        """
        for hook in hooks:
            hook.decision = True

    def flag(self, name: str, description: str, *, setting: tuple[str, str] | None = None) -> None:
        """Register the switch `--name`, which then shows in `Session.flags`.

        With `setting`, a name and a value, that setting gives the switch to every new session.
        """
        self._check_name("flag", name, self.flags)
        self.flags[name] = description
        self.flag_settings |= {name: setting} if setting else {}

    def block(self, tag: str, title: str) -> None:
        """On screen, set off what the model puts between `<tag>` and `</tag>`, however loosely."""
        self._check_name("block", tag, self.blocks)
        self.blocks[tag] = title

    def entries[EntryT: Entry](self, kind: str, model: type[EntryT]) -> Entries[EntryT]:
        """Open the session entries of type `kind`."""
        self._check_name("entry", kind, self.stores)
        store = self.stores[kind] = Entries(kind, model, self._host)
        return store

    def line(self, kind: str, text: str) -> None:
        """Show every entry of type `kind` in the transcript, as one dim line of `text`."""
        self._check_name("line", kind, self.lines)
        self.lines[kind] = text

    def nudge(self, kind: str) -> None:
        """Declare a kind for `Host.nudge` or `Host.tell`, of which users see only the label."""
        self.nudges.append(kind)

    def complete(self, *beginnings: str) -> Hook[Completing, Completions | None]:
        """Return the hook for Tab in a draft that has one of these beginnings."""
        self.completed += beginnings
        return self.on.completing

    def subscribe(self, *channels: str) -> Hook[Broadcast]:
        """Return the hook for what extensions publish. It hears all of this one's channels."""
        self.channels += channels
        return self.on.broadcast

    def time_commands(self, *seconds: float) -> Hook[JobAged]:
        """Return the hook for a command of the model's that has run for one of these times.

        A command that ends sooner costs the extension nothing.
        """
        self.ages += seconds
        return self.on.job_aged

    def answer_shell_commands(self) -> None:
        """Say that this extension decides whether the model reacts to the user's commands.

        The end of such a command in the background then counts as `ShellJob.acknowledged`.
        """
        self.answers_shell = True

    def provide(self, kind: Resource, *paths: str | PurePath) -> None:
        """Give the host files or folders to load. Paths are relative to the extension's folder."""
        if kind not in get_args(Resource):
            raise ValueError(f"{self.name}: {kind!r} is none of {', '.join(get_args(Resource))}")
        self.resources.setdefault(kind, []).extend(PurePath(path).as_posix() for path in paths)

    def reserve_tag(self, opening: str) -> None:
        """Escape `<opening` in all that the model reads but notes, so that none can be forged."""
        if not re.fullmatch(r"\w+([ -]\w+)*", opening, re.ASCII):
            raise ValueError(f"{self.name}: {opening!r} cannot be the opening of a tag")
        self.tags.append(opening)

    def settings[SettingsT: Settings](self, model: type[SettingsT]) -> SettingsT:
        """Return the settings stored under this extension's name."""
        configured = Configured(model, self._settings)
        self.problems += configured.problems
        return configured.value

    def guard(
        self,
        entries: Entries[Any],
        field: str,
        *,
        armed_when: bool,
        read_only: Sequence[str],
        flag: str | None = None,
        switch: Switch | None = None,
    ) -> Guard:
        """Have the host block all but the `read_only` built-in tools whenever this extension
        cannot answer and `field` is `armed_when`, or `flag` was given.

        With a `flag`, agents that are started while it is armed come under it too.
        """
        if field not in type(entries.default).model_fields:
            raise ValueError(f"{self.name}: {entries.kind} entries have no field {field!r}")
        self.guards.append(
            Guard(entries, field, armed_when, tuple(read_only), flag, switch or Switch())
        )
        return self.guards[-1]

    def wrap_editor(self, wrapper: EditorWrapper) -> None:
        """Add a layer around the editor. Earlier wrappers are offered a key first."""
        for method in wrapper.badge, wrapper.bindings, wrapper.rows:
            signatures.check(method, "a method of an EditorWrapper", plain=True, yields=True)
        self.wrappers.append(wrapper)

    def describe_keys(self, *hints: Hint) -> None:
        """List these keys in `/keys`. The extension's first start names the first of them."""
        self.keys += hints

    def start_on_demand(self) -> None:
        """Outside the terminal, start only for this extension's flags, entries and commands."""
        self.on_demand = True

    def _check_name(self, what: str, name: str, taken: dict[str, Any]) -> None:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"{self.name}: {name!r} cannot be the name of a {what}")
        if name in taken:
            raise ValueError(f"{self.name}: the {what} {name!r} is registered twice")


Setup = Callable[[Api], None]
