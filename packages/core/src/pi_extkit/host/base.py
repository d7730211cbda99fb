"""What every concept of the host is made of: values, operations, and the way to a backend."""

from typing import Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable data that passes between a host and an extension."""

    # A session uses few of these models, so each is compiled only when it is first used.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Answer(Value):
    """What a handler may return. Each kind has an `op` of its own."""


Kind = Literal["message", "template", "command", "shell"]
"""What the host makes of a line. Skills count as templates."""


class Image(Value):
    """An image block of a message; `data` is base64."""

    data: str
    mime_type: str


class Effect(Value):
    """An operation that changes something and has no answer. Each has an `op` of its own."""


class Query[AnswerT](Value):
    """An operation that changes nothing, and that the host answers at once."""


class Change[AnswerT](Value):
    """An operation that changes something and says how that went, so it cannot be put off."""


class Dialog[AnswerT](Value):
    """An operation that takes its time, because the user, a program or a model has to answer."""


class Backend(Protocol):
    """Carries out operations, for pi or for a test. Any thread may call it."""

    def apply(self, effect: Effect) -> None: ...

    def query(self, query: Query[Any] | Change[Any]) -> object: ...

    def ask(self, dialog: Dialog[Any]) -> object: ...


class PrivateStore(Protocol):
    """Where a host keeps state outside the session. Changes return whether they worked."""

    @property
    def lasting(self) -> bool:
        """Whether the session can be opened again."""

    def load[ModelT: BaseModel](self, model: type[ModelT]) -> list[ModelT]: ...

    def save(self, state: BaseModel | None) -> bool: ...

    def append(self, item: BaseModel) -> bool: ...


class Calls(Protocol):
    """What the methods of `Host` are written with. `runtime.hosting` implements these."""

    def _apply(self, effect: Effect) -> None: ...

    def _query[AnswerT](self, query: Query[AnswerT] | Change[AnswerT]) -> AnswerT: ...

    def _ask[AnswerT](self, dialog: Dialog[AnswerT]) -> AnswerT: ...

    def _require(self, kind: str, what: str) -> None:
        """Raise unless the caller is a handler of this kind."""


def answer_type(operation: type[Value]) -> Any:
    """Return the type in the brackets of a query's, a change's or a dialog's base class."""
    base: Any = operation.__base__
    return base.__pydantic_generic_metadata__["args"][0]
