"""One extension's code runs a piece at a time, in order, and a task can be cancelled."""

import asyncio
import sys
import threading
from contextlib import closing
from queue import SimpleQueue

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pi_extkit import Cancelled
from pi_extkit.runtime import invocations
from pi_extkit.runtime.invocations import Invocation
from pi_extkit.runtime.scheduler import Scheduler


@pytest.fixture
def scheduler():
    with closing(Scheduler(lambda where, error: None)) as scheduler:
        yield scheduler


def submit(scheduler, handler, *, task=True, kind="event"):
    """Return the invocation, and a function that waits for its result or exception."""
    invocation, outcome = Invocation(kind, task=task), SimpleQueue()

    def work():
        try:
            outcome.put(scheduler.invoke(handler))
        except BaseException as error:
            outcome.put(error)

    scheduler.submit(invocation, work)
    return invocation, lambda: outcome.get(timeout=10)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["plain", "dialog", "async"]), st.booleans())))
def test_jobs_begin_in_order_and_never_run_at_the_same_time(script):
    began, inside, overlaps = [], [], []

    def step():
        inside.append(1)
        threading.Event().wait(0.0002)  # Any other thread that could run now does.
        overlaps.extend(inside[1:])
        inside.pop()

    def handler(number, how):
        def plain():
            began.append(number)
            step()
            if how == "dialog":
                with invocations.shielded(), scheduler.away():
                    threading.Event().wait(0.0005)
                step()

        async def awaiting():
            plain()
            await asyncio.sleep(0)
            step()

        return awaiting if how == "async" else plain

    with closing(Scheduler(lambda *_: None)) as scheduler:
        results = [
            submit(scheduler, handler(n, how), task=task)[1] for n, (how, task) in enumerate(script)
        ]
        assert [result() for result in results] == [None] * len(script)
    assert (began, overlaps) == (list(range(len(script))), [])


@pytest.mark.parametrize(
    ("task", "kind", "order"),
    [(True, "event", "ba"), (False, "event", "ab"), (True, "start", "ab")],
)
def test_only_a_task_is_overtaken_while_it_awaits_and_never_the_start(scheduler, task, kind, order):
    ended = []

    async def first():
        await asyncio.sleep(0.05)
        ended.append("a")

    _, result = submit(scheduler, first, task=task, kind=kind)
    submit(scheduler, lambda: ended.append("b"))[1]()
    result()
    assert "".join(ended) == order


def test_handlers_share_one_thread(scheduler):
    assert len({submit(scheduler, threading.current_thread)[1]() for _ in range(3)}) == 1


def test_a_cancelled_function_frees_the_lane_at_once_and_stops_at_its_next_step(scheduler):
    began, blocked, went_on = threading.Event(), threading.Lock(), []
    blocked.acquire()

    def stuck():
        began.set()
        blocked.acquire()
        went_on.append(True)

    invocation, result = submit(scheduler, stuck)
    waiting, _ = submit(scheduler, lambda: went_on.append(True))
    began.wait()
    assert scheduler.withdraw(waiting)
    assert not scheduler.withdraw(invocation)
    scheduler.cancel(invocation)
    assert submit(scheduler, lambda: "next")[1]() == "next"
    blocked.release()
    assert isinstance(result(), Cancelled)
    assert went_on == []


def test_a_cancellation_waits_for_a_call_to_the_host(scheduler):
    inside, leave, steps = threading.Event(), threading.Event(), []

    def calls_the_host():
        with invocations.shielded():
            inside.set()
            leave.wait()
            steps.append("host call ended")
        steps.append("went on")

    invocation, result = submit(scheduler, calls_the_host)
    inside.wait()
    scheduler.cancel(invocation)
    leave.set()
    assert isinstance(result(), Cancelled)
    assert steps == ["host call ended"]


def test_a_cancelled_coroutine_cleans_up(scheduler):
    began, steps = threading.Event(), []

    async def sleeper():
        try:
            began.set()
            await asyncio.sleep(600)
        finally:
            steps.append("cleaned up")

    invocation, result = submit(scheduler, sleeper)
    began.wait()
    scheduler.cancel(invocation)
    assert isinstance(result(), Cancelled)
    assert steps == ["cleaned up"]


def test_a_coroutine_that_exits_does_not_take_the_loop_with_it(scheduler):
    async def exits():
        sys.exit()

    assert isinstance(submit(scheduler, exits)[1](), SystemExit)
    assert submit(scheduler, lambda: asyncio.sleep(0, "alive"))[1]() == "alive"
