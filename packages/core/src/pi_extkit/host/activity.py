"""When the agent works, and when it rests."""

from typing import Literal, Protocol

from pi_extkit.host.base import Calls, Effect, Query, Value


class AgentStart(Value):
    """The agent starts working on everything that is in its context."""


class Boundary(Value):
    """The working agent is about to ask the model again. What is sent now joins that request."""

    final: bool = False
    """The model has finished its reply, and the run goes on only for another's message."""


class Idle(Value):
    """The agent has nothing left to do. One follows every time that `Host.busy` was true.

    `interrupted` is the result of `Host.interrupt`, `aborted` of any other stop, and `left`
    of the host quitting or changing session.
    """

    outcome: Literal["completed", "interrupted", "aborted", "error", "left"]
    error: str = ""
    worked: bool = True
    """False if what has ended was no run or compaction, but a command or a background job."""


class IsBusy(Query[bool]):
    op: Literal["busy"] = "busy"


class ExpectIdle(Effect):
    op: Literal["expect_idle"] = "expect_idle"


class Interrupt(Effect):
    op: Literal["interrupt"] = "interrupt"
    marker: str


class ActivityCalls(Calls, Protocol):
    @property
    def busy(self) -> bool:
        """Whether the agent is at work. If so, an `Idle` event will follow."""
        if busy := self._query(IsBusy()):
            self._apply(ExpectIdle())
        return busy

    def interrupt(self, marker: str) -> None:
        """Stop the agent without a sign of failure. Results that were cut end with `marker`."""
        self._apply(Interrupt(marker=marker))
