"""Dispatch: one extension, set up for one session, as any host drives it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pi_extkit.api import signatures
from pi_extkit.api.editor import Badge, Binding, Editor, EditorWrapper, Row
from pi_extkit.api.extension import Api, Setup
from pi_extkit.api.hooks import Hook
from pi_extkit.api.tools import ToolResult
from pi_extkit.host import Host
from pi_extkit.host.base import Answer, Value
from pi_extkit.host.session import BranchChange, SessionStart
from pi_extkit.host.tools import Block, ToolCall
from pi_extkit.runtime import invocations
from pi_extkit.runtime.scheduler import Scheduler

Report = Callable[[str, Exception], None]


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


class Running:
    """Runs handlers. One that fails is reported to `on_error`, and the others still run.

    The caller holds the scheduler's turn.
    """

    def __init__(
        self,
        name: str,
        setup: Setup,
        host: Host,
        settings: object,
        scheduler: Scheduler,
        on_error: Report,
    ) -> None:
        self.api = Api(name, host, settings)
        self._host = host
        self._invoke = scheduler.invoke
        self._on_error = on_error
        signatures.check(setup, "an extension's setup", plain=True, api=Api)
        setup(self.api)
        self.hooks: dict[str, Hook[Any, Any]] = vars(self.api.on)
        self._names = {hook.event: name for name, hook in self.hooks.items()}

    def start(self, event: SessionStart) -> None:
        """Report what is wrong with the settings and entries, then begin the session.

        Raises if a guard fails to begin: it would not know that it is armed.
        """
        problems = [*self.api.problems, *(store.problem() for store in self.api.stores.values())]
        if any(problems) and event.reason != "restart":
            self._host.notify(f"{self.api.name}: {'; '.join(filter(None, problems))}.", "warning")
        self.emit(event)

    def emit(self, event: Value) -> Answer | None:
        """Run the handlers up to the first answer. A tool call that one fails on is blocked."""
        name = self._names[type(event)]
        hook = self.hooks[name]
        for wanted, handler in hook.handlers:
            answer: Answer | None
            try:
                with invocations.all_or_nothing():
                    answer = self._invoke(handler, event, self._host) if wanted() else None
                    if answer is not None and not isinstance(answer, hook.answers):
                        raise TypeError(f"{type(answer).__name__} is not an answer to {name}")
            except Exception as error:
                if self.api.guards and isinstance(event, SessionStart | BranchChange):
                    raise
                self._on_error(name, error)
                blocked = Block(f"{self.api.name} failed while checking this call.")
                guarding = isinstance(event, ToolCall) and handler not in hook.advisers
                answer = blocked if guarding else None
            if answer is not None:
                return answer
        return None

    def press(self, trigger: str, editor: Editor) -> bool:
        """Offer a key to each binding until one uses it. A failing one changes no text."""
        for binding in self.bindings():
            before = editor.replacement, editor.history.copy(), editor.draft_labels
            try:
                with invocations.all_or_nothing():
                    applies = binding.applies(trigger, editor, self._host)
                    if applies and self._invoke(binding.handler, editor, self._host):
                        return True
            except Exception as error:
                editor.replacement, editor.history, editor.draft_labels = before
                self._on_error(f"key {trigger}", error)
        return False

    def command(self, name: str, arguments: str) -> None:
        try:
            self._invoke(self.api.commands[name].handler, arguments.strip(), self._host)
        except Exception as error:
            self._on_error(f"/{name}", error)

    def tool(self, name: str, arguments: Mapping[str, object], log: Report) -> ToolResult:
        """Run a tool. Its failure is the model's to deal with, so it is only logged."""
        try:
            call = self.api.tools[name].bind(arguments, self._host)
            return call if isinstance(call, ToolResult) else ToolResult.of(self._invoke(call))
        except Exception as error:
            log(f"tool {name}", error)
            return ToolResult.of(describe(error), is_error=True)

    def listening(self) -> list[str]:
        """Return the events that a handler wants now. In doubt, it wants them."""
        names = []
        for name, hook in self.hooks.items():
            if not hook.handlers:
                continue
            try:
                wants = any(wanted() for wanted, _ in hook.handlers)
            except Exception as error:
                self._on_error(name, error)
                wants = True
            if wants:
                names.append(name)
        return names

    def bindings(self) -> list[Binding]:
        return self._collect("bindings", lambda wrapper: wrapper.bindings())

    def rows(self) -> list[Row]:
        return self._collect("rows", lambda wrapper: wrapper.rows())

    def badges(self) -> list[Badge]:
        return self._collect("badge", lambda wrapper: filter(None, [wrapper.badge()]))

    def _collect[T](self, what: str, ask: Callable[[EditorWrapper], Iterable[T]]) -> list[T]:
        found: list[T] = []
        for wrapper in self.api.wrappers:
            try:
                found += list(ask(wrapper))
            except Exception as error:
                self._on_error(what, error)
        return found
