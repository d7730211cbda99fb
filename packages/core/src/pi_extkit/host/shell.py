"""The calls that run programs, and follow shell commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from pi_extkit.events import Value

if TYPE_CHECKING:
    from pi_extkit.facts import ProgramResult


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


class ShellCalls(Protocol):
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

    def run(self, line: str, id: str) -> None:
        """While the agent rests, run any command or shell line, and leave the draft as it is.

        A `Receipt` follows, then an `Idle`. If the line leads to another session, that session
        can `recall` what this one remembered.
        """

    def share_shell_output(self, at_once: bool) -> None:
        """Have a working agent get the output of the user's commands at its next boundary.

        Otherwise that waits for the end of the run, or for a message of an extension's.
        """

    def shell_jobs(self) -> list[ShellJob]:
        """Return the commands that run, and the newest that have ended in the background."""

    def detach(self, job: ShellJob, note: str, *, limit: int) -> None:
        """Let a command go on in the background. Its result is its output so far, then `note`.

        It is stopped once it has printed `limit` bytes, and when the host quits. The result of
        the user's own command is recorded as usual when it ends.
        """

    def job_output(self, job: ShellJob, *, lines: int, characters: int) -> str:
        """Return the end of a background command's output, as plain text."""

    def stop_job(self, job: ShellJob) -> None:
        """End a background command, with its children."""

    def acknowledge_job(self, job: ShellJob) -> None:
        """Set `ShellJob.acknowledged`. Unlike an extension's own state, it outlasts a reload."""
