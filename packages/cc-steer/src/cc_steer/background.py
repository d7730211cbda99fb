"""When a command goes to the background, and the report of its end."""

from collections.abc import Iterator, Sequence
from itertools import count

from cc_steer import reports
from cc_steer.beliefs import Beliefs
from cc_steer.marks import asks_for_background
from cc_steer.sending import ends_with_question
from pi_extkit import (
    Binding,
    Boundary,
    Editor,
    EditorWrapper,
    Hint,
    Host,
    Idle,
    JobAged,
    JobsChanged,
    Row,
    SessionEnd,
    SessionStart,
    ShellJob,
)

REPORT = "cc-steer.job"
HINT_SECONDS = 3
MARKED_SECONDS = 2
"""A marked command stays in the foreground this long, so that a quick failure is its result."""
LINES, CHARACTERS = 100, 8000
"""The most of a job's output that the model gets at once."""


def _news(jobs: Sequence[ShellJob]) -> list[ShellJob]:
    return [job for job in jobs if job.here and reports.is_over(job) and not job.acknowledged]


def _question_is_open(host: Host) -> bool:
    last = next((one for one in host.replies(prompts=True) if one.by != "extension"), None)
    return bool(last and last.by == "model" and last.complete and ends_with_question(last.text))


class Background(EditorWrapper):
    def __init__(self, keys: Sequence[str], limit: int, after: float, beliefs: Beliefs) -> None:
        self.unreported = False
        """A report waits for the next boundary, by when the model may have seen the end itself."""
        self._limit = limit
        self._after = after
        self._beliefs = beliefs
        self._running = 0
        self._keys = [
            Binding(key, self.on_key, in_shell=True, in_autocomplete=True) for key in keys
        ]
        hints = [Hint(tuple(keys), "run in the background")] if keys else []
        self._hint = Row("", (*hints, Hint((), "/background")), True, shell_seconds=HINT_SECONDS)

    def bindings(self) -> list[Binding]:
        return self._keys

    def rows(self) -> Iterator[Row]:
        if self._running:
            jobs = "1 job runs" if self._running == 1 else f"{self._running} jobs run"
            yield Row(f"{jobs} in the background", (Hint((), "/jobs"),), dim=True)
        yield self._hint

    def on_key(self, _: Editor, host: Host) -> bool:
        self._detach_all(host)
        return True  # If the command has just ended, the cursor should not move instead.

    def on_ask(self, _: str, host: Host) -> None:
        if not self._detach_all(host):
            host.notify("No shell command is running.")

    def on_aged(self, aged: JobAged, host: Host) -> None:
        jobs = host.shell_jobs()
        job = next((j for j in jobs if j.id == aged.id and j.state == "foreground"), None)
        if job and asks_for_background(job.command):
            self._detach([job], jobs, "mark", host)
        elif job and host.session.interactive and not job.timeout and aged.seconds == self._after:
            self._detach([job], jobs, "time", host)

    def on_start(self, start: SessionStart, host: Host) -> None:
        if start.reason == "restart":
            self.on_change(JobsChanged(), host)

    def on_change(self, change: JobsChanged, host: Host) -> None:
        jobs = host.shell_jobs()
        self._beliefs.update(jobs, host)
        self._running = sum(job.state == "background" for job in jobs)
        self.unreported = bool(_news(jobs))
        if self.unreported and not host.busy:
            self.report(change, host)

    def report(self, moment: Boundary | Idle | JobsChanged, host: Host) -> None:
        if isinstance(moment, Idle) and moment.outcome == "left":
            return  # The session is closing, and hears of it when it is opened again.
        self.unreported = False
        news = _news(host.shell_jobs())
        if told := [job for job in news if not job.private]:
            share = min(CHARACTERS, max(400, 4 * CHARACTERS // len(told)))
            texts = [reports.NO_ANSWER] * _question_is_open(host)
            texts += [reports.report(job, self._tail(job, share, host)) for job in told]
            first = any(job.state == "ended" and not job.repeated for job in told)
            turn = first and host.session.interactive
            host.tell(REPORT, "\n\n".join(texts), reports.label(told), turn=turn)
        self._beliefs.heard_end(news, host)

    def on_end(self, _: SessionEnd, host: Host) -> None:
        if ended := [job for job in host.shell_jobs() if job.stopped_by == "exit"]:
            host.notify(reports.at_exit(ended))

    def any_running(self) -> bool:
        return self._running > 0

    def _tail(self, job: ShellJob, characters: int, host: Host) -> str:
        return host.job_output(job, lines=LINES, characters=characters) if job.by == "model" else ""

    def _detach_all(self, host: Host) -> bool:
        jobs = host.shell_jobs()
        running = [job for job in jobs if job.state == "foreground"]
        self._detach(running, jobs, "key", host)
        return bool(running)

    def _detach(
        self, chosen: Sequence[ShellJob], jobs: Sequence[ShellJob], cause: reports.Cause, host: Host
    ) -> None:
        numbers = count(self._beliefs.next_number(jobs))
        for job in chosen:
            # Even a gap in the numbers would tell the model of a private job.
            number = 0 if job.private else next(numbers)
            self._detach_one(job.model_copy(update={"number": number}), cause, host)

    def _detach_one(self, job: ShellJob, cause: reports.Cause, host: Host) -> None:
        stays = host.session.interactive
        host.detach(
            job,
            reports.detached(job, cause, stays=stays),
            if_unsaved=reports.detached(job, cause, stays=stays, saved=False),
            shown=reports.on_card(job),
            number=job.number,
            limit=self._limit,
            over_limit=reports.over_limit(self._limit),
        )
