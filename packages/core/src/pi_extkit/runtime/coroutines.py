"""One extension's event loop. It holds the turn to run, except while it has nothing to do."""

import asyncio
import selectors
import threading
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from queue import SimpleQueue
from typing import Any, Protocol

from pi_extkit.runtime.invocations import Cancelled, Invocation


class Scheduler(Protocol):
    """What the loop needs of the scheduler that has made it."""

    def away(self, *, overtakable: bool = True) -> AbstractContextManager[None]: ...

    def let_pass(self, invocation: Invocation) -> None: ...

    def stay(self, invocation: Invocation, work: Callable[[], None]) -> None: ...


class Loop:
    def __init__(self, scheduler: Scheduler, on_error: Callable[[str, Exception], None]) -> None:
        class Selector(selectors.DefaultSelector):
            def select(self, timeout: float | None = None) -> Any:
                with scheduler.away(overtakable=False):
                    return super().select(timeout)

        def report(_: object, context: dict[str, Any]) -> None:
            if isinstance(error := context.get("exception"), Exception):
                on_error("a background task", error)

        self._scheduler = scheduler
        self._closed = asyncio.Event()
        self._loop = asyncio.SelectorEventLoop(Selector())
        self._loop.set_exception_handler(report)
        self._running: set[asyncio.Task[None]] = set()
        invocation = Invocation("loop", task=True)
        threading.Thread(target=scheduler.stay, args=(invocation, self._serve), daemon=True).start()

    def wait_for(self, awaitable: Awaitable[Any], invocation: Invocation) -> Any:
        """Run `awaitable` on the loop, as part of `invocation`, and return its result."""
        outcomes: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()
        stopped, started = threading.Event(), threading.Event()
        task: asyncio.Task[None] | None = None

        async def run() -> None:
            try:
                started.set()
                if stopped.is_set():
                    getattr(awaitable, "close", lambda: None)()
                    return
                invocation.report("began")
                if invocation.task:
                    self._scheduler.let_pass(invocation)
                outcomes.put((await awaitable, None))
            except asyncio.CancelledError:
                outcomes.put((None, Cancelled()))
            except BaseException as error:
                outcomes.put((None, error))

        def begin() -> None:
            nonlocal task
            self._running.add(task := self._loop.create_task(run()))
            task.add_done_callback(self._running.discard)

        def stop() -> None:
            stopped.set()
            if not started.is_set():
                outcomes.put((None, Cancelled()))
            elif invocation.task and task:
                self._loop.call_soon_threadsafe(task.cancel)

        invocation.report("queued")  # Another coroutine may be keeping the loop to itself.
        invocation.attach(stop)
        with self._scheduler.away(overtakable=False):
            self._loop.call_soon_threadsafe(begin)
            result, error = outcomes.get()
        invocation.attach(None)
        if error:
            raise error
        return result

    def close(self) -> None:
        """Cancel what still runs, and end the thread."""
        self._loop.call_soon_threadsafe(self._closed.set)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closed.wait())
