"""Run a command on a terminal of its own, joined to ours, and write what it prints to file 3.

Only the command's output is read. Input that it hides is never echoed, so it is never seen here.
"""

import os
import select
import signal
import sys
import termios
import tty
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from pi_extkit.pi.terminal.plain import PlainText
else:
    from plain import PlainText

RECORD = 3
CHUNK = 1 << 16
BACKLOG = 64
"""Reads that empty a terminal, even if the command has left children that go on printing."""


def become(command: list[str], terminal: int) -> NoReturn:
    os.login_tty(terminal)
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", flush=True)
        os._exit(127)


def relay(child: int, master: int) -> int:
    """Copy both ways until the command has ended, and return its wait status."""
    woken, wake = os.pipe()
    for file in wake, master:
        os.set_blocking(file, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGWINCH, lambda *_: termios.tcsetwinsize(master, termios.tcgetwinsize(0)))
    typed = b""
    with open(RECORD, "w", encoding="utf-8") as record:
        text = PlainText(record)

        def show() -> None:
            printed = os.read(master, CHUNK)
            sys.stdout.buffer.write(printed)
            sys.stdout.buffer.flush()
            text.feed(printed)

        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            sources, sinks = ([master, woken], [master]) if typed else ([master, woken, 0], [])
            readable, writable, _ = select.select(sources, sinks, [])
            if woken in readable:
                os.read(woken, CHUNK)
            if 0 in readable and not (typed := os.read(0, CHUNK)):
                signal.raise_signal(signal.SIGHUP)  # Our own terminal has gone.
            with suppress(BlockingIOError):
                if master in readable:
                    show()
                if writable:
                    typed = typed[os.write(master, typed) :]
        with suppress(OSError):
            for _ in range(BACKLOG):
                show()
        sys.stdout.write(text.close())
    return ended[1]


def main() -> NoReturn:
    os.set_inheritable(RECORD, False)
    for file in 0, 1:
        os.set_blocking(file, True)
    modes = termios.tcgetattr(0)
    master, terminal = os.openpty()  # Our copy keeps it open if the command redirects everything.
    termios.tcsetattr(terminal, termios.TCSANOW, modes)
    termios.tcsetwinsize(terminal, termios.tcgetwinsize(0))
    tty.setraw(0, termios.TCSANOW)
    try:
        if not (child := os.fork()):
            become(sys.argv[1:], terminal)
        code = os.waitstatus_to_exitcode(relay(child, master))
    finally:
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSANOW, modes)
    sys.exit(128 - code if code < 0 else code)


main()
