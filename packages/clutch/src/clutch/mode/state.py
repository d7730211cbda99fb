"""The four states, and what moves between them. No I/O.

The stored entry says whether the clutch is engaged. A request made while the agent works only
marks the other state as pending, so one step of the model never runs under two sets of rules.
"""

from typing import NamedTuple


class State(NamedTuple):
    engaged: bool
    pending: bool = False

    @property
    def target(self) -> bool:
        """Whether the clutch is engaged once nothing is pending."""
        return self.engaged != self.pending

    def request(self, engage: bool, *, busy: bool) -> State:
        return State(self.engaged, pending=engage != self.engaged) if busy else State(engage)

    def settled(self, *, planning: bool = False) -> State:
        """With `planning`, a message that was typed for plan mode has yet to be answered."""
        return State(False, pending=self.target) if planning else State(self.target)


ENGAGED = State(engaged=True)
DISENGAGING = State(engaged=True, pending=True)
DISENGAGED = State(engaged=False)
ENGAGING = State(engaged=False, pending=True)
