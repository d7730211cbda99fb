"""Styled text. It is inert on the terminal, and never wider than it."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from pi_extkit.host.base import Value

Color = Literal["accent", "success", "warning", "error", "muted", "dim"]
"""The user's theme says what each looks like."""


class Span(Value):
    """A piece of a line."""

    text: str
    color: Color | None = None
    bold: bool = False
    right: bool = False
    """In a widget, a header or a footer: from here on, the line is at the right edge."""

    def __init__(
        self, text: str, color: Color | None = None, *, bold: bool = False, right: bool = False
    ) -> None:
        BaseModel.__init__(self, text=text, color=color, bold=bold, right=right)


Line = str | Span | Sequence[str | Span]
Spans = tuple[Span, ...]


def spans(line: Line) -> Spans:
    pieces = line if isinstance(line, Sequence) and not isinstance(line, str) else [line]
    return tuple(piece if isinstance(piece, Span) else Span(piece) for piece in pieces)


class Card(Value):
    """A box in the transcript, whose lines wrap. `details` show while tool output is expanded."""

    lines: tuple[Spans, ...]
    details: tuple[Spans, ...] = ()

    def __init__(self, *lines: Line, details: str | Sequence[Line] = ()) -> None:
        more = [details] if isinstance(details, str) else details
        BaseModel.__init__(self, lines=map(spans, lines), details=map(spans, more))
