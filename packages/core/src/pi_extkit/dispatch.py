"""Dispatch: one extension, set up for one session, as any host drives it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pi_extkit import events
from pi_extkit.editor import Badge, Binding, Editor, Row
from pi_extkit.extension import Api, Hook, Setup
from pi_extkit.host import Host


class Running:
    """Runs handlers. One that fails is reported to `on_error`, and the others still run."""

    def __init__(
        self,
        name: str,
        setup: Setup,
        host: Host,
        settings: object,
        on_error: Callable[[str, Exception], None],
    ) -> None:
        self.api = Api(name, host, settings)
        self._host = host
        self._on_error = on_error
        setup(self.api)
        self.hooks: dict[str, Hook[Any, Any]] = vars(self.api.on)
        self._names = {hook.event: name for name, hook in self.hooks.items()}

    def start(self, event: events.SessionStart) -> None:
        """Report what is wrong with the settings and entries, then begin the session.

        Raises if a guard fails to begin: it would not know that it is armed.
        """
        problems = [*self.api.problems, *(store.problem() for store in self.api.stores.values())]
        if any(problems) and event.reason != "restart":
            self._host.notify(f"{self.api.name}: {'; '.join(filter(None, problems))}.", "warning")
        self.emit(event)

    def emit(self, event: events.Value) -> events.Value | None:
        """Run the handlers up to the first answer. A tool call that one fails on is blocked."""
        name = self._names[type(event)]
        hook = self.hooks[name]
        for wanted, handler in hook.handlers:
            try:
                answer: events.Value | None = handler(event, self._host) if wanted() else None
                if answer is not None and not isinstance(answer, hook.answers):
                    raise TypeError(f"{type(answer).__name__} is not an answer to {name}")
            except Exception as error:
                if self.api.guards and isinstance(event, events.SessionStart | events.BranchChange):
                    raise
                self._on_error(name, error)
                blocked = events.Block(f"{self.api.name} failed while checking this call.")
                answer = blocked if isinstance(event, events.ToolCall) else None
            if answer is not None:
                return answer
        return None

    def press(self, trigger: str, editor: Editor) -> bool:
        """Offer a key to each binding until one uses it. A failing one changes no text."""
        for binding in self.bindings():
            before = editor.replacement, editor.history.copy()
            try:
                if binding.applies(trigger, editor, self._host) and binding.handler(
                    editor, self._host
                ):
                    return True
            except Exception as error:
                editor.replacement, editor.history = before
                self._on_error(f"key {trigger}", error)
        return False

    def command(self, name: str, arguments: str) -> None:
        with self._reported(f"/{name}"):
            self.api.commands[name].handler(arguments.strip(), self._host)

    def listening(self) -> list[str]:
        """Return the events that a handler wants now. In doubt, it wants them."""
        names = []
        for name, hook in self.hooks.items():
            wants = True
            with self._reported(name):
                wants = any(wanted() for wanted, _ in hook.handlers)
            if wants:
                names.append(name)
        return names

    def bindings(self) -> list[Binding]:
        return [binding for found in self._ask("bindings") for binding in found]

    def rows(self) -> list[Row]:
        return [row for found in self._ask("rows") for row in found]

    def badges(self) -> list[Badge]:
        badges = []
        for wrapper in self.api.wrappers:
            with self._reported("badge"):
                badges.append(wrapper.badge())
        return [badge for badge in badges if badge]

    def _ask(self, method: str) -> list[list[Any]]:
        answers = []
        for wrapper in self.api.wrappers:
            with self._reported(method):
                answers.append(list(getattr(wrapper, method)()))
        return answers

    @contextmanager
    def _reported(self, where: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._on_error(where, error)
