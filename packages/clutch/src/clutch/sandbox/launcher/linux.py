"""Closes Linux's layers around this process."""

import posix
from _struct import pack

from .libc import Pointer, attempt, call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from clutch.sandbox.policy import Policy

HERE, RECURSIVE, READ_ONLY, PRIVATE = -100, 0x8000, 0x1, 0x40000


def enter_namespaces(policy: Policy) -> None:
    mounts, ipc, users, network = 0x20000, 0x8000000, 0x10000000, 0x40000000
    wanted = mounts | ipc | (network if policy["own_network"] else 0)
    user, group = posix.geteuid(), posix.getegid()
    # Root needs no user namespace, and in one could not read other users' files.
    if user or attempt("unshare", wanted):
        call("unshare", wanted | users)
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, line in maps.items():
            with open(f"/proc/self/{name}", "wb", buffering=0) as file:
                file.write(line.encode())
    if policy["own_network"]:
        set_flags, up = 0x8914, 0x1
        handle = call("socket", 2, 2, 0)
        call("ioctl", handle, set_flags, pack("16sH22x", b"lo", up))
        posix.close(handle)
    set_everywhere(0, PRIVATE)
    if not policy["write"]:
        make_read_only(policy)
    for original, copy in policy["stand_ins"]:
        bind = 0x1000
        attempt("mount", copy, original, None, bind, None)
    # The command may make terminals of its own, and has no business with the user's.
    attempt("mount", b"devpts", b"/dev/pts", b"devpts", 0, b"newinstance,ptmxmode=0666")


def set_everywhere(attributes: int, propagation: int) -> None:
    mount_setattr, change = 442, pack("4Q", attributes, 0, propagation, 0)
    call("syscall", mount_setattr, HERE, b"/", RECURSIVE, change, len(change))


def make_read_only(policy: Policy) -> None:
    open_tree, move_mount = 428, 429
    clone, nofollow, from_descriptor = 0x1, 0x100, 0x4

    def copy(paths: list[str]) -> list[tuple[int, bytes]]:
        """Take each path's mounts as they are now. One that has gone needs nothing."""
        copies = []
        for path in [one.encode(errors="surrogateescape") for one in paths]:
            try:  # noqa: SIM105
                copies.append(
                    (call("syscall", open_tree, HERE, path, clone | RECURSIVE | nofollow), path)
                )
            except FileNotFoundError:
                pass
        return copies

    def attach(copies: list[tuple[int, bytes]]) -> None:
        for tree, path in copies:
            call("syscall", move_mount, tree, b"", HERE, path, from_descriptor)
            posix.close(tree)

    shared, own = copy(policy["shared"]), copy(policy["writable"])
    set_everywhere(READ_ONLY, 0)
    kept = copy(policy["kept"])
    attach([*shared, *kept, *own])
    posix.chdir(posix.getcwd())  # It may lie under one of the new mounts.


def apply_landlock(policy: Policy) -> None:
    create_ruleset, add_rule, restrict_self = 444, 445, 446
    only_the_path, kind_bits, folder = 0o10000000, 0o170000, 0o040000
    version = policy["landlock"]
    on_files = 1 << 1 | (1 << 14 if version >= 3 else 0)  # Write and truncate.
    on_folders = on_files | 0x1FF0 | (1 << 13 if version >= 2 else 0)  # Remove, make and move.
    socket_files = 1 << 16 if version >= 9 else 0
    scopes = 0x3 if version >= 6 else 0  # Abstract sockets and signals.
    handled = pack("3Q", on_folders | socket_files, 0, scopes)
    ruleset = call("syscall", create_ruleset, handled, len(handled), 0)
    opened = [*policy["devices"], *policy["shared"], *policy["writable"]]
    rules = dict.fromkeys(["/"] if policy["write"] else opened, on_folders)
    rules |= dict.fromkeys(policy["agents"] if socket_files else (), socket_files)
    for path, rights in rules.items():
        try:
            handle = posix.open(path, only_the_path)
        except FileNotFoundError:
            continue
        if posix.fstat(handle).st_mode & kind_bits != folder:
            rights &= on_files | socket_files
        call("syscall", add_rule, ruleset, 1, pack("=Qi", rights, handle), 0)
        posix.close(handle)
    call("syscall", restrict_self, ruleset, 0)
    posix.close(ruleset)


def confine(policy: Policy) -> int | None:
    """Return the descriptor on which calls will wait for a supervisor, if any can."""
    drop_capability, adopt_orphans, no_new_privileges = 24, 36, 38
    if policy["namespaces"]:
        enter_namespaces(policy)
    if posix.geteuid() == 0:  # Root keeps only its rights to files, which the other layers judge.
        for capability in range(5, 64):
            attempt("prctl", drop_capability, capability, 0, 0, 0)
    call("prctl", no_new_privileges, 1, 0, 0, 0)
    if policy["landlock"]:
        apply_landlock(policy)
    syscall, program, questions = policy["filter"]
    description = pack("H0P", len(program) // 8) + bytes(Pointer(program))
    set_filter, with_listener = 1, 0x8
    listener = call("syscall", syscall, set_filter, with_listener if questions else 0, description)
    if not questions:
        return None
    call("prctl", adopt_orphans, 1, 0, 0, 0)
    return listener
