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


class JobAged(Value):
    """The model's command still runs in the foreground after a time from `Api.time_commands`.

    The first of these comes early if the command's own timeout is near.
    """

    id: int
    """The `ShellJob.id`."""
    seconds: float


class JobText(Value):
    """What came of `Host.read_job`."""

    text: str = ""
    cut: bool = False
    """There was more, and this is its end."""


class ShellJob(Value):
    """A shell command that runs now, or that was moved to the background."""

    id: int
    command: str
    by: Literal["model", "user"]
    state: Literal["foreground", "background", "ended", "stopped"]
    seconds: float = 0
    output: Path
    """The file that gets all of its output, once it is in the background."""
    saved: bool = True
    """False if that file lacks some of the output, as on a full disk."""
    printed: int = 0
    """How many bytes it has printed."""
    number: int = 0
    """The one that it was given in `Host.detach`."""
    timeout: float | None = None
    """The seconds that the model has allowed it in the foreground."""
    exit_code: int | None = None
    problem: str = ""
    """Why it has ended with no exit code."""
    stopped_by: Literal["extension", "limit", "exit"] | None = None
    """What has told it to stop: `Host.stop_job`, the limit on its output, or the host's exit."""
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
    number: int
    remark: str
    if_unsaved: str
    shown: str
    limit: int
    over_limit: str


class JobOutput(Query[str]):
    op: Literal["job_output"] = "job_output"
    id: int
    lines: int
    characters: int


class ChangeJob(Effect):
    op: Literal["job"] = "job"
    id: int
    action: Literal["stop", "acknowledge"]
    reason: str = ""


class ReadJob(Dialog[JobText | None]):
    op: Literal["read_job"] = "read_job"
    id: int
    lines: int
    characters: int


class WatchJob(Dialog[bool | None]):
    op: Literal["watch_job"] = "watch_job"
    id: int
    printed: int | None
    timeout: float = Field(ge=0, le=86_400)


class WakeJobWaits(Effect):
    op: Literal["wake_job_waits"] = "wake_job_waits"


class RemoveAtExit(Effect):
    op: Literal["remove_at_exit"] = "remove_at_exit"
    path: Path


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

    def detach(
        self,
        job: ShellJob,
        note: str,
        *,
        limit: int,
        number: int = 0,
        shown: str = "",
        if_unsaved: str = "",
        over_limit: str = "",
    ) -> None:
        """Let a command go on in the background. Its result is its output so far, then `note`.

        The tool's card has `shown` in the place of `note`. If the output file cannot be written,
        the result has `if_unsaved` there. The command is free of its timeout from now on. It is
        stopped when the host quits, and once it has printed `limit` bytes, with `over_limit` as
        its `problem`. The result of the user's own command is recorded as usual when it ends.
        """
        words = {"remark": note, "shown": shown, "if_unsaved": if_unsaved, "over_limit": over_limit}
        self._apply(Detach.model_validate({"id": job.id, "number": number, "limit": limit} | words))

    def job_output(self, job: ShellJob, *, lines: int, characters: int) -> str:
        """Return the end of a background command's output, as plain text."""
        return self._query(JobOutput(id=job.id, lines=lines, characters=characters))

    def read_job(self, job: ShellJob, *, lines: int, characters: int) -> JobText:
        """Take the output that the model has not had in this conversation, in order to pass it on.

        Extensions that filter tool results have seen it. A private job gives nothing.
        """
        return self._ask(ReadJob(id=job.id, lines=lines, characters=characters)) or JobText()

    def wait_for_job(self, job: ShellJob, timeout: float, *, output: bool = False) -> bool:
        """Wait until a job ends or, with `output`, prints more. Other handlers run meanwhile.

        It may return sooner, so look at the job again. Return whether a message in the host's own
        queue waits for the model, which also ends the wait.
        """
        printed = job.printed if output else None
        return bool(self._ask(WatchJob(id=job.id, printed=printed, timeout=timeout)))

    def wake_job_waits(self) -> None:
        """Have every `wait_for_job` return now."""
        self._apply(WakeJobWaits())

    def stop_job(self, job: ShellJob, reason: str = "") -> None:
        """End a background command and its children: with TERM, and after 2 seconds with KILL.

        `reason` becomes its `problem`.
        """
        self._apply(ChangeJob(id=job.id, action="stop", reason=reason))

    def remove_at_exit(self, path: Path) -> None:
        """Have a temporary file or folder removed once the host has ended, even if it is killed."""
        self._apply(RemoveAtExit(path=self.session.cwd / path))

    def acknowledge_job(self, job: ShellJob) -> None:
        """Set `ShellJob.acknowledged`. Unlike an extension's own state, it outlasts a reload."""
        self._apply(ChangeJob(id=job.id, action="acknowledge"))
