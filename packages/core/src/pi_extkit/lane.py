"""Runs one extension's code a piece at a time, so that its state needs no locks.

Jobs begin in the order of their arrival. One holds the lane until it ends, shows a dialog or
awaits. Each extension has its own lane, so a slow one holds up nobody else.
"""

import inspect
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from pi_extkit import jobs
from pi_extkit.jobs import Job

if TYPE_CHECKING:
    from pi_extkit.coroutines import Loop

_Turn = tuple[Job, Callable[[], object]]


class Lane:
    def __init__(
        self,
        on_error: Callable[[str, Exception], None],
        before_pause: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_error = on_error
        self._before_pause = before_pause
        self._mutex = threading.RLock()
        self._holder: Job | None = None
        self._new: deque[_Turn] = deque()
        self._returning: deque[_Turn] = deque()
        self._gate: Job | None = None
        """The job that no new one may overtake, even while it is away."""
        self._local = threading.local()
        self._inbox: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._at_home: Job | None = None
        self._loop: Loop | None = None

    @property
    def held(self) -> bool:
        """Whether this thread holds the lane."""
        return self._holder is not None and self._holder is getattr(self._local, "job", None)

    def submit(self, job: Job, work: Callable[[], object]) -> None:
        """Have another thread perform the job in its turn."""
        self._join(self._new, job, lambda: self._dispatch(job, work))

    def run[T](self, job: Job, work: Callable[[], T]) -> T:
        """Wait for the job's turn, and perform it on this thread."""
        self._wait(self._new, job)
        return self._perform(job, work)

    def withdraw(self, job: Job) -> bool:
        """Return whether the job had not begun. Then it never will."""
        with self._mutex:
            turn = next((turn for turn in self._new if turn[0] is job), None)
            if turn:
                self._new.remove(turn)
            return turn is not None

    def cancel(self, job: Job) -> None:
        # A thread in a long system call hears of it late, and must not keep the lane until then.
        if job.cancel():
            self._leave(job, open_gate=True)

    def invoke(self, handler: Callable[..., Any], *arguments: object) -> Any:
        """Call an extension's function, plain or `async`, from the job that holds the lane."""
        job = jobs.current()
        assert job
        try:
            job.expose(threading.get_ident())
            result = handler(*arguments)
        finally:
            job.expose(None)
        if not inspect.isawaitable(result):
            return result
        if self._loop is None:
            from pi_extkit.coroutines import Loop  # asyncio costs 20 ms, and few need it.

            self._loop = Loop(self, self._on_error)
        return self._loop.wait_for(result, job)

    @contextmanager
    def away(self, *, overtakable: bool = True) -> Iterator[None]:
        """Let the extension's other code run while this thread waits."""
        if overtakable and (job := jobs.current()):
            self.let_pass(job)
        if not self.held:
            yield
            return
        own: Job = self._local.job
        self._before_pause()
        self._leave(own, open_gate=False)
        try:
            yield
        finally:
            self._wait(self._returning, own)

    def let_pass(self, job: Job) -> None:
        """Let new jobs begin while `job` is away. None may come before the session's start."""
        with self._mutex:
            if self._gate is job and job.kind != "start":
                self._gate = None
                self._advance()

    def stay(self, job: Job, work: Callable[[], None]) -> None:
        """Perform a job that lasts the session and is nearly always away."""
        self._wait(self._returning, job)
        self._perform(job, work)

    def close(self) -> None:
        self._inbox.put(None)
        if self._loop:
            self._loop.close()

    def _dispatch(self, job: Job, work: Callable[[], object]) -> None:
        """One thread serves while it is free, for libraries that are tied to theirs."""
        perform = partial(self._perform, job, work)
        if self._at_home and not self._at_home.done:
            threading.Thread(target=perform, daemon=True).start()
            return
        if self._at_home is None:
            threading.Thread(target=self._stay_home, daemon=True).start()
        self._at_home = job
        self._inbox.put(perform)

    def _stay_home(self) -> None:
        while perform := self._inbox.get():
            perform()

    def _perform[T](self, job: Job, work: Callable[[], T]) -> T:
        outer, self._local.job = getattr(self._local, "job", None), job
        try:
            with jobs.performing(job):
                return work()
        finally:
            self._local.job = outer
            self._leave(job, open_gate=True)

    def _wait(self, queue: deque[_Turn], job: Job) -> None:
        ready = threading.Event()
        self._join(queue, job, ready.set)
        ready.wait()

    def _join(self, queue: deque[_Turn], job: Job, start: Callable[[], object]) -> None:
        with self._mutex:
            queue.append((job, start))
            self._advance()
            if self._holder is not job:
                job.report("queued")

    def _leave(self, job: Job, *, open_gate: bool) -> None:
        with self._mutex:
            if open_gate and self._gate is job:
                self._gate = None
            if self._holder is job:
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
