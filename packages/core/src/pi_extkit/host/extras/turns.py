"""What goes to the model in a run, what comes of it, and questions outside the conversation."""

from typing import Literal, Protocol

from pydantic import BaseModel, Field

from pi_extkit.host.base import Answer, Calls, Dialog, Value
from pi_extkit.host.tools import ToolCall


class Prompt(Value):
    """The user has submitted a message or a template, which nothing has expanded yet."""

    text: str
    when: Literal["idle", "now", "later"] = "idle"
    """Whether the agent rests, or else whether the message is for this run or for after it."""


class Reword(Answer):
    """Answer to `Prompt`: send this instead. The next extension gets the new text."""

    op: Literal["reword"] = "reword"
    text: str = Field(min_length=1)

    def __init__(self, text: str) -> None:
        BaseModel.__init__(self, text=text)


class FirstRequest(Value):
    """The model is about to be asked for the first time in this session."""


class Instructions(Answer):
    """Answer to `FirstRequest`: add this to the system prompt, for the rest of the session."""

    op: Literal["instructions"] = "instructions"
    text: str

    def __init__(self, text: str) -> None:
        BaseModel.__init__(self, text=text)


class TurnStart(Value):
    """The agent asks the model. A run has one turn for each reply."""


class TurnEnd(Value):
    """The model has replied, and the tools that it called have finished."""


class ToolFinished(ToolCall):
    """A tool has run, and the model is about to get what `Host.tool_output` fetches."""

    is_error: bool = False


class Amend(Answer):
    """Answer to `ToolFinished`: the result has this text instead. Its images stay.

    Unless the new text holds all of the old, the details that the host stores beside it go too.
    """

    op: Literal["amend"] = "amend"
    text: str
    is_error: bool | None = None
    """By default, as it was."""

    def __init__(self, text: str, *, is_error: bool | None = None) -> None:
        BaseModel.__init__(self, text=text, is_error=is_error)


class ModelAnswer(Value):
    text: str = ""
    problem: str = ""


class AskModel(Dialog[ModelAnswer | None]):
    op: Literal["ask_model"] = "ask_model"
    prompt: str
    system: str
    model: str | None
    timeout: float = Field(gt=0, le=86_400)


class TurnCalls(Calls, Protocol):
    def ask_model(
        self, prompt: str, *, system: str = "", model: str | None = None, timeout: float = 300
    ) -> str:
        """Ask a model one question, with no tools and outside the conversation.

        `model` is a `Model.id`. Other handlers run while this waits. If no whole answer comes,
        it raises `RuntimeError` with the cause.
        """
        asked = AskModel(prompt=prompt, system=system, model=model, timeout=timeout)
        answer = self._ask(asked) or ModelAnswer(problem="it was cancelled")
        if answer.problem:
            raise RuntimeError(f"the model gave no answer: {answer.problem}")
        return answer.text
