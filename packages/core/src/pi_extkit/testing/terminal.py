"""A program in a pseudo-terminal, and its screen."""

import codecs
import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyte.screens import Char


# Sequences that pyte would print: strings for the terminal itself, and keyboard protocols.
_FOREIGN = re.compile(r"\x1b[\]_P].*?(?:\x07|\x1b\\)|\x1b\[[<>=][\d;]*[a-z]|\x1b\[\?\d*[un]", re.S)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*|[\]_P][^\x07\x1b]*\x1b?)?\Z")
_FRAME_START, _FRAME_END = "\x1b[?2026h", "\x1b[?2026l"


class Keys:
    """What a terminal sends for some keys."""

    ENTER = "\r"
    ESCAPE = "\x1b[27u"
    """Unambiguous, so another key may follow at once."""
    BACKSPACE = "\x7f"
    TAB = "\t"
    UP = "\x1b[A"
    DOWN = "\x1b[B"
    RIGHT = "\x1b[C"
    HOME = "\x1b[H"
    END = "\x1b[F"
    PAGE_UP = "\x1b[5~"
    PAGE_DOWN = "\x1b[6~"
    CTRL_ENTER = "\x1b[13;5u"
    ALT_ENTER = "\x1b[13;3u"
    ALT_UP = "\x1b[1;3A"
    ALT_E = "\x1be"
    ALT_S = "\x1bs"
    CTRL_U = "\x15"


class Terminal:
    """Runs `command` and emulates its terminal. Every wait is for a condition."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        columns: int = 100,
        rows: int = 40,
    ) -> None:
        import termios

        import pyte

        self.arguments = command[1:]
        self.output: list[tuple[float, bytes]] = []
        """All that was printed, with the `time.perf_counter()` of its arrival."""
        self.printed = threading.Condition()
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.Stream(self._screen)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._lines: dict[int, str] = {}
        self._fed = 0
        self._rest = ""
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (rows, columns))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
        )
        os.close(slave)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def press(self, *keys: str) -> None:
        """Type text and keys, all in one burst."""
        data = memoryview("".join(keys).encode(errors="surrogateescape"))
        while data:
            data = data[os.write(self._master, data) :]

    def paste(self, text: str) -> None:
        self.press(f"\x1b[200~{text}\x1b[201~")

    def resize(self, columns: int, rows: int) -> None:
        import termios

        self._emulate()
        self._screen.resize(rows, columns)
        termios.tcsetwinsize(self._master, (rows, columns))
        self.process.send_signal(signal.SIGWINCH)

    @property
    def lines(self) -> list[str]:
        self._emulate()
        screen = self._screen
        for y in screen.dirty:
            row = screen.buffer[y]
            self._lines[y] = "".join([row[x].data for x in range(screen.columns)]).rstrip()
        screen.dirty.clear()
        return [self._lines[y] for y in range(screen.lines)]

    @property
    def screen(self) -> str:
        return "\n".join(self.lines)

    @property
    def cells(self) -> list[list[Char]]:
        """The screen with its colours, as pyte's characters."""
        self._emulate()
        screen = self._screen
        return [[screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines)]

    def until[T](self, condition: Callable[[], T], what: str = "", timeout: float = 20) -> T:
        """Wait until `condition()` is true, and return it. A failure shows the screen."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise AssertionError(f"waited in vain for {what or condition}:\n{self.screen}")
            with self.printed:
                if self._fed == len(self.output):
                    self.printed.wait(0.02)  # The condition may be about something off screen.
            self._emulate()
        return result

    def see(self, text: str, timeout: float = 20) -> None:
        self.until(lambda: text in self.screen, repr(text), timeout)

    def see_no(self, text: str) -> None:
        self.until(lambda: text not in self.screen, f"{text!r} to go")

    def close(self) -> None:
        if self._master < 0:
            return
        self.process.terminate()  # pi then stops the commands that it has started.
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.process.kill()
        self.process.wait()
        self._reader.join(5)
        os.close(self._master)
        self._master = -1

    def _read(self) -> None:
        with suppress(OSError):
            while data := os.read(self._master, 1 << 16):
                with self.printed:
                    self.output.append((time.perf_counter(), data))
                    self.printed.notify_all()
                if b"\x1b[c" in data:  # Programs ask this last, to learn that no more answers come.
                    os.write(self._master, b"\x1b[?62c" * data.count(b"\x1b[c"))

    def _emulate(self) -> None:
        new = self.output[self._fed :]
        self._fed += len(new)
        text = self._rest + self._decoder.decode(b"".join(data for _, data in new))
        # Show whole frames only, as a terminal with synchronised output does.
        cut = text.rfind(_FRAME_START)
        if cut <= text.rfind(_FRAME_END):
            unfinished = _UNFINISHED.search(text, max(0, len(text) - 4096))
            cut = unfinished.start() if unfinished else len(text)
        self._rest = text[cut:]
        self._stream.feed(_FOREIGN.sub("", text[:cut]))
