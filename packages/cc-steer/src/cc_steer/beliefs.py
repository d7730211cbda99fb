"""Keeps the model's picture of its jobs true across a compaction, a quit and a crash."""

from collections.abc import Sequence

from pydantic import BaseModel

from cc_steer import reports
from pi_extkit import Entries, Entry, Host, Pin, ShellJob

KIND = "cc-steer.jobs"


class Started(BaseModel):
    number: int
    command: str
    file: str
    """The name of its output file, which no other job has in any run of pi."""


class Believed(Entry):
    last: int = 0
    """The highest number that a job has had in this conversation."""
    running: tuple[Started, ...] = ()
    """The model's jobs of whose end it has not heard."""


class Beliefs:
    def __init__(self, entries: Entries[Believed]) -> None:
        self._entries = entries

    def next_number(self, jobs: Sequence[ShellJob]) -> int:
        return max([self._entries.latest().last, *(job.number for job in jobs)]) + 1

    def started(self, job: ShellJob, host: Host) -> None:
        new = Started(number=job.number, command=reports.brief(job, 200), file=job.output.name)
        running = [*self._entries.latest().running, *[new] * (job.by == "model")]
        self._store(running, host, last=job.number)

    def heard_end(self, jobs: Sequence[ShellJob], host: Host) -> None:
        for job in jobs:
            host.acknowledge_job(job)
        files = {job.output.name for job in jobs}
        self._store([one for one in self._entries.latest().running if one.file not in files], host)

    def check(self, _: object, host: Host) -> None:
        """Have the next message name the jobs that this pi does not have."""
        running = self._entries.latest().running
        files = {job.output.name for job in host.shell_jobs()} if running else set()
        if gone := [(one.number, one.command) for one in running if one.file not in files]:
            host.add_context(KIND, reports.gone(gone))
        self._store([one for one in running if one.file in files], host)

    def _store(self, running: Sequence[Started], host: Host, last: int = 0) -> None:
        before = self._entries.latest()
        now = Believed(last=max(last, before.last), running=tuple(running))
        if (now.last, now.running) != (before.last, before.running):
            self._entries.append(now)
        texts = {one.number: reports.still_runs(one.number, one.command) for one in running}
        host.set_pins([Pin(kind=KIND, text=t, quote=reports.mention(n)) for n, t in texts.items()])
