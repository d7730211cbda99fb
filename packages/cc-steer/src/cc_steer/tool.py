"""The model's `jobs` tool."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from cc_steer import reports
from cc_steer.background import CHARACTERS, LINES
from cc_steer.beliefs import Beliefs
from pi_extkit import Host, ShellJob, ToolResult

LONGEST_WAIT, STOP_WAIT = 3600, 10
SETTLE = 0.2
"""The file can be behind the news of output, so it is searched once more after this time."""


class Search:
    """Looks for a text in a file that grows, and reads each part only once."""

    def __init__(self, text: str, file: Path) -> None:
        self._text, self._file, self._done = text.encode(errors="replace"), file, 0
        self._inode = 0

    def found(self, end: int) -> bool:
        """The file can be ahead of what the host would read out, so the search stops at `end`."""
        with suppress(OSError), self._file.open("rb") as file:
            # Once the output is long, another file with all of it takes the place of the first.
            if (inode := os.fstat(file.fileno()).st_ino) != self._inode:
                self._inode, self._done = inode, 0
            while True:
                start = file.seek(max(0, self._done - len(self._text)))
                block = file.read(max(0, min(end - start, len(self._text) + 2**18)))
                if self._text in block:
                    return True
                if start + len(block) <= self._done:
                    break
                self._done = start + len(block)
        return False


def _visible(host: Host) -> dict[int, ShellJob]:
    jobs = [j for j in host.shell_jobs() if j.here and not j.private and j.state != "foreground"]
    return {job.number: job for job in sorted(jobs, key=lambda job: job.number)}


def _again(job: ShellJob, host: Host) -> ShellJob:
    """The host forgets only jobs that have ended."""
    forgotten = job.model_copy(update={"state": "ended"})
    return next((now for now in host.shell_jobs() if now.id == job.id), forgotten)


class JobsTool:
    def __init__(self, beliefs: Beliefs, steered: Callable[[], bool]) -> None:
        self._beliefs = beliefs
        self._steered = steered
        self._waits = 0

    def wake(self, host: Host) -> None:
        """The waiting list has changed. A message in it must not wait for a job."""
        if self._waits and self._steered():
            host.wake_job_waits()

    def jobs(
        self,
        host: Host,
        action: Literal["list", "output", "wait", "stop"],
        id: int = 0,
        text: str = "",
        timeout: float = 120,
    ) -> str | ToolResult:
        """Manage background jobs. To start one, such as a server, begin a bash command with the
        line "# background". output: what is new. wait: until the job ends, has printed `text`, or
        `timeout` seconds pass."""
        jobs = _visible(host)
        listing = "\n".join(map(reports.line, jobs.values())) or "There are no jobs."
        if action == "list":
            self._saw([*jobs.values()], host)
            return listing
        if (job := jobs.get(id)) is None:
            wrong = f"There is no job {id}." if id else f"{action} needs an id."
            return ToolResult(text=f"{wrong}\n{listing}", is_error=True)
        why = ""
        if action == "stop" and not reports.is_over(job):
            host.stop_job(job, reports.STOPPED_BY_MODEL)
            why = self._wait(job, "", STOP_WAIT, host, steerable=False)
        elif action == "wait":
            why = self._wait(job, text, max(0, min(timeout, LONGEST_WAIT)), host)
        job = _again(job, host)  # If it ends after this, its report brings the rest.
        new = host.read_job(job, lines=LINES, characters=CHARACTERS)
        self._saw([job], host)
        return reports.status(job, new, why)

    def _saw(self, jobs: list[ShellJob], host: Host) -> None:
        self._beliefs.heard_end(
            [j for j in jobs if reports.is_over(j) and not j.acknowledged], host
        )

    def _wait(
        self, job: ShellJob, text: str, timeout: float, host: Host, *, steerable: bool = True
    ) -> str:
        """Return why the wait has ended, unless that is the end of the job."""
        deadline, search = time.monotonic() + timeout, Search(text, job.output)
        printed, queued = -1, False
        while True:
            job = _again(job, host)
            # In the file, a colour can split the text. The end of the output has no colours.
            if text and (
                search.found(job.printed)
                or text in host.job_output(job, lines=500, characters=9999)
            ):
                return "It has printed that text."
            if reports.is_over(job):
                return "It did not print that text." if text else ""
            if steerable and (queued or self._steered()):
                return "The wait ended early, because the user has a message for you."
            if (left := deadline - time.monotonic()) <= 0:
                return f"The wait timed out after {timeout:g} s."
            if text and printed < job.printed:
                printed, left = job.printed, min(left, SETTLE)
            self._waits += 1
            try:
                queued = host.wait_for_job(job, left, output=bool(text))
            finally:
                self._waits -= 1
