"""Which commands earn a turn, and what the model is told. No I/O."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from bang.fresh_shell import is_fleeting
from bang.marks import marks
from pi_extkit import ShellFinished

Mode = Literal["on", "off", "failures"]

STOPPED_BY_SIGNAL = {129, 130, 137, 143}
"""Hang-up, interrupt, kill and terminate: somebody meant the command to stop."""


@dataclass(frozen=True)
class Nudge:
    text: str
    label: str


class Unanswered(BaseModel):
    """The exit codes of the commands whose output the model has not seen."""

    codes: list[int] = Field(default_factory=list)

    def record(self, result: ShellFinished) -> None:
        if result.private or result.cancelled or result.carried:
            return
        if result.exit_code is None or result.exit_code in STOPPED_BY_SIGNAL:
            return
        if "quiet" not in marks(result.command) and not is_fleeting(result.command):
            self.codes.append(result.exit_code)

    def take(self, mode: Mode) -> Nudge | None:
        """Empty the list, and return the one nudge for all of it."""
        codes, self.codes = self.codes, []
        failures = ", ".join(str(code) for code in codes if code)
        if not codes or mode == "off" or (mode == "failures" and not failures):
            return None
        if len(codes) == 1:
            ran = "a shell command; its output is above."
            failed = f" It exited with code {failures}." if failures else ""
        else:
            ran = f"{len(codes)} shell commands; their output is above."
            failed = f" Non-zero exit codes: {failures}." if failures else ""
        return Nudge(
            text=f"The user ran {ran}{failed} Respond to the result, briefly if all is well.",
            label="Output sent to the model" + (f" (exit {failures})" if failures else ""),
        )
