"""Work that the host has a program or a model do."""

from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field

from pi_extkit.backend import Dialog
from pi_extkit.events import Value
from pi_extkit.facts import ProgramResult


class Execute(Dialog):
    answer: ClassVar[object] = ProgramResult
    op: Literal["execute"] = "execute"
    command: tuple[str, ...] = Field(min_length=1)
    cwd: Path
    input: str
    timeout: float = Field(gt=0, le=86_400)
    read_only: bool


class ModelAnswer(Value):
    text: str = ""
    problem: str = ""


class AskModel(Dialog):
    answer: ClassVar[object] = ModelAnswer
    op: Literal["ask_model"] = "ask_model"
    prompt: str
    system: str
    model: str | None
    timeout: float = Field(gt=0, le=86_400)
