"""The three things that a host is made of: effects to apply, queries to answer, dialogs to await.

A new `Host` call is one model here, one method in `hosting/`, and one handler in each backend.
"""

from typing import TYPE_CHECKING, Any, Protocol

from pydantic import BaseModel

from pi_extkit import lazy
from pi_extkit.events import Value

if TYPE_CHECKING:
    from pi_extkit.backend import dialogs as dialogs
    from pi_extkit.backend import display as display
    from pi_extkit.backend import errands as errands
    from pi_extkit.backend import lines as lines
    from pi_extkit.backend import models as models
    from pi_extkit.backend import session as session
    from pi_extkit.backend import shell as shell
else:
    __getattr__ = lazy.submodules(
        __name__, "dialogs", "display", "errands", "lines", "models", "session", "shell"
    )


class Effect(Value):
    """A change. Like a query or a dialog, each kind has an `op` of its own."""


class Query(Value):
    """A question that the host answers at once, with the type in the class's `answer`."""


class Dialog(Value):
    """One that takes its time: the user, a program or a model has to answer."""


class Backend(Protocol):
    """Each method may be called from any thread. A query or dialog returns its `answer`."""

    def apply(self, effect: Effect) -> None: ...

    def query(self, query: Query) -> Any: ...

    def ask(self, dialog: Dialog) -> Any: ...


class PrivateStore(Protocol):
    """Where a host keeps state outside the session. Changes return whether they worked."""

    @property
    def lasting(self) -> bool:
        """Whether the session can be opened again."""

    def load[ModelT: BaseModel](self, model: type[ModelT]) -> list[ModelT]: ...

    def save(self, state: BaseModel | None) -> bool: ...

    def append(self, item: BaseModel) -> bool: ...
