"""The one implementation of `Host`, over a backend for pi or for tests."""

import copy
import threading
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any

from pydantic import BaseModel, TypeAdapter

from pi_extkit.codec import plain
from pi_extkit.host import Host
from pi_extkit.host.base import (
    Backend,
    Change,
    Dialog,
    Effect,
    PrivateStore,
    Query,
    Value,
    answer_type,
)
from pi_extkit.host.screen import Unsent
from pi_extkit.host.session import Session
from pi_extkit.host.storage import AppendEntry, Remember
from pi_extkit.runtime import invocations
from pi_extkit.runtime.scheduler import Scheduler


@cache
def _answers(operation: type[Value]) -> TypeAdapter[Any]:
    return TypeAdapter(answer_type(operation))


class BackedHost(Host):
    def __init__(
        self,
        backend: Backend,
        private: PrivateStore,
        scheduler: Scheduler,
        session: Session,
        entries: dict[str, list[object]],
        memory: Any = None,
    ) -> None:
        self._session = session
        self.entries = entries
        self.ended = False
        self._backend = backend
        self._private = private
        self._scheduler = scheduler
        self._memory = memory
        self._storing = threading.RLock()

    @property
    def session(self) -> Session:
        return self._session

    @property
    def saved(self) -> bool:
        return self._private.lasting

    def _check(self) -> None:
        if self.ended:
            raise RuntimeError("this host's session has ended")

    def _apply(self, effect: Effect) -> None:
        self._check()
        with invocations.shielded():
            self._backend.apply(effect)

    def _query[AnswerT](self, query: Query[AnswerT] | Change[AnswerT]) -> AnswerT:
        self._check()
        with invocations.shielded():
            answer: AnswerT = _answers(type(query)).validate_python(self._backend.query(query))
        return answer

    def _ask[AnswerT](self, dialog: Dialog[AnswerT]) -> AnswerT:
        self._check()
        with invocations.shielded(), self._scheduler.away():
            answer: AnswerT = _answers(type(dialog)).validate_python(self._backend.ask(dialog))
        return answer

    def _require(self, kind: str, what: str) -> None:
        invocation = invocations.current()
        if invocation is None or invocation.kind != kind:
            raise RuntimeError(f"{what} works only in a {kind}")

    def read_entries(self, kind: str) -> Sequence[object]:
        return self.entries.get(kind, ())

    def append_entry(self, kind: str, data: BaseModel) -> None:
        effect = AppendEntry(kind=kind, data=plain(data))
        with invocations.shielded(), self._storing:
            # The view that goes out with the effect may depend on the entry.
            self.entries.setdefault(kind, []).append(effect.data)
            invocations.undo_with(self.entries[kind].pop)
            self._apply(effect)

    def remember(
        self, state: BaseModel, *, unsent: Iterable[Unsent] = (), labels: Iterable[str] = ()
    ) -> None:
        effect = Remember(state=plain(state), unsent=tuple(unsent), labels=tuple(labels))
        with invocations.shielded(), self._storing:
            self._apply(effect)
            invocations.undo_with(partial(setattr, self, "_memory", self._memory))
            self._memory = effect.state

    def remember_item(
        self,
        field: str,
        item: BaseModel,
        *,
        unsent: Iterable[Unsent] = (),
        labels: Iterable[str] = (),
    ) -> None:
        effect = Remember(
            state=plain(item), field=field, unsent=tuple(unsent), labels=tuple(labels)
        )
        with invocations.shielded(), self._storing:
            if not isinstance((self._memory or {}).get(field), list):
                raise LookupError(f"no state with a list {field!r} has been remembered")
            self._apply(effect)
            self._memory[field].append(effect.state)
            invocations.undo_with(self._memory[field].pop)

    def recall[ModelT: BaseModel](self, model: type[ModelT]) -> ModelT | None:
        return None if self._memory is None else model.model_validate(copy.deepcopy(self._memory))

    def save_private(self, state: BaseModel | None) -> bool:
        with invocations.shielded(), self._storing:
            self._check()
            return self._private.save(state) and self._private.lasting

    def save_private_item(self, item: BaseModel) -> bool:
        with invocations.shielded(), self._storing:
            self._check()
            return self._private.append(item) and self._private.lasting

    def load_private[ModelT: BaseModel](self, model: type[ModelT]) -> list[ModelT]:
        with invocations.shielded(), self._storing:
            self._check()
            return self._private.load(model)
