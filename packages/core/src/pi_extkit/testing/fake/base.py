"""The part of `FakeHost` that runs the extension, and keeps its state."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from pydantic import BaseModel

from pi_extkit.api.extension import Setup
from pi_extkit.codec import plain
from pi_extkit.host.base import Answer, Value
from pi_extkit.host.session import Session, SessionStart
from pi_extkit.host.storage import AppendEntry, Remember
from pi_extkit.runtime.dispatch import Running
from pi_extkit.runtime.hosting import BackedHost
from pi_extkit.runtime.invocations import Invocation
from pi_extkit.runtime.scheduler import Scheduler


def _raise(where: str, error: Exception) -> NoReturn:
    raise error


class _Store:
    """The private state of a `FakeHost`."""

    def __init__(self, host: FakeBase) -> None:
        self._host = host

    @property
    def lasting(self) -> bool:
        return self._host.saved

    def load[ModelT: BaseModel](self, model: type[ModelT]) -> list[ModelT]:
        return [] if self._host.private is None else [model.model_validate(self._host.private)]

    def save(self, state: BaseModel | None) -> bool:
        if state is not None and self._host.disk_full:
            return False
        self._host.private = plain(state) if self.lasting else None
        return True

    def append(self, item: BaseModel) -> bool:
        last = next(reversed((self._host.private or {}).values()), None)
        if self._host.disk_full or not isinstance(last, list):
            return False
        last.append(plain(item))
        return True


class FakeBase(BackedHost):
    """Its own backend: the method `_do_<op>` deals with each effect, query and dialog."""

    busy = False
    saved = True

    def __init__(
        self,
        setup: Setup,
        *,
        settings: object = None,
        entries: Mapping[str, Sequence[object]] | None = None,
        session: Session | None = None,
    ) -> None:
        stored = {kind: list(data) for kind, data in (entries or {}).items()}
        session = session or Session(cwd=Path.cwd())
        super().__init__(self, _Store(self), Scheduler(_raise), session, stored)
        self._afterwards: list[Callable[[], object]] = []
        """What the host does once the handler has returned."""
        self._setup, self._settings = setup, settings
        self._prepare()
        self._start(SessionStart(reason="startup"))

    def _prepare(self) -> None:
        """Each part sets up its own attributes."""
        self.disk_full = False
        self.private: Any = None
        self._held_labels: set[str] = set()

    def emit(self, event: Value) -> Answer | None:
        return self._run("event", lambda: self.running.emit(event))

    def restart(self) -> None:
        """Replace the extension's process, as after a crash."""
        self._start(SessionStart(reason="restart"))

    def _run[T](self, kind: str, work: Callable[[], T]) -> T:
        result = self._scheduler.run(Invocation(kind, task=False), work)
        while self._afterwards:
            self._afterwards.pop(0)()
        return result

    def _emit_afterwards(self, event: Value) -> None:
        self._afterwards.append(partial(self.emit, event))

    def _start(self, event: SessionStart) -> None:
        self._scheduler.close()
        self._scheduler = Scheduler(_raise)
        self.running = Running(
            "extension", self._setup, self, self._settings, self._scheduler, _raise
        )
        self._run("event", lambda: self.running.start(event))
        self._session = self.session.model_copy(update={"flags": frozenset()})

    def ask(self, request: Value, /) -> Any:
        return getattr(self, f"_do_{dict(request)['op']}")(request)

    apply = query = ask

    def _do_entry(self, _: AppendEntry) -> None:
        """`entries` is all the session that there is."""

    def _do_remember(self, effect: Remember) -> None:
        self._held_labels = {*effect.labels, *(self._held_labels if effect.field else ())}
