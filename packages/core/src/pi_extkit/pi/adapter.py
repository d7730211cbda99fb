"""The backend for pi: one extension's effects, queries and dialogs, on their way to the bridge."""

import threading
from collections.abc import Callable
from typing import Any

from pi_extkit.host.activity import ExpectIdle, IsBusy
from pi_extkit.host.base import Change, Dialog, Effect, Query
from pi_extkit.pi import protocol
from pi_extkit.pi.wire import Wire
from pi_extkit.runtime import invocations
from pi_extkit.runtime.dispatch import Report
from pi_extkit.runtime.invocations import Invocation, Stage
from pi_extkit.runtime.scheduler import Scheduler


class OpenCall(Invocation):
    """A call of the bridge's that has no result yet."""

    def __init__(self, request: protocol.Request, wire: Wire) -> None:
        super().__init__(request.call.op, task=False, report=self._report)
        self.id = request.id
        self.request = request.call
        self.busy: bool | None = request.busy
        """Whether the agent was busy at the call. A task or a dialog can outlast that."""
        self.effects: list[Effect] = []
        self.waited = False
        self._wire = wire

    def _report(self, stage: Stage) -> None:
        if self.task or self.waited or stage == "queued":
            self.waited = True
            self._wire.write(protocol.Status(id=self.id, stage=stage, task=self.task))


class PiBackend:
    """A decision's effects wait for its result. All others go at once, with the changed view."""

    def __init__(
        self, name: str, wire: Wire, view: Callable[[], protocol.View | None], on_error: Report
    ) -> None:
        """`view` returns the view if it has changed."""
        self.scheduler = Scheduler(on_error, self.publish)
        self._name = name
        self._wire = wire
        self._view = view
        self._viewing = False
        self._stale = threading.Event()
        self._lock = threading.RLock()

    def apply(self, effect: Effect) -> None:
        call = _open_call()
        if isinstance(effect, ExpectIdle) and call and not call.task and call.busy:
            return  # The bridge owes the event already, as it said with the call that it is busy.
        with self._lock:
            if call and not call.task and not call.done:
                call.effects.append(effect)
                invocations.undo_with(call.effects.pop)
                return
        number = call.id if call else None
        effects = [effect, *(self._changed_view() if self.scheduler.held else ())]
        self._wire.write(protocol.Effects(extension=self._name, call=number, effects=effects))
        if not self.scheduler.held:
            self._publish_soon()

    def apply_now(self, effect: Effect) -> None:
        """Send an effect that belongs to no call."""
        self._wire.write(protocol.Effects(extension=self._name, call=None, effects=[effect]))

    def query(self, query: Query[Any] | Change[Any]) -> Any:
        call = _open_call()
        if isinstance(query, IsBusy) and call and not call.task and call.busy is not None:
            return call.busy
        return self._wire.ask(self._name, call.id if call else None, query)

    def ask(self, dialog: Dialog[Any]) -> Any:
        if call := _open_call():
            call.busy = None
            with self._lock:
                effects, call.effects = call.effects, []
                call.undo.clear()
            if effects:
                self._wire.write(
                    protocol.Effects(extension=self._name, call=call.id, effects=effects)
                )
        return self._wire.ask(self._name, call.id if call else None, dialog)

    def finish(self, call: OpenCall, outcome: protocol.Outcome, answer: object = None) -> None:
        view = self._changed_view() if self.scheduler.held else []
        with self._lock:
            call.done = True
            effects = [*call.effects, *view]
        self._wire.write(
            protocol.Result(id=call.id, outcome=outcome, answer=answer, effects=effects)
        )

    def publish(self) -> None:
        """Send the view if it has changed. The caller holds the turn."""
        if effects := self._changed_view():
            self._wire.write(protocol.Effects(extension=self._name, call=None, effects=effects))

    def _publish_soon(self) -> None:
        """Publish the view in a turn of its own, since it reads the extension's state."""
        if self._stale.is_set():
            return
        self._stale.set()

        def publish() -> None:
            self._stale.clear()
            self.publish()

        self.scheduler.submit(Invocation("view", task=True), publish)

    def _changed_view(self) -> list[Effect]:
        if self._viewing:  # A wrapper that fails is reported, and a report is an effect.
            return []
        self._viewing = True
        try:
            view = self._view()
        finally:
            self._viewing = False
        return [view] if view else []


def _open_call() -> OpenCall | None:
    invocation = invocations.current()
    return invocation if isinstance(invocation, OpenCall) else None
