"""State that the host keeps."""

from typing import Any, Literal

from pi_extkit.backend import Effect
from pi_extkit.host import Unsent


class AppendEntry(Effect):
    op: Literal["entry"] = "entry"
    kind: str
    data: Any


class Remember(Effect):
    """With `field`, `state` is one more item of that list, and the rest adds to what is known."""

    op: Literal["remember"] = "remember"
    state: Any
    field: str | None = None
    unsent: tuple[Unsent, ...]
    labels: tuple[str, ...]
