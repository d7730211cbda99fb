"""The seccomp filter: which system calls are refused, and which go to the supervisor."""

import errno
import os
import struct
from collections.abc import Iterator
from typing import NamedTuple

from clutch.sandbox.kernel import SCOPES, SOCKET_FILES, TRUNCATE, Layers
from clutch.sandbox.launcher.checks import INET, INET6, UNIX

ALLOW, ASK, REFUSE = 0x7FFF0000, 0x7FC00000, 0x00050000
# The audit id of each architecture, and its column in `NUMBERS`.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
NUMBERS: dict[str, tuple[int | None, int | None]] = {
    "open": (2, None), "openat": (257, 56), "openat2": (437, 437), "truncate": (76, 45),
    "ioctl": (16, 29), "seccomp": (317, 277), "io_uring_setup": (425, 425),
    "socket": (41, 198), "socketpair": (53, 199), "connect": (42, 203), "bind": (49, 200),
    "listen": (50, 201), "sendto": (44, 206), "sendmsg": (46, 211), "sendmmsg": (307, 269),
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240), "pidfd_send_signal": (424, 424),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466), "file_setattr": (469, 469),
    "access": (21, None), "faccessat": (269, 48),
}  # fmt: skip
# How each call names its file: the places of its descriptor, its path and its flags.
FILE_CALLS: dict[tuple[int | None, int | None, int | str | None], str] = {
    (None, 0, None): "chmod chown utime utimes setxattr removexattr",
    (None, 0, "nofollow"): "lchown lsetxattr lremovexattr",
    (0, None, None): "fchmod fchown fsetxattr fremovexattr",
    (0, 1, None): "fchmodat futimesat",
    (0, 1, 2): "setxattrat removexattrat",
    (0, 1, 3): "fchmodat2 utimensat",
    (0, 1, 4): "fchownat file_setattr",
}
NETLINK = 16
STREAM, DATAGRAM, SEQPACKET, TYPE_BITS, NONBLOCK = 1, 2, 5, 0xF, 0o4000
WORD, FAST_OPEN, ACCESS_BITS, O_TRUNC = 0xFFFFFFFF, 0x20000000, 0o3, 0o1000
SET_FLAGS, SET_ATTRIBUTES = 0x40086602, 0x401C5820

Question = tuple[str | int | None, ...]
"""What the supervisor has to check, and where among the call's arguments."""
Filter = tuple[int, bytes, dict[int, Question]]
"""The number of `seccomp` itself, the program, and the question for each call that it holds."""


class Rule(NamedTuple):
    call: str
    action: int
    conditions: tuple[tuple[int, int, int], ...] = ()
    """An argument's place, a mask, and what the masked argument must be."""
    question: Question = ()


