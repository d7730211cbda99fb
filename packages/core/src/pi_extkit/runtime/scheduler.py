"""Runs one extension's code a piece at a time, so that its state needs no locks.

Invocations begin in the order of their arrival. One holds the turn until it ends, shows a dialog
or awaits. Each extension has its own scheduler, so a slow one holds up nobody else.
"""

import inspect
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any

from pi_extkit.runtime import invocations
from pi_extkit.runtime.invocations import Invocation
lazy from pi_extkit.runtime.coroutines import Loop  # asyncio costs 20 ms, and few need it.

_Turn = tuple[Invocation, Callable[[], object]]


class Scheduler:
    def __init__(
        self,
        on_error: Callable[[str, Exception], None],
        before_pause: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_error = on_error
        self._before_pause = before_pause
        self._mutex = threading.RLock()
        self._holder: Invocation | None = None
        self._new: deque[_Turn] = deque()
        self._returning: deque[_Turn] = deque()
        self._gate: Invocation | None = None
        """The invocation that no new one may overtake, even while it is away."""
        self._local = threading.local()
        self._inbox: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._at_home: Invocation | None = None
        self._loop: Loop | None = None

    @property
    def held(self) -> bool:
        """Whether this thread holds the turn."""
        return self._holder is not None and self._holder is getattr(self._local, "invocation", None)

    def submit(self, invocation: Invocation, work: Callable[[], object]) -> None:
        """Have another thread perform the invocation in its turn."""
        self._join(self._new, invocation, lambda: self._dispatch(invocation, work))

    def run[T](self, invocation: Invocation, work: Callable[[], T]) -> T:
        """Wait for the invocation's turn, and perform it on this thread."""
        self._wait(self._new, invocation)
        return self._perform(invocation, work)

    def withdraw(self, invocation: Invocation) -> bool:
        """Cancel an invocation that has not begun. Return whether it was such a one."""
        with self._mutex:
            turn = next((turn for turn in self._new if turn[0] is invocation), None)
            if turn:
                self._new.remove(turn)
            return turn is not None

    def cancel(self, invocation: Invocation) -> None:
        # A thread in a long system call hears of it late, and must not keep the turn until then.
        if invocation.cancel():
            self._leave(invocation, open_gate=True)

    def invoke(self, handler: Callable[..., Any], *arguments: object) -> Any:
        """Call an extension's function, plain or `async`. The caller holds the turn."""
        invocation = invocations.current()
        assert invocation
        try:
            invocation.expose(threading.get_ident())
            result = handler(*arguments)
        finally:
            invocation.expose(None)
        if not inspect.isawaitable(result):
            return result
        if self._loop is None:
            self._loop = Loop(self, self._on_error)
        return self._loop.wait_for(result, invocation)

    @contextmanager
    def away(self, *, overtakable: bool = True) -> Iterator[None]:
        """Let the extension's other code run while this thread waits."""
        if overtakable and (invocation := invocations.current()):
            self.let_pass(invocation)
        if not self.held:
            yield
            return
        own: Invocation = self._local.invocation
        self._before_pause()
        self._leave(own, open_gate=False)
        try:
            yield
        finally:
            self._wait(self._returning, own)

    def let_pass(self, invocation: Invocation) -> None:
        """Let others begin while this one is away. None may come before the session's start."""
        with self._mutex:
            if self._gate is invocation and invocation.kind != "start":
                self._gate = None
                self._advance()

    def stay(self, invocation: Invocation, work: Callable[[], None]) -> None:
        """Perform an invocation that lasts the session and is nearly always away."""
        self._wait(self._returning, invocation)
        self._perform(invocation, work)

    def close(self) -> None:
        self._inbox.put(None)
        if self._loop:
            self._loop.close()

    def _dispatch(self, invocation: Invocation, work: Callable[[], object]) -> None:
        """Use the same thread whenever it is free, because some libraries are tied to one."""
        perform = partial(self._perform, invocation, work)
        if self._at_home and not self._at_home.done:
            threading.Thread(target=perform, daemon=True).start()
            return
        if self._at_home is None:
            threading.Thread(target=self._stay_home, daemon=True).start()
        self._at_home = invocation
        self._inbox.put(perform)

    def _stay_home(self) -> None:
        while perform := self._inbox.get():
            perform()

    def _perform[T](self, invocation: Invocation, work: Callable[[], T]) -> T:
        outer, self._local.invocation = getattr(self._local, "invocation", None), invocation
        try:
            with invocations.performing(invocation):
                return work()
        finally:
            self._local.invocation = outer
            self._leave(invocation, open_gate=True)

    def _wait(self, queue: deque[_Turn], invocation: Invocation) -> None:
        ready = threading.Event()
        self._join(queue, invocation, ready.set)
        ready.wait()

    def _join(
        self, queue: deque[_Turn], invocation: Invocation, start: Callable[[], object]
    ) -> None:
        with self._mutex:
            queue.append((invocation, start))
            self._advance()
            if self._holder is not invocation:
                invocation.report("queued")

    def _leave(self, invocation: Invocation, *, open_gate: bool) -> None:
        with self._mutex:
            if open_gate and self._gate is invocation:
                self._gate = None
            if self._holder is invocation:
                self._holder = None
            self._advance()

    def _advance(self) -> None:
        queue = self._returning or (None if self._gate else self._new)
        if self._holder is None and queue:
            self._holder, start = queue.popleft()
            if queue is self._new:
                self._gate = self._holder
            self._holder.report("began")
            start()
