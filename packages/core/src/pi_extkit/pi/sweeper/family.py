"""The processes that descend from one command, and how they are stopped.

A process is known by its id and its start time, so one that reuses an id is never signalled.
"""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

GRACE = 2.0
"""The seconds between TERM and KILL."""
TICK = 0.01
"""Only a parent can wait for a process, so those that are being stopped are looked for so often."""


class Process(NamedTuple):
    parent: int
    session: int
    started: str


type Table = dict[int, Process]


def from_proc() -> Iterator[tuple[int, Process]]:
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].decode().split()
            if fields[0] != "Z" or fields[17] != "1":  # A zombie may still have other threads.
                yield int(name), Process(int(fields[1]), int(fields[3]), fields[19])


def from_ps() -> Iterator[tuple[int, Process]]:
    with os.popen("/bin/ps -A -o pid= -o ppid= -o stat= -o lstart=") as listing:
        for pid, parent, state, started in (line.split(None, 3) for line in listing):
            with suppress(OSError):
                if not state.startswith("Z"):
                    yield int(pid), Process(int(parent), os.getsid(int(pid)), started)


def processes() -> Table:
    """Return all that live."""
    return dict(from_proc() if os.path.exists("/proc/self/stat") else from_ps())


class Family:
    """A command that leads a session of its own, and all that it has started.

    Only descendants can be in that session or in one that a descendant has begun. So a child is
    found in any process group, and also after its parent has ended.
    """

    def __init__(self, leader: int, table: Table) -> None:
        self._leader: int | None = leader
        self._known: dict[int, str] = {}
        # A process in somebody else's session would bring all of that session into the family.
        if (one := table.get(leader)) and (one.session == leader or one.parent == os.getpid()):
            self._known[leader] = one.started
        self._deadline = 0.0

    def members(self, table: Table) -> list[int]:
        """Return those that live, parents first."""
        found = {p: at for p, at in self._known.items() if p in table and table[p].started == at}
        # Our own session is not the command's, even if the command has yet to leave it.
        own = os.getsid(0)
        orphaned = set() if self._leader in table else {self._leader}
        while True:
            sessions = ({table[pid].session for pid in found} | orphaned) - {own}
            new = {
                pid: one.started
                for pid, one in table.items()
                if pid not in found and (one.parent in found or one.session in sessions)
            }
            if not new:
                self._known = found
                return list(found)
            found |= new

    def leader_ended(self, table: Table) -> None:
        """Its id may be reused from now on, so only what it has left behind counts."""
        self.members(table)
        self._leader = None

    def stop(self, table: Table) -> None:
        if not self._deadline:
            self._deadline = time.monotonic() + GRACE
            _send(self.members(table), signal.SIGTERM, signal.SIGCONT)

    def has_stopped(self, table: Table) -> bool:
        """Kill what outlasts its time. A process that even this does not end is given up."""
        members, late = self.members(table), time.monotonic() - self._deadline
        if late > 0:
            _send(members, signal.SIGKILL)
        return not members or late > 1


def _send(members: list[int], *signals: int) -> None:
    for number in signals:
        for pid in members:
            with suppress(OSError):
                os.kill(pid, number)


def end(families: list[Family]) -> None:
    """Stop these, and wait until they have gone."""
    while families:
        table = processes()
        for family in families:
            family.stop(table)
        families = [family for family in families if not family.has_stopped(table)]
        time.sleep(TICK)
