"""Text for the user."""

from typing import Literal

from pi_extkit.backend import Effect
from pi_extkit.host import Level, Unsent


class Progress(Effect):
    op: Literal["progress"] = "progress"
    text: str


class Notify(Effect):
    op: Literal["notify"] = "notify"
    text: str
    level: Level


class ReturnText(Effect):
    op: Literal["return_text"] = "return_text"
    texts: tuple[str | Unsent, ...]
