"""`host.shell`, over a backend."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from pi_extkit import backend
from pi_extkit.backend.conversation import ShareShell
from pi_extkit.host import ShellJob
from pi_extkit.hosting.base import Hosting

if TYPE_CHECKING:
    from pi_extkit.facts import ProgramResult


class HostedShell(Hosting):
    def execute(
        self,
        *command: str | Path,
        cwd: str | Path = ".",
        input: str = "",
        timeout: float = 30,
        read_only: bool = False,
    ) -> ProgramResult:
        from pi_extkit.facts import ProgramResult

        errand = backend.errands.Execute(
            command=tuple(os.fspath(word) for word in command),
            cwd=self.session.cwd / cwd,
            input=input,
            timeout=timeout,
            read_only=read_only,
        )
        return ProgramResult.model_validate(
            self._ask(errand) or {"exit_code": None, "problem": "it was cancelled"}
        )

    def run(self, line: str, id: str) -> None:
        self._apply(backend.lines.Run(line=line, id=id))

    def share_shell_output(self, at_once: bool) -> None:
        self._apply(ShareShell(at_once=at_once))

    def shell_jobs(self) -> list[ShellJob]:
        return [ShellJob.model_validate(job) for job in self._query(backend.shell.ShellJobs())]

    def detach(self, job: ShellJob, note: str, *, limit: int) -> None:
        self._apply(backend.shell.Detach(id=job.id, note=note, limit=limit))

    def job_output(self, job: ShellJob, *, lines: int, characters: int) -> str:
        return str(
            self._query(backend.shell.JobOutput(id=job.id, lines=lines, characters=characters))
        )

    def stop_job(self, job: ShellJob) -> None:
        self._apply(backend.shell.ChangeJob(id=job.id, action="stop"))

    def acknowledge_job(self, job: ShellJob) -> None:
        self._apply(backend.shell.ChangeJob(id=job.id, action="acknowledge"))
