"""Stays beside a command, answers the calls that seccomp holds, and reports a failed connection."""

import _signal  # type: ignore[import-not-found]
import posix
from _struct import pack, unpack

from . import connections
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
    attempt("ioctl", listener, SEND, pack("QqiI", identity, 0, -max(error, 0), go_on))


def supervise(listener: int, child: int, policy: Policy) -> int:
    """Answer for `child` and all that it starts. Return its status once it has ended."""
    import select

    woken, wake = posix.pipe()
    posix.set_blocking(wake, False)
    _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    _signal.signal(_signal.SIGCHLD, lambda *_: None)
    while True:
        while (ended := posix.waitpid(-1, posix.WNOHANG))[0]:
            if ended[0] == child:
                return ended[1]
        ready, _, _ = select.select([listener, woken], [], [])
        if woken in ready:
            posix.read(woken, 4096)
        elif listener in ready:
            answer(listener, policy)


def serve(listener: int | None, child: int, policy: Policy) -> NoReturn:
    """Wait for `child`, and end as it does."""
    # These reach the whole group, and it is for the shell to say what they mean.
    for number in _signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP:
        _signal.signal(number, lambda *_: None)
    if listener is None:
        end_with_parent = 1  # The command can do without this process, and nobody would hear it.
        attempt("prctl", end_with_parent, _signal.SIGKILL, 0, 0, 0)
        _, status = posix.waitpid(child, 0)
    else:
        status = supervise(listener, child, policy)
    code = posix.waitstatus_to_exitcode(status)
    try:
        if connections.refused or (policy["own_network"] and connections.failed_in_own_network()):
            posix.write(1, f"\n{connections.NOTE}\n".encode())
    finally:
        posix._exit(code if code >= 0 else 128 - code)
