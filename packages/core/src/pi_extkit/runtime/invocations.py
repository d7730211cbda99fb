"""One call into an extension, and how it is cancelled.

A decision is short, and the host waits for it. A task may take as long as it likes, and so it can
be cancelled: a coroutine by asyncio, and a plain function by an exception raised in its thread, as
with Ctrl+C. That exception must never land in our own code, so calls to the host are shielded.
"""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Literal

Stage = Literal["queued", "began"]


class Cancelled(BaseException):
    """Raised in a task that the user has stopped, or whose session has ended."""


class Invocation:
    def __init__(
        self, kind: str, *, task: bool, report: Callable[[Stage], None] = lambda stage: None
    ) -> None:
        self.kind = kind
        self.task = task
        self.report = report
        self.done = False
        self.thread: int | None = None
        """The thread in which `Cancelled` may be raised now."""
        self.stop_coroutine: Callable[[], None] | None = None
        self.undo: list[Callable[[], object]] = []
        """How to take back the effects that the running handler of a decision has made."""
        self._owed = False
        self._lock = threading.Lock()

    def cancel(self) -> bool:
        """Stop the invocation. Return whether its thread has only cleaning up left to do."""
        with self._lock:
            thread, self.thread = self.thread, None
            if self.stop_coroutine:
                self.stop_coroutine()
            elif thread is None:
                self._owed = self.task
            else:
                raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                raise_in(ctypes.c_ulong(thread), ctypes.py_object(Cancelled))
        return thread is not None

    def expose(self, thread: int | None) -> None:
        """Say which thread runs the task's own code from now on."""
        with self._lock:
            owed = self._owed and thread is not None
            self._owed &= not owed
            self.thread = None if owed or not self.task else thread
        if owed:
            raise Cancelled

    def attach(self, stop_coroutine: Callable[[], None] | None) -> None:
        """Say how to stop the coroutine that the invocation now waits for."""
        with self._lock:
            self.stop_coroutine = stop_coroutine
            if self._owed and stop_coroutine:
                self._owed = False
                stop_coroutine()


_NO_SHIELD = nullcontext()
_current: ContextVar[Invocation | None] = ContextVar("invocation", default=None)


def current() -> Invocation | None:
    """Return the invocation that this code is part of. An extension's own thread has none."""
    invocation = _current.get()
    return None if invocation is None or invocation.done else invocation


@contextmanager
def performing(invocation: Invocation) -> Iterator[None]:
    token = _current.set(invocation)
    try:
        yield
    finally:
        invocation.done = True
        _current.reset(token)


def undo_with(undo: Callable[[], object]) -> None:
    """Call `undo` if the handler of the decision that is running raises."""
    if (invocation := current()) and not invocation.task:
        invocation.undo.append(undo)


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Take back the effects of the block if it raises, as far as the host does not have them."""
    invocation = current()
    assert invocation
    invocation.undo.clear()
    try:
        yield
    except Exception:
        while invocation.undo:
            invocation.undo.pop()()
        raise


def shielded() -> AbstractContextManager[None]:
    """Put off a cancellation of this thread until the block has ended."""
    invocation = _current.get()
    exposed = invocation and not invocation.done and invocation.thread == threading.get_ident()
    return _shield(invocation) if invocation and exposed else _NO_SHIELD


@contextmanager
def _shield(invocation: Invocation) -> Iterator[None]:
    invocation.expose(None)
    try:
        yield
    finally:
        invocation.expose(threading.get_ident())
