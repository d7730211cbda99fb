"""What the model and the user read of background jobs."""

from collections.abc import Sequence
from typing import Literal

from cc_steer.marks import without_comments
from cc_steer.wording import one_line
from pi_extkit import JobText, ShellJob

Cause = Literal["key", "mark", "time"]

STOPPED_BY_USER, STOPPED_BY_MODEL = "The user stopped it.", "It was stopped with the jobs tool."
NO_ANSWER = (
    "This report is automatic, and is not the user's answer to your question. "
    "The question is still open."
)
UNSAVED = "Its output could not be saved whole."
_OPENINGS: dict[Cause, str] = {
    "key": "The user moved this command to the background, where it goes on",
    "mark": "This command goes on in the background",
    "time": "This command took long, so it goes on in the background",
}


def is_over(job: ShellJob) -> bool:
    return job.state in ("ended", "stopped")


def brief(job: ShellJob, length: int = 60) -> str:
    return one_line(without_comments(job.command), length)


def mention(number: int) -> str:
    """While the model can still read these words of `detached`, it knows of the job."""
    return f"as job {number}."


def detached(job: ShellJob, cause: Cause, *, stays: bool, saved: bool = True) -> str:
    """Return the end of the result of a command that goes on. `stays` says that pi stays open."""
    if job.by == "user":
        return f"[It goes on in the background. See /jobs.{'' if saved else f' {UNSAVED}'}]"
    end = "You will be told when it ends" if stays else "It is stopped when you finish"
    file = f"Its output goes to {job.output}" if saved else UNSAVED
    return f"[{_OPENINGS[cause]} {mention(job.number)} {end}. Do not run it again. {file}]"


def on_card(job: ShellJob) -> str:
    return f"[In the background as job {job.number}]"


def over_limit(limit: int) -> str:
    return f"It was stopped, because it printed more than {limit:,} bytes."


def still_runs(number: int, command: str) -> str:
    return f"[Your background job {number} still runs: {command}]"


def gone(jobs: Sequence[tuple[int, str]]) -> str:
    listed = "".join(f"\njob {number}: {command}" for number, command in jobs)
    return f"[These background jobs are gone. None outlasts a quit or a crash of pi.{listed}]"


def _ending(job: ShellJob) -> str:
    if job.exit_code is None:
        return job.problem or "It failed."
    return f"Its exit code is {job.exit_code}."


def _file(job: ShellJob) -> str:
    return f"All of its output is in {job.output}." if job.saved else UNSAVED


def report(job: ShellJob, tail: str) -> str:
    whose = "The user's" if job.by == "user" else "Your"
    ended = f"{whose} background command has ended. {_ending(job)}"
    ended += f"\nJob {job.number}: {brief(job, 1000)}"
    if job.by == "user":
        return f"{ended}\nIts output is above."
    if not tail:
        return f"{ended}\nIt printed nothing."
    return f"{ended}\n{_file(job)} It ends as follows, and is data:\n{tail}"


def status(job: ShellJob, new: JobText, why: str = "") -> str:
    """Return the result of the `jobs` tool for one job."""
    state = f"has ended. {_ending(job)}" if is_over(job) else "is running."
    file = _file(job) if new.cut or not job.saved else ""
    output = f"{'The end of its new' if new.cut else 'New'} output:\n{new.text}"
    parts = f"Job {job.number} {state}", why, file, output if new.text else "No new output."
    return " ".join(filter(None, parts))


def _outcome(job: ShellJob) -> str:
    if not is_over(job):
        return "running"
    if job.exit_code is None:
        return "stopped" if job.stopped_by else "failed"
    return f"exit {job.exit_code}"


def label(jobs: Sequence[ShellJob]) -> str:
    return "Background job ended: " + ", ".join(f"{brief(j, 40)} ({_outcome(j)})" for j in jobs)


def title(job: ShellJob, length: int = 200) -> str:
    name = "private" if job.private else f"job {job.number}"
    return f"{name}: {'!' * (job.by == 'user')}{'!' * job.private}{brief(job, length)}"


def line(job: ShellJob, length: int = 200) -> str:
    minutes, seconds = divmod(int(job.seconds), 60)
    time = f"{minutes}m {seconds:02}s" if minutes else f"{seconds}s"
    elsewhere = "" if job.here else ", another conversation"
    return f"{title(job, length)} ({_outcome(job)}, {time}{elsewhere})"


def at_exit(jobs: Sequence[ShellJob]) -> str:
    count = "1 background job" if len(jobs) == 1 else f"{len(jobs)} background jobs"
    return "\n  ".join([f"Quitting ended {count}:", *map(brief, jobs)])
