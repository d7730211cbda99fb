"""Run a command on a terminal of its own, joined to ours, and write what it prints to file 3.

Only the command's output is read. Input that it hides is never echoed, so it is never seen here.
File 4 supplies the keys that were typed ahead, and takes back those that the command did not read.
If pi or the terminal goes away, the command is stopped with its children.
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
    from pi_extkit.pi.sweeper.family import Family, end, processes
    from pi_extkit.pi.terminal.plain import PlainText
else:
    sys.path.append(os.path.join(os.path.dirname(__file__), "..", "sweeper"))
    from family import Family, end, processes
    from plain import PlainText

RECORD, TYPED = 3, 4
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


def echoes_lines(terminal: int) -> bool:
    wanted = termios.ECHO | termios.ICANON
    return bool(termios.tcgetattr(terminal)[tty.LFLAG] & wanted == wanted)


def unread(terminal: int) -> bytes:
    tty.setraw(terminal, termios.TCSANOW)  # This makes an unfinished line readable too.
    return os.read(terminal, CHUNK) if select.select([terminal], [], [], 0)[0] else b""


def relay(child: int, master: int, terminal: int, typed: bytes) -> int:
    """Copy both ways until the command has ended, and return its wait status."""
    woken, wake = os.pipe()
    for file in wake, master:
        os.set_blocking(file, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGWINCH, lambda *_: termios.tcsetwinsize(master, termios.tcgetwinsize(0)))
    with open(RECORD, "w", encoding="utf-8") as record:
        text = PlainText(record)

        def show() -> None:
            printed = os.read(master, CHUNK)
            sys.stdout.buffer.write(printed)
            sys.stdout.buffer.flush()
            text.feed(printed)

        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            sources, sinks = ([master, woken], [master]) if typed else ([master, woken, 0], [])
            readable, writable, _ = select.select([*sources, RECORD], sinks, [])
            if RECORD in readable:
                sys.exit(1)  # pi never writes to it, so pi has ended.
            if woken in readable:
                os.read(woken, CHUNK)
            if 0 in readable and not (typed := os.read(0, CHUNK)):
                signal.raise_signal(signal.SIGHUP)  # Our own terminal has gone.
            with suppress(BlockingIOError):
                if master in readable:
                    show()
                if writable:
                    taken = os.write(master, typed)
                    if echoes_lines(terminal):
                        text.expect_echo(typed[:taken])
                    typed = typed[taken:]
        with suppress(OSError):
            for _ in range(BACKLOG):
                show()
        sys.stdout.write(text.close())
    with suppress(OSError):
        os.write(TYPED, unread(terminal) + typed)
    return ended[1]


def main() -> NoReturn:
    for file in RECORD, TYPED:
        os.set_inheritable(file, False)
    for file in 0, 1, TYPED:
        os.set_blocking(file, True)
    with open(TYPED, "rb", closefd=False) as ahead:
        typed = ahead.read()
    modes = termios.tcgetattr(0)
    master, terminal = os.openpty()  # Our copy keeps it open if the command redirects everything.
    termios.tcsetattr(terminal, termios.TCSANOW, modes)
    termios.tcsetwinsize(terminal, termios.tcgetwinsize(0))
    tty.setraw(0, termios.TCSANOW)
    if not (child := os.fork()):
        become(sys.argv[1:], terminal)
    code = None
    try:
        for number in signal.SIGHUP, signal.SIGTERM:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        code = os.waitstatus_to_exitcode(relay(child, master, terminal, typed))
    finally:
        for number in signal.SIGHUP, signal.SIGTERM, signal.SIGTTOU:
            signal.signal(number, signal.SIG_IGN)
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSANOW, modes)
        if code is None:
            end([Family(child, processes())])
    sys.exit(128 - code if code < 0 else code)


main()
