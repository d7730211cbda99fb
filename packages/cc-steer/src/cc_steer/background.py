"""Background jobs: the key that makes one, `/jobs`, and the report of its end."""

from collections.abc import Iterator, Sequence

from cc_steer import reports
from pi_extkit import (
    Binding,
    Editor,
    EditorWrapper,
    Hint,
    Host,
    JobsChanged,
    Row,
    SessionStart,
    ShellJob,
)

REPORT = "cc-steer.job"
HINT_SECONDS = 3
SHOW, STOP = "Show output", "Stop"


class Background(EditorWrapper):
    def __init__(self, keys: Sequence[str], limit: int) -> None:
        self._limit = limit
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
        self._detach(host)
        return True  # If the command has just ended, the cursor should not move instead.

    def on_ask(self, _: str, host: Host) -> None:
        if not self._detach(host):
            host.notify("No shell command is running.")

    def on_start(self, start: SessionStart, host: Host) -> None:
        if start.reason == "restart":
            self.on_change(JobsChanged(), host)

    def on_change(self, _: JobsChanged, host: Host) -> None:
        jobs = host.shell_jobs()
        self._running = sum(job.state == "background" for job in jobs)
        news = [job for job in jobs if job.here and reports.is_over(job) and not job.acknowledged]
        for job in news:
            host.acknowledge_job(job)
        if told := [job for job in news if not job.private]:
            text = "\n\n".join(reports.report(job, self._tail(job, host)) for job in told)
            turn = any(job.state == "ended" and not job.repeated for job in told)
            host.tell(REPORT, text, reports.label(told), turn=turn)

    def on_jobs(self, _: str, host: Host) -> None:
        jobs = [job for job in reversed(host.shell_jobs()) if job.state != "foreground"]
        jobs.sort(key=reports.is_over)
        if not jobs:
            host.notify("There are no background jobs.")
            return
        if (picked := host.select("Background jobs", [*map(reports.line, jobs)])) is None:
            return
        job = jobs[picked]
        actions = [SHOW] if reports.is_over(job) else [SHOW, STOP]
        if (action := host.select(reports.line(job), actions)) is None:
            return
        if actions[action] == STOP:
            host.stop_job(job)
        else:
            output = host.job_output(job, lines=20, characters=4000) or "(no output)"
            host.notify(f"{reports.brief(job)}\n{output}\nAll of it: {job.output}")

    def _tail(self, job: ShellJob, host: Host) -> str:
        return host.job_output(job, lines=100, characters=8000) if job.by == "model" else ""

    def _detach(self, host: Host) -> bool:
        running = [job for job in host.shell_jobs() if job.state == "foreground"]
        for job in running:
            host.detach(job, reports.note(job), limit=self._limit)
        return bool(running)
