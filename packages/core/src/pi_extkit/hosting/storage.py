"""`host.storage`, over a backend and a private store."""

import copy
from collections.abc import Iterable, Sequence
from functools import partial

from pydantic import BaseModel

from pi_extkit import jobs
from pi_extkit.backend import storage as ops
from pi_extkit.codec import plain
from pi_extkit.host import Unsent
from pi_extkit.hosting.base import Hosting


class HostedStorage(Hosting):
    def read_entries(self, kind: str) -> Sequence[object]:
        return self.entries.get(kind, ())

    def append_entry(self, kind: str, data: BaseModel) -> None:
        effect = ops.AppendEntry(kind=kind, data=plain(data))
        with jobs.shielded(), self._storing:
            # The view that goes out with the effect may depend on the entry.
            self.entries.setdefault(kind, []).append(effect.data)
            jobs.undo_with(self.entries[kind].pop)
            self._apply(effect)

    def remember(
        self, state: BaseModel, *, unsent: Iterable[Unsent] = (), labels: Iterable[str] = ()
    ) -> None:
        effect = ops.Remember(state=plain(state), unsent=tuple(unsent), labels=tuple(labels))
        with jobs.shielded(), self._storing:
            self._apply(effect)
            jobs.undo_with(partial(setattr, self, "_memory", self._memory))
            self._memory = effect.state

    def remember_item(
        self,
        field: str,
        item: BaseModel,
        *,
        unsent: Iterable[Unsent] = (),
        labels: Iterable[str] = (),
    ) -> None:
        effect = ops.Remember(
            state=plain(item), field=field, unsent=tuple(unsent), labels=tuple(labels)
        )
        with jobs.shielded(), self._storing:
            if not isinstance((self._memory or {}).get(field), list):
                raise LookupError(f"no state with a list {field!r} has been remembered")
            self._apply(effect)
            self._memory[field].append(effect.state)
            jobs.undo_with(self._memory[field].pop)

    def recall[ModelT: BaseModel](self, model: type[ModelT]) -> ModelT | None:
        return None if self._memory is None else model.model_validate(copy.deepcopy(self._memory))

    def save_private(self, state: BaseModel | None) -> bool:
        with jobs.shielded(), self._storing:
            self._check()
            return self._private.save(state) and self._private.lasting

    def save_private_item(self, item: BaseModel) -> bool:
        with jobs.shielded(), self._storing:
            self._check()
            return self._private.append(item) and self._private.lasting

    def load_private[ModelT: BaseModel](self, model: type[ModelT]) -> list[ModelT]:
        with jobs.shielded(), self._storing:
            self._check()
            return self._private.load(model)
