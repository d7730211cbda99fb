"""Questions for the user."""

from typing import ClassVar, Literal

from pydantic import Field

from pi_extkit.backend import Dialog


class Select(Dialog):
    answer: ClassVar[object] = int | None
    op: Literal["select"] = "select"
    title: str
    options: tuple[str, ...]
    insist: bool

    timeout: float | None = Field(default=None, gt=0, le=86_400)


class Edit(Dialog):
    answer: ClassVar[object] = str | None
    op: Literal["edit"] = "edit"
    title: str
    text: str

    one_line: bool = False
    """`text` is then only a hint of what to type."""
