"""What events and answers are made of."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable data that passes between a host and an extension."""

    model_config = ConfigDict(frozen=True)


class Answer(Value):
    """What a handler may return. Each kind has an `op` of its own."""


Kind = Literal["message", "template", "command", "shell"]
"""What the host makes of a line. Skills count as templates."""


class Image(Value):
    """An image block of a message; `data` is base64."""

    data: str
    mime_type: str
