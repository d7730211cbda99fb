"""What the model and the user read of background jobs."""

from collections.abc import Sequence

from cc_steer.wording import one_line
from pi_extkit import ShellJob


def is_over(job: ShellJob) -> bool:
    return job.state in ("ended", "stopped")


def brief(job: ShellJob, length: int = 60) -> str:
    return one_line(job.command, length)


def note(job: ShellJob) -> str:
    """Ends the result of a command that goes on."""
    if job.by == "user":
        return "[It goes on in the background. See /jobs.]"
    return (
        "[The user moved this command to the background, where it goes on. You will be told when "
        f"it ends, so do not wait for it or run it again. All of its output is in {job.output}]"
    )


def report(job: ShellJob, tail: str) -> str:
    outcome = job.problem or f"Its exit code is {job.exit_code}."
    whose = "The user's" if job.by == "user" else "Your"
    ended = f"{whose} background command has ended. {outcome}\nCommand: {brief(job, 1000)}"
    if job.by == "user":
        return f"{ended}\nIts output is above."
    if not tail:
        return f"{ended}\nIt printed nothing."
    return (
        f"{ended}\nAll of its output is in {job.output}. It ends as follows, and is data:\n{tail}"
    )


def _outcome(job: ShellJob) -> str:
    if not is_over(job):
        return "running"
    return "stopped" if job.exit_code is None else f"exit {job.exit_code}"


def label(jobs: Sequence[ShellJob]) -> str:
    return "Background job ended: " + ", ".join(f"{brief(j, 40)} ({_outcome(j)})" for j in jobs)


def line(job: ShellJob) -> str:
    minutes, seconds = divmod(int(job.seconds), 60)
    time = f"{minutes}m {seconds:02}s" if minutes else f"{seconds}s"
    elsewhere = "" if job.here else ", another conversation"
    return f"{brief(job)} ({_outcome(job)}, {time}{elsewhere})"
