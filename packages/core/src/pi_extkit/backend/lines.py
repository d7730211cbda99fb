"""Lines that an extension enters, or asks about."""

from typing import ClassVar, Literal

from pi_extkit.backend import Effect, Query
from pi_extkit.events import Kind


class Run(Effect):
    op: Literal["run"] = "run"
    line: str
    id: str


class Submit(Effect):
    op: Literal["submit"] = "submit"
    text: str


class KindOf(Query):
    answer: ClassVar[object] = Kind
    op: Literal["kind"] = "kind"
    text: str


class Expand(Query):
    answer: ClassVar[object] = str
    op: Literal["expand"] = "expand"
    text: str
