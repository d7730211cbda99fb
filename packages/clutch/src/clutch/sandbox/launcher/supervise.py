"""Stays beside a command, and answers the system calls that seccomp holds."""

import _signal  # type: ignore[import-not-found]
import posix
import select
from _struct import pack, unpack

from .libc import Byte, attempt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from clutch.sandbox.policy import Policy

RECEIVE, SEND = 0xC0502100, 0xC0182101


def answer(listener: int, policy: Policy) -> None:
    from .checks import verdict

    notice = (Byte * 80)()
    if attempt("ioctl", listener, RECEIVE, notice):
        return  # The caller was killed meanwhile.
    identity, pid, _, number, _, _, *arguments = unpack("QIIiIQ6Q", notice)
    error = verdict(pid, number, arguments, policy)
    go_on = 0 if error else 1
    attempt("ioctl", listener, SEND, pack("QqiI", identity, 0, -error, go_on))


def serve(listener: int, child: int, policy: Policy) -> NoReturn:
    """Supervise `child` and all that it starts, and end as it does."""
    woken, wake = posix.pipe()
    posix.set_blocking(wake, False)
    _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    # The others reach the whole group, and it is for the shell to say what they mean.
    for number in _signal.SIGCHLD, _signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP:
        _signal.signal(number, lambda *_: None)
    while True:
        while (ended := posix.waitpid(-1, posix.WNOHANG))[0]:
            if ended[0] == child:
                code = posix.waitstatus_to_exitcode(ended[1])
                posix._exit(code if code >= 0 else 128 - code)
        ready, _, _ = select.select([listener, woken], [], [])
        if woken in ready:
            posix.read(woken, 4096)
        elif listener in ready:
            answer(listener, policy)
