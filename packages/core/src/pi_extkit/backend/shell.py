"""The shell commands that run."""

from typing import ClassVar, Literal

from pi_extkit.backend import Effect, Query
from pi_extkit.host import ShellJob


class Detach(Effect):
    op: Literal["detach"] = "detach"
    id: int
    note: str
    limit: int


class ChangeJob(Effect):
    op: Literal["job"] = "job"
    id: int
    action: Literal["stop", "acknowledge"]


class ShellJobs(Query):
    answer: ClassVar[object] = list[ShellJob]
    op: Literal["jobs"] = "jobs"


class JobOutput(Query):
    answer: ClassVar[object] = str
    op: Literal["job_output"] = "job_output"
    id: int
    lines: int
    characters: int
