"""The part of `FakeHost` that plays the shell. Only `Host.execute` runs real programs."""

import signal
import subprocess
from pathlib import Path

from pi_extkit.host.messages import Receipt, Run
from pi_extkit.host.shell import (
    ChangeJob,
    Detach,
    Execute,
    JobOutput,
    JobsChanged,
    JobText,
    ProgramResult,
    ReadJob,
    RemoveAtExit,
    ShareShell,
    ShellJob,
    ShellJobs,
    WakeJobWaits,
    WatchJob,
)
from pi_extkit.testing.fake.conversation import FakeConversation


class FakeShell(FakeConversation):
    def _prepare(self) -> None:
        super()._prepare()
        self.running_line: Run | None = None
        """Waiting for `end_line`."""
        self.jobs: dict[int, ShellJob] = {}
        self.job_outputs: dict[int, str] = {}
        self.shares_shell = False
        self.removed_at_exit: list[Path] = []
        self._given: dict[int, int] = {}

    def start_job(self, command: str, *, by: str = "model", private: bool = False) -> int:
        """Have a shell command run in the foreground, and return its id."""
        number = len(self.job_outputs) + 1
        self.job_outputs[number] = ""
        job = {"id": number, "command": command, "by": by, "private": private}
        self.jobs[number] = ShellJob.model_validate(
            job | {"state": "foreground", "output": f"{number}.log"}
        )
        return number

    def end_job(self, number: int, exit_code: int = 0, output: str = "") -> None:
        self.job_outputs[number] = output
        if self.jobs[number].state == "background":
            self._change_job(number, state="ended", exit_code=exit_code)
            self._run("event", lambda: None)
        elif self.jobs.pop(number).by == "user" and not self.busy:
            self.settle()

    def end_line(self, failure: str = "") -> None:
        """End what `Host.run` has begun."""
        line, self.running_line = self.running_line, None
        assert line
        outcome = "failed" if failure else "delivered"
        receipt = {"ids": [line.id], "outcome": outcome, "reason": failure}
        self.emit(Receipt.model_validate(receipt))
        if not self.busy:
            self.settle()

    def _foreground(self, *by: str) -> int | None:
        running = (job for job in self.jobs.values() if job.state == "foreground")
        return next((job.id for job in running if job.by in by), None)

    def _change_job(self, number: int, /, **changes: object) -> None:
        self.jobs[number] = self.jobs[number].model_copy(update=changes)
        if "state" in changes and self._tell_of_jobs not in self._afterwards:
            self._afterwards.append(self._tell_of_jobs)

    def _tell_of_jobs(self) -> None:
        self.emit(JobsChanged())

    def _do_run(self, effect: Run) -> None:
        self.running_line = effect

    def _do_share_shell(self, effect: ShareShell) -> None:
        self.shares_shell = effect.at_once

    def _do_detach(self, effect: Detach) -> None:
        self._change_job(effect.id, state="background", number=effect.number)

    def _do_job(self, effect: ChangeJob) -> None:
        if effect.action == "acknowledge":
            self._change_job(effect.id, acknowledged=True)
        else:
            self._change_job(
                effect.id, state="stopped", stopped_by="extension", problem=effect.reason
            )

    def _do_read_job(self, errand: ReadJob) -> JobText:
        output = "" if self.jobs[errand.id].private else self.job_outputs[errand.id]
        new = output[self._given.get(errand.id, 0) :].rstrip()
        self._given[errand.id] = len(output)
        text = "\n".join(new[-errand.characters :].split("\n")[-errand.lines :])
        return JobText(text=text, cut=text != new)

    def _do_watch_job(self, _: WatchJob) -> bool:
        """Nothing can happen to a job meanwhile, so the wait ends at once."""
        return False

    def _do_wake_job_waits(self, _: WakeJobWaits) -> None:
        """No wait is ever open."""

    def _do_remove_at_exit(self, effect: RemoveAtExit) -> None:
        self.removed_at_exit.append(effect.path)

    def _do_jobs(self, _: ShellJobs) -> list[ShellJob]:
        return list(self.jobs.values())

    def _do_job_output(self, query: JobOutput) -> str:
        tail = self.job_outputs[query.id].splitlines()[-query.lines :]
        return "\n".join(tail)[-query.characters :]

    def _do_execute(self, errand: Execute) -> ProgramResult:
        try:
            done = subprocess.run(
                errand.command,
                cwd=errand.cwd,
                input=errand.input.encode(),
                timeout=errand.timeout,
                capture_output=True,
            )
        except subprocess.TimeoutExpired:
            return ProgramResult(exit_code=None, problem=f"it ran for {errand.timeout:g} s")
        except OSError as error:
            problem = f"cannot run {errand.command[0]} in {errand.cwd} ({error.strerror})"
            return ProgramResult(exit_code=None, problem=problem)
        out, err = (data.decode(errors="replace") for data in (done.stdout, done.stderr))
        if done.returncode < 0:
            problem = f"it was killed by {signal.Signals(-done.returncode).name}"
            return ProgramResult(exit_code=None, stdout=out, stderr=err, problem=problem)
        return ProgramResult(exit_code=done.returncode, stdout=out, stderr=err)
