"""Judges the system calls that seccomp holds, where the kernel cannot do so by itself.

A call is allowed if it concerns the command's own files, sockets or processes. The kernel then
reads the call's arguments again, so this stops mistakes, not a program that sets out to race it.
"""

import errno
import os
import sys

from . import connections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from clutch.sandbox.policy import Policy

UNIX, INET, INET6 = 1, 2, 10
HERE, NOFOLLOW = -100, 0x100
SUCCEED = -1
"""In the place of an errno: the call returns 0 without being made."""

bound: set[str] = set()
"""The sockets that the command has been allowed to bind to loopback."""


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def parent_and_group(pid: int) -> tuple[int, int]:
    _, parent, group = read(f"/proc/{pid}/stat").rpartition(b")")[2].split()[:3]
    return int(parent), int(group)


def is_ours(pid: int) -> bool:
    while pid > 1 and pid != os.getpid():
        pid = parent_and_group(pid)[0]
    return pid == os.getpid()


def our_processes() -> list[int]:
    found = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            found += [pid] * is_ours(pid)
        except OSError:
            continue  # It has just ended.
    return found


def owns_socket(inodes: list[bytes]) -> bool:
    links = {f"socket:[{int(inode)}]" for inode in inodes}
    for pid in our_processes() if links else ():
        try:
            folder = f"/proc/{pid}/fd"
            if any(
                os.path.basename(os.path.realpath(f"{folder}/{n}")) in links
                for n in os.listdir(folder)
            ):
                return True
        except OSError:
            continue
    return False


class Call:
    """One held system call. Each check returns an errno, or 0 to allow it."""

    def __init__(self, pid: int, arguments: list[int], policy: Policy) -> None:
        self.process = f"/proc/{pid}"
        self.arguments = arguments
        self.policy = policy
        self.writable = [*policy["shared"], *policy["writable"], "/dev/pts"]

    def number(self, place: int) -> int:
        """Read an argument as a C `int`."""
        return (self.arguments[place] + 2**31) % 2**32 - 2**31

    def memory(self, place: int, size: int) -> bytes:
        with open(f"{self.process}/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, self.arguments[place])

    def resolve(self, base: int, name: bytes, *, follow: bool = True) -> str:
        path = os.fsdecode(name.partition(b"\0")[0])
        for own, callers in (
            ("/proc/self/", "/"),
            ("/dev/fd/", "/fd/"),
            ("/dev/std", "/root/dev/std"),
        ):
            if path.startswith(own):
                path = self.process + callers + path.removeprefix(own)
        start = f"{self.process}/cwd" if base == HERE else f"{self.process}/fd/{base}"
        folder, last = os.path.split(os.path.join(start, path) if path else start)
        if follow or not path or last in ("", ".", ".."):
            return os.path.realpath(os.path.join(folder, last))
        return os.path.join(os.path.realpath(folder), last)

    def file(self, descriptor: int | None, path: int | None, flags: int | str | None) -> int:
        base = HERE if descriptor is None else self.number(descriptor)
        name = self.memory(path, 4096) if path is not None and self.arguments[path] else b""
        follow = not (self.arguments[flags] & NOFOLLOW if isinstance(flags, int) else flags)
        target = self.resolve(base, name, follow=follow)
        inside = any(f"{target}/".startswith(f"{folder}/") for folder in self.writable)
        # A pipe has no path, and for a file that is missing the kernel has the better answer.
        return 0 if inside or not os.path.lexists(target) else errno.EROFS

    def access(self, descriptor: int | None, path: int) -> int:
        """Gradle will not start in a folder that it is told is read-only, though it needs none."""
        base = HERE if descriptor is None else self.number(descriptor)
        target = self.resolve(base, self.memory(path, 4096))
        inside = f"{target}/".startswith(f"{self.policy['seems_writable']}/")
        return SUCCEED if inside and os.path.isdir(target) else 0

    def unreachable(self) -> int:
        connections.refused.append(errno.ENETUNREACH)
        return errno.ENETUNREACH

    def address(self) -> tuple[int, bytes]:
        raw = self.memory(1, min(self.number(2), 128))
        return int.from_bytes(raw[:2], sys.byteorder), raw[2:]

    def on_loopback(self, family: int, address: bytes) -> bool:
        host = address[2:6] if family == INET else address[6:22]
        host = host.removeprefix(bytes(10) + b"\xff\xff")
        return host == bytes(15) + b"\x01" or (len(host) == 4 and host[0] == 127)

    def socket(self) -> str:
        return f"{self.process}/fd/{self.number(0)}"

    def bind(self) -> int:
        family, address = self.address()
        if family in (INET, INET6):
            if not self.on_loopback(family, address):
                return errno.EACCES
            bound.add(os.readlink(self.socket()))
        return 0

    def listen(self) -> int:
        """The kernel would bind a socket that has no address to every interface."""
        kind = os.getxattr(self.socket(), "system.sockprotoname")  # type: ignore[attr-defined,unused-ignore]
        unbound = kind.startswith(b"TCP") and os.readlink(self.socket()) not in bound
        return errno.EACCES if unbound else 0

    def connect(self, any_host: bool) -> int:
        family, address = self.address()
        if family == UNIX:
            return self.connect_unix(address)
        if any_host or family not in (INET, INET6):
            return 0
        if not self.on_loopback(family, address):
            return self.unreachable()
        port = b":%04X" % int.from_bytes(address[:2], "big")
        tables = filter(os.path.exists, [f"{self.process}/net/tcp", f"{self.process}/net/tcp6"])
        rows = [row.split() for table in tables for row in read(table).splitlines()[1:]]
        listening = [row[9] for row in rows if row[3] == b"0A" and row[1].endswith(port)]
        # Others may listen on the same port, at another address.
        if not all(owns_socket([inode]) for inode in listening):
            connections.refused.append(errno.ECONNREFUSED)
            return errno.ECONNREFUSED
        return 0 if listening else errno.ECONNREFUSED

    def connect_unix(self, address: bytes) -> int:
        rows = [row.split(maxsplit=7) for row in read(f"{self.process}/net/unix").splitlines()[1:]]
        named = [(row[6], row[7]) for row in rows if len(row) == 8]
        if address.startswith(b"\0"):
            matching = [inode for inode, name in named if name == address.replace(b"\0", b"@")]
        elif os.path.exists(target := self.resolve(HERE, address)):
            if target in self.policy["agents"]:
                return 0
            matching = [inode for inode, name in named if self.resolve(HERE, name) == target]
        else:
            return errno.ENOENT
        return 0 if owns_socket(matching) else errno.EACCES

    def signal(self, place: int) -> int:
        target = self.number(0)
        if self.number(place) == 0:
            return 0
        if target > 0:
            return self.signal_to(target)
        group = -target or parent_and_group(int(os.path.basename(self.process)))[1]
        return 0 if target != -1 and self.signal_to(group) != errno.EPERM else errno.EPERM

    def signal_by_descriptor(self) -> int:
        about = read(f"{self.process}/fdinfo/{self.number(0)}")
        return self.signal_to(int(about.partition(b"\nPid:")[2].split()[0]))

    def signal_to(self, pid: int) -> int:
        if not os.path.exists(f"/proc/{pid}"):
            return 0
        return 0 if is_ours(pid) else errno.EPERM


def verdict(pid: int, number: int, arguments: list[int], policy: Policy) -> int:
    """Return an errno, or 0 to allow the call."""
    check, *places = policy["filter"][2][number]
    try:
        error: int = getattr(Call(pid, arguments, policy), str(check))(*places)
    except OSError, ValueError, IndexError, OverflowError:
        return errno.EPERM
    return error
