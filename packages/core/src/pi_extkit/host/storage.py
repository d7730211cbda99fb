"""State that the host keeps. `runtime.hosting` implements these calls."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from pi_extkit.host.base import Calls, Effect
from pi_extkit.host.screen import Unsent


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


class StorageCalls(Calls, Protocol):
    def read_entries(self, kind: str) -> Sequence[object]:
        """Return the data of the active branch's entries, oldest first. See `Api.entries`."""

    def append_entry(self, kind: str, data: BaseModel) -> None:
        """Add an entry, which no model sees, to the active branch."""

    def remember(
        self, state: BaseModel, *, unsent: Iterable[Unsent] = (), labels: Iterable[str] = ()
    ) -> None:
        """Keep `state` in the host's memory, in case the extension's process has to restart.

        If it cannot restart, the host puts `unsent` in the editor and drops the private state.
        `labels` are those of the messages that this extension holds and is going to send.
        """

    def remember_item(
        self,
        field: str,
        item: BaseModel,
        *,
        unsent: Iterable[Unsent] = (),
        labels: Iterable[str] = (),
    ) -> None:
        """Add to a list of the remembered state, and to `unsent` and `labels`, in constant time."""

    def recall[ModelT: BaseModel](self, model: type[ModelT]) -> ModelT | None:
        """Return what was last remembered in this session."""

    def save_private(self, state: BaseModel | None) -> bool:
        """Keep `state` with this session but outside its file; `None` removes it.

        Return whether it will be there when the session is next opened.
        """

    def save_private_item(self, item: BaseModel) -> bool:
        """Add to the list that is the last field of the saved state, in constant time."""

    def load_private[ModelT: BaseModel](self, model: type[ModelT]) -> list[ModelT]:
        """Take over the private state that earlier processes left for this session."""
