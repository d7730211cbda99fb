"""Programs, the user's shell commands, and commands in the background."""

import os
from pathlib import Path
from typing import Literal, Protocol

from pydantic import Field

from pi_extkit.host.base import Answer, Dialog, Effect, Query, Value
from pi_extkit.host.session import SessionCalls


class ShellCommand(Value):
    """The user's own shell command is about to run."""

    command: str
    private: bool = False


class OnTerminal(Answer):
    """Answer to `ShellCommand`: give it the terminal. What it prints is recorded as plain text."""

    op: Literal["on_terminal"] = "on_terminal"
    refusal: str
    """Shown instead, if the command would run elsewhere or there is no terminal for it."""


class ShellFailed(Value):
    """The user's own shell command has just exited with a code other than zero."""

    command: str
    exit_code: int
    tail: str
    """The last 2,000 characters of its output."""


class ShellFinished(Value):
    """The result of the user's own shell command was recorded.

    `private` output is kept from the model; `carried` output is already on its way to it.
    """

    command: str
    exit_code: int | None
    cancelled: bool = False
    private: bool = False
    carried: bool = False


class JobsChanged(Value):
    """Shell commands have gone to the background, or ended there. See `Host.shell_jobs`."""


class ShellJob(Value):
    """A shell command that runs now, or that was moved to the background."""

    id: int
    command: str
    by: Literal["model", "user"]
    state: Literal["foreground", "background", "ended", "stopped"]
    seconds: float = 0
    output: Path
    """The file that gets all of its output, once it is in the background."""
    exit_code: int | None = None
    problem: str = ""
    """Why it has ended with no exit code."""
    private: bool = False
    """No model may learn of it."""
    here: bool = True
    """This conversation holds the command. A fork does, and a branch from before it does not."""
    acknowledged: bool = False
    """An extension has dealt with its end, or answers all of the user's commands."""
    repeated: bool = False
    """Another conversation that holds the command has already heard of its end."""


class ProgramResult(Value):
    """What came of `Host.execute`."""

    exit_code: int | None
    stdout: str = ""
    stderr: str = ""
    problem: str = ""
    """Why there is no exit code: the program was not found, not allowed, or stopped."""

    @property
    def ok(self) -> bool:
        return self.exit_code == 0


class Execute(Dialog[ProgramResult | None]):
    op: Literal["execute"] = "execute"
    command: tuple[str, ...] = Field(min_length=1)
    cwd: Path
    input: str
    timeout: float = Field(gt=0, le=86_400)
    read_only: bool


class ShareShell(Effect):
    op: Literal["share_shell"] = "share_shell"
    at_once: bool


class ShellJobs(Query[list[ShellJob]]):
    op: Literal["jobs"] = "jobs"


class Detach(Effect):
    op: Literal["detach"] = "detach"
    id: int
    note: str
    limit: int


class JobOutput(Query[str]):
    op: Literal["job_output"] = "job_output"
    id: int
    lines: int
    characters: int


class ChangeJob(Effect):
    op: Literal["job"] = "job"
    id: int
    action: Literal["stop", "acknowledge"]


class ShellCalls(SessionCalls, Protocol):
    def execute(
        self,
        *command: str | Path,
        cwd: str | Path = ".",
        input: str = "",
        timeout: float = 30,
        read_only: bool = False,
    ) -> ProgramResult:
        """Run a program in the project, with no shell or terminal. Other handlers run meanwhile.

        It is stopped, with its children, after `timeout` seconds or when its caller is cancelled.
        While a guard is armed, it runs only for what the user has typed, in a tool that may write,
        or with `read_only`, which promises that it changes nothing.
        """
        errand = Execute(
            command=tuple(os.fspath(word) for word in command),
            cwd=self.session.cwd / cwd,
            input=input,
            timeout=timeout,
            read_only=read_only,
        )
        return self._ask(errand) or ProgramResult(exit_code=None, problem="it was cancelled")

    def share_shell_output(self, at_once: bool) -> None:
        """Have a working agent get the output of the user's commands at its next boundary.

        Otherwise that waits for the end of the run, or for a message of an extension's.
        """
        self._apply(ShareShell(at_once=at_once))

    def shell_jobs(self) -> list[ShellJob]:
        """Return the commands that run, and the newest that have ended in the background."""
        return self._query(ShellJobs())

    def detach(self, job: ShellJob, note: str, *, limit: int) -> None:
        """Let a command go on in the background. Its result is its output so far, then `note`.

        It is stopped once it has printed `limit` bytes, and when the host quits. The result of
        the user's own command is recorded as usual when it ends.
        """
        self._apply(Detach(id=job.id, note=note, limit=limit))

    def job_output(self, job: ShellJob, *, lines: int, characters: int) -> str:
        """Return the end of a background command's output, as plain text."""
        return self._query(JobOutput(id=job.id, lines=lines, characters=characters))

    def stop_job(self, job: ShellJob) -> None:
        """End a background command, with its children."""
        self._apply(ChangeJob(id=job.id, action="stop"))

    def acknowledge_job(self, job: ShellJob) -> None:
        """Set `ShellJob.acknowledged`. Unlike an extension's own state, it outlasts a reload."""
        self._apply(ChangeJob(id=job.id, action="acknowledge"))
