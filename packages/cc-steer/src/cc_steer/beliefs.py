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

    def any_running(self) -> bool:
        return bool(self._entries.latest().running)

    def next_number(self, jobs: Sequence[ShellJob]) -> int:
        return max([self._entries.latest().last, *(job.number for job in jobs)]) + 1

    def heard_end(self, ended: Sequence[ShellJob], host: Host) -> None:
        for job in ended:
            host.acknowledge_job(job)
        heard = {job.id for job in ended}
        self._store([job for job in host.shell_jobs() if job.id not in heard], host)

    def on_branch(self, _: object, host: Host) -> None:
        self.update(host.shell_jobs(), host)

    def update(self, jobs: Sequence[ShellJob], host: Host) -> None:
        """Store which jobs run, and have the next message name those that this pi does not have."""
        running = self._entries.latest().running
        files = {job.output.name for job in jobs}
        if gone := [(one.number, one.command) for one in running if one.file not in files]:
            host.add_context(KIND, reports.gone(gone))
        self._store(jobs, host)

    def _store(self, jobs: Sequence[ShellJob], host: Host) -> None:
        before, ours = self._entries.latest(), [job for job in jobs if job.here and job.number]
        running = tuple(
            Started(number=job.number, command=reports.brief(job, 200), file=job.output.name)
            for job in ours
            if job.by == "model" and not job.acknowledged
        )
        last = max([before.last, *(job.number for job in ours)])
        if (last, running) != (before.last, before.running):
            self._entries.append(Believed(last=last, running=running))
        texts = {one.number: reports.still_runs(one.number, one.command) for one in running}
        host.set_pins([Pin(kind=KIND, text=t, quote=reports.mention(n)) for n, t in texts.items()])
