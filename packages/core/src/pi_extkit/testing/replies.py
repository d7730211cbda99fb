"""What the scripted model can be told to answer."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Point = Literal["start", "reasoning", "text", "arguments", "finish"]


class Call:
    """A tool call, such as `Call("bash", command="ls")`."""

    def __init__(self, name: str, /, **arguments: object) -> None:
        self.name = name
        self.arguments = arguments


@dataclass
class Reply:
    """One answer. With `hold`, it stops at that point until `release` is called."""

    text: str = ""
    calls: Sequence[Call] = ()
    hold: Point | None = None
    status: int = 200
    """Any other status makes `text` the error message."""
    prompt_tokens: int = 10
    reasoning: str = ""
    """Streamed ahead of the text, and signed where the API has signatures."""
    call_id: str | None = None
    """The one id that all of its calls get, as with some providers. An empty one is left out."""
    released: threading.Event = field(default_factory=threading.Event)

    def release(self) -> None:
        self.released.set()

    def pause(self, point: Point) -> None:
        if self.hold == point:
            self.released.wait(120)
