"""Closes the sandbox around this process, and then becomes the shell.

It runs once per command, with `python -I -S`, so it imports as little as it can. Its arguments are
its own folder, the policy's file, the shell and the caller's LC_CTYPE. The command arrives on
descriptor 3. Any failure ends it before the shell starts.
"""

import _signal  # type: ignore[import-not-found]
import ctypes
import marshal
import os
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from clutch.sandbox.policy import Policy

libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(one) if isinstance(one, int) else one for one in arguments]
    result: int = getattr(libc, name)(*words)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name} {arguments[0]!r}: {os.strerror(number)}")
    return result


def enter_namespaces(policy: "Policy") -> None:
    mounts, ipc, users, network = 0x20000, 0x8000000, 0x10000000, 0x40000000
    wanted = mounts | ipc | (0 if policy["network"] else network)
    user, group = os.geteuid(), os.getegid()
    # Root needs no user namespace, and in one could not read other users' files.
    if user or libc.unshare(wanted):
        call("unshare", wanted | users)
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, line in maps.items():
            with open(f"/proc/self/{name}", "wb", buffering=0) as file:
                file.write(line.encode())
    if not policy["network"]:
        set_flags, up = 0x8914, 0x1
        handle = call("socket", 2, 2, 0)
        call("ioctl", handle, set_flags, struct.pack("16sH22x", b"lo", up))
        os.close(handle)
    if not policy["write"]:
        make_read_only(policy)


def make_read_only(policy: "Policy") -> None:
    open_tree, move_mount, mount_setattr = 428, 429, 442
    here, recursive, clone, nofollow, from_descriptor = -100, 0x8000, 0x1, 0x100, 0x4
    read_only, private = 0x1, 0x40000

    def copy(paths: list[str]) -> list[tuple[int, bytes]]:
        """Take each path's mounts as they are now. One that has gone needs nothing."""
        copies = []
        for path in map(os.fsencode, paths):
            try:  # noqa: SIM105
                copies.append(
                    (call("syscall", open_tree, here, path, clone | recursive | nofollow), path)
                )
            except FileNotFoundError:
                pass
        return copies

    def attach(copies: list[tuple[int, bytes]]) -> None:
        for tree, path in copies:
            call("syscall", move_mount, tree, b"", here, path, from_descriptor)
            os.close(tree)

    def set_everywhere(attributes: int, propagation: int) -> None:
        change = struct.pack("4Q", attributes, 0, propagation, 0)
        call("syscall", mount_setattr, here, b"/", recursive, change, len(change))

    set_everywhere(0, private)
    shared, own = copy(policy["shared"]), copy(policy["writable"])
    set_everywhere(read_only, 0)
    kept = copy(policy["kept"])
    attach([*shared, *kept, *own])
    os.chdir(os.getcwd())  # It may lie under one of the new mounts.


def apply_landlock(policy: "Policy") -> None:
    create_ruleset, add_rule, restrict_self = 444, 445, 446
    version = policy["landlock"]
    on_files = 1 << 1 | (1 << 14 if version >= 3 else 0)  # Write and truncate.
    on_folders = on_files | 0x1FF0 | (1 << 13 if version >= 2 else 0)  # Remove, make and move.
    socket_files = 1 << 16 if version >= 9 else 0
    scopes = 0x3 if version >= 6 else 0  # Abstract sockets and signals.
    handled = struct.pack("3Q", on_folders | socket_files, 0, scopes)
    ruleset = call("syscall", create_ruleset, handled, len(handled), 0)
    opened = [*policy["devices"], *policy["shared"], *policy["writable"]]
    for path in ["/"] if policy["write"] else opened:
        try:
            handle = os.open(path, os.O_PATH)  # type: ignore[attr-defined,unused-ignore]
        except FileNotFoundError:
            continue
        rights = on_folders if os.path.isdir(path) else on_files
        call("syscall", add_rule, ruleset, 1, struct.pack("=Qi", rights, handle), 0)
        os.close(handle)
    call("syscall", restrict_self, ruleset, 0)
    os.close(ruleset)


def confine(policy: "Policy") -> None:
    drop_capability, no_new_privileges = 24, 38
    if policy["namespaces"]:
        enter_namespaces(policy)
    if os.geteuid() == 0:  # Root keeps only its rights to files, which the other layers judge.
        for capability in range(5, 64):
            libc.prctl(drop_capability, capability, 0, 0, 0)
    call("prctl", no_new_privileges, 1, 0, 0, 0)
    if policy["landlock"]:
        apply_landlock(policy)
    syscall, program, questions = policy["filter"]
    held = ctypes.create_string_buffer(program)
    description = struct.pack("HP", len(program) // 8, ctypes.addressof(held))
    set_filter, with_listener = 1, 0x8
    listener = call("syscall", syscall, set_filter, with_listener if questions else 0, description)
    if questions:
        adopt_orphans = 36
        call("prctl", adopt_orphans, 1, 0, 0, 0)
        if child := os.fork():  # The supervisor gets ready while the shell starts.
            __import__("supervise").serve(libc, listener, child, policy)


def main() -> None:
    _, file, shell, ctype = sys.argv[1:]
    with open(3, "rb") as source:
        command = os.fsdecode(source.read().removesuffix(b"\n"))
    with open(file, "rb") as source:
        policy: Policy = marshal.loads(source.read())
    if not policy["wrapper"]:
        confine(policy)

    # Undo what Python's start-up changed, or `yes | head` and the locale would behave oddly.
    for number in _signal.SIGPIPE, _signal.SIGXFSZ:
        _signal.signal(number, _signal.SIG_DFL)
    os.environ.pop("LC_CTYPE", None)
    os.environ.update({"LC_CTYPE": ctype} if ctype else {})
    for name, value in policy["environment"].items():
        os.environ[name] = value.replace(f"${name}", os.environ.get(name, "")).strip()
    arguments = [*policy["wrapper"], shell, "-c", command]
    os.execvp(arguments[0], arguments)
