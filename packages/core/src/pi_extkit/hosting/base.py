"""The way from a call to the backend."""

import threading
from typing import Any

from pi_extkit import jobs
from pi_extkit.backend import Backend, Dialog, Effect, PrivateStore, Query
from pi_extkit.host import Session
from pi_extkit.lane import Lane


class Hosting:
    def __init__(
        self,
        backend: Backend,
        private: PrivateStore,
        lane: Lane,
        session: Session,
        entries: dict[str, list[object]],
        memory: Any = None,
    ) -> None:
        self.session = session
        self.entries = entries
        self.ended = False
        self._backend = backend
        self._private = private
        self._lane = lane
        self._memory = memory
        self._storing = threading.RLock()

    def _check(self) -> None:
        if self.ended:
            raise RuntimeError("this host's session has ended")

    def _apply(self, effect: Effect) -> None:
        self._check()
        with jobs.shielded():
            self._backend.apply(effect)

    def _query(self, query: Query) -> Any:
        self._check()
        with jobs.shielded():
            return self._backend.query(query)

    def _ask(self, dialog: Dialog) -> Any:
        self._check()
        with jobs.shielded(), self._lane.away():
            return self._backend.ask(dialog)
