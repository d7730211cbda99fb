"""What a terminal's output leaves on the screen, line by line."""

import codecs
import re
from typing import TextIO

_TOKEN = re.compile(
    r"(?P<text>[^\x00-\x08\n-\x1f\x7f-\x9f]+)"
    r"|\x1b\[(?P<numbers>[0-?]*)[ -/]*(?P<final>[@-~])"
    r"|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)"
    r"|(?P<unfinished>\x1b(?:\[[ -?]*|[\]PX^_][^\x07\x1b]*\x1b?|[ -/]*)\Z)"
    r"|\x1b[ -/]*[0-~]"
    r"|.",
    re.DOTALL,
)
_OTHER_SCREEN = {"?47", "?1047", "?1049"}
FULL_SCREEN = "[A full-screen program ran here. What it drew is left out.]\n"
LINE_LIMIT = 1 << 16
"""A longer line can no longer be overwritten, and a longer sequence is dropped."""


class PlainText:
    """Follows movement within a line, as progress bars and line editors use it."""

    def __init__(self, record: TextIO) -> None:
        self._record = record
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._rest = self._line = ""
        self._column = 0
        self._echoes: list[bytes] = []
        self._full_screen = False

    def expect_echo(self, typed: bytes) -> None:
        """Leave out the echo of these keys, unless a prompt asked for them.

        They may be a password for a program that has not yet turned the echo off.
        """
        if not self._line:
            self._echoes += re.findall(rb"[^\x00-\x1f\x7f]+", typed)

    def feed(self, data: bytes) -> None:
        while self._echoes and self._echoes[0] in data:
            data = data.replace(self._echoes.pop(0), b"", 1)
        text, self._rest = self._rest + self._decoder.decode(data), ""
        for token in _TOKEN.finditer(text):
            if token["unfinished"]:
                self._rest = token[0] if len(token[0]) < LINE_LIMIT else token[0][:2]
            elif token["final"] in ("h", "l") and _OTHER_SCREEN & {token["numbers"]}:
                entering = token["final"] == "h"
                if entering and not self._full_screen:
                    self._end_line("\n" * bool(self._line) + FULL_SCREEN)
                self._full_screen = entering
            elif not self._full_screen:
                self._draw(token)

    def close(self) -> str:
        """Return what puts the terminal back on a fresh line of its usual screen."""
        restore = "\x1b[?1049l" * self._full_screen + "\r\n" * bool(self._line)
        self._end_line("")
        return restore

    def _draw(self, token: re.Match[str]) -> None:
        line, column = self._line, self._column
        digits = (token["numbers"] or "")[:4]
        number = int(digits) if digits.isdigit() else 0
        if text := token["text"]:
            self._column += len(text)
            self._line = line[:column].ljust(column) + text + line[self._column :]
            if len(self._line) > LINE_LIMIT:
                self._end_line("")
            return
        match token["final"] or token[0]:
            case "\n":
                self._end_line("\n")
            case "\r":
                self._column = 0
            case "\b" | "D":
                self._column = max(0, column - (number or 1))
            case "C":
                self._column = min(column + (number or 1), LINE_LIMIT)
            case "G":
                self._column = max(0, number - 1)
            case "K":
                self._line = line[:column] if number == 0 else ""
            case "P":
                self._line = line[:column] + line[column + (number or 1) :]
            case "@":
                self._line = (line[:column] + " " * (number or 1) + line[column:])[:LINE_LIMIT]

    def _end_line(self, ending: str) -> None:
        self._record.write((self._line.rstrip(" ") if ending else self._line) + ending)
        self._line, self._column = "", 0
