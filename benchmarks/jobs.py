"""One sample of each path through a background job, in milliseconds.

Plain pi has no jobs, so its column is the nearest thing that it can do.
"""

import time

from benchmarks.paths import CTRL_B, Subject, arrival, until_shown
from pi_extkit.testing import Call, Keys


def _start_echo(subject: Subject, *, background: bool) -> None:
    """Have the model run a command that prints whatever is written to the subject's pipe."""
    command = f"echo ec''hoing; exec cat <> {subject.fifo}"
    pi = subject.pi
    subject.model.script(Call("bash", command=command), *["started."] * background)
    pi.submit("task")
    pi.see("echoing")
    if background:
        pi.press(CTRL_B)
        pi.see("started.")
        pi.see_idle()


def tool(subject: Subject) -> float:
    """From a call for a job's new output to the next request. Plain pi runs `tail` on a log."""
    if subject.plain:
        (log := subject.workspace.project / "job.log").write_text("new\n")
        return subject.call(Call("bash", command=f"tail {log}"))
    if not subject.model.requests:
        _start_echo(subject, background=True)
    subject.fifo.write_text("new\n")
    elapsed = subject.call(Call("jobs", action="output", id=1))
    assert subject.model.requests[-1].texts("tool")[-1].endswith("\nnew")
    return elapsed


def follow(subject: Subject) -> float:
    """From a job's line to the reader. Plain pi shows it on the card of the running command."""
    pi = subject.pi
    if not subject.model.requests:
        _start_echo(subject, background=not subject.plain)
        if not subject.plain:
            pi.command("/jobs")
            pi.see("Background jobs")
            until_shown(pi, Keys.ENTER, "Stop the job")
    time.sleep(0.15)  # pi passes on a command's output ten times a second at most.
    word = f"line{next(subject.serial)}."
    since, began = len(pi.output), time.perf_counter()
    subject.fifo.write_text(f"{word}\n")
    return (arrival(pi, word, since) - began) * 1000