def _sockets(layers: Layers, *, network: bool) -> Iterator[Rule]:
    own_network = layers.namespaces and not network
    shared_network = not layers.namespaces and not network
    streams = [(1, TYPE_BITS, kind) for kind in (STREAM, SEQPACKET)]
    # A datagram names its address in a place that no filter can read.
    unix_kinds = [()] if layers.landlock >= SOCKET_FILES else [(kind,) for kind in streams]
    # Where nothing can judge a connection, a command gets no socket that could make one.
    judged = layers.supervisor or layers.landlock >= SOCKET_FILES
    for call in ("socket", "socketpair") if judged else ("socketpair",):
        yield from (Rule(call, ALLOW, ((0, WORD, UNIX), *kind)) for kind in unix_kinds)
    for family in (0, WORD, INET), (0, WORD, INET6):
        if not shared_network:
            yield Rule("socket", ALLOW, (family,))
        elif layers.supervisor:
            for protocol in 0, 6:
                yield Rule("socket", ALLOW, (family, streams[0], (2, WORD, protocol)))
            # Resolvers use this kind. Other datagram sockets mostly ask about local addresses.
            resolver = 1, TYPE_BITS | NONBLOCK, DATAGRAM | NONBLOCK
            yield Rule("socket", ASK, (family, resolver), ("unreachable",))
    yield Rule("socket", ALLOW, ((0, WORD, NETLINK),))
    for call in "socket", "socketpair":
        yield Rule(call, REFUSE | errno.EACCES, ((0, WORD, UNIX),))
        yield Rule(call, REFUSE | errno.ENETUNREACH)
    if shared_network:
        for call, flags in ("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3):
            yield Rule(call, REFUSE | errno.ENETUNREACH, ((flags, FAST_OPEN, FAST_OPEN),))
        yield from (Rule(call, ASK, question=(call,)) for call in ("bind", "listen"))
    if shared_network or layers.landlock < SOCKET_FILES:
        yield Rule("connect", ASK, question=("connect", network or own_network))


def _files(layers: Layers) -> Iterator[Rule]:
    for places, calls in FILE_CALLS.items():
        yield from (Rule(call, ASK, question=("file", *places)) for call in calls.split())
    for request in SET_FLAGS, SET_ATTRIBUTES:
        yield Rule("ioctl", ASK, ((1, WORD, request),), ("file", 0, None, None))
    if layers.landlock < TRUNCATE:
        yield Rule("truncate", ASK, question=("file", None, 0, None))
        yield Rule("openat2", REFUSE | errno.ENOSYS)
        for call, flags in ("open", 1), ("openat", 2):
            for access in 0, ACCESS_BITS:  # Neither opens for writing.
                condition = flags, ACCESS_BITS | O_TRUNC, access | O_TRUNC
                yield Rule(call, REFUSE | errno.EROFS, (condition,))


def _signals() -> Iterator[Rule]:
    for call in "kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo":
        yield Rule(call, ASK, question=("signal", 2 if "tg" in call else 1))
    yield Rule("pidfd_send_signal", ASK, question=("signal_by_descriptor",))


def _access() -> Iterator[Rule]:
    """Shells ask through `faccessat2`, so their `test -w` still gets the mount's answer."""
    yield Rule("access", ASK, ((1, WORD, os.W_OK),), ("access", None, 0))
    yield Rule("faccessat", ASK, ((2, WORD, os.W_OK),), ("access", 0, 1))


def _unsupervised(rules: list[Rule]) -> Iterator[Rule]:
    """Refuse each change to a file that the supervisor would have judged."""
    for rule in rules:
        if rule.action != ASK:
            yield rule
        elif rule.question[0] == "file":
            yield Rule(rule.call, REFUSE | errno.EPERM, rule.conditions)


def build(layers: Layers, *, network: bool, write: bool, access: bool) -> Filter:
    """Raises `LookupError` on an architecture whose system calls are not listed here."""
    if (machine := os.uname().machine) not in MACHINES:
        raise LookupError(f"seccomp is not set up for {machine}")
    audit, column = MACHINES[machine]
    rules = [Rule("io_uring_setup", REFUSE | errno.ENOSYS), *_sockets(layers, network=network)]
    rules += [] if layers.namespaces or write else _files(layers)
    rules += [] if layers.landlock >= SCOPES else _signals()
    rules += _access() if access else []
    rules = rules if layers.supervisor else list(_unsupervised(rules))

    load, mask, jump_equal, jump_at_least, give = 0x20, 0x54, 0x15, 0x35, 0x06
    foreign = give, 0, 0, REFUSE | errno.ENOSYS  # Another ABI numbers its calls differently.
    program = [(load, 0, 0, 4), (jump_equal, 1, 0, audit), foreign]
    program += [(load, 0, 0, 0), (jump_at_least, 0, 1, 0x40000000), foreign]
    questions: dict[int, Question] = {}
    for rule in rules:
        if (number := NUMBERS[rule.call][column]) is None:
            continue
        # Built from its end, so that each failed test knows how far to jump.
        block = [(give, 0, 0, rule.action)]
        for place, bits, value in rule.conditions:
            test = jump_equal, 0, len(block), value
            block[:0] = (load, 0, 0, 16 + 8 * place), (mask, 0, 0, bits), test
        program += (load, 0, 0, 0), (jump_equal, 0, len(block), number), *block
        questions |= {number: rule.question} if rule.question else {}
    program.append((give, 0, 0, ALLOW))
    syscall = NUMBERS["seccomp"][column]
    assert syscall
    return syscall, b"".join(struct.pack("HBBI", *one) for one in program), questions
