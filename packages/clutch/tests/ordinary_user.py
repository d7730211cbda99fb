"""Run by root, `ordinary_user.py HOME COMMAND...` runs the command as a user who owns only HOME.

The account exists only in a mount namespace of the command's own, so the machine stays as it is.
There ssh's system config includes a file of root's, as Fedora's does.
"""

import ctypes
import os
import shutil
import stat
import sys
from pathlib import Path

USER = 4242
"""Not `nobody`, since in a user namespace root's files seem to be that user's own."""
NOBODY = 65534
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000


def mount(source, target, flags, kind=None):
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.mount(os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), None):
        raise OSError(number := ctypes.get_errno(), os.strerror(number), str(target))


def open_the_way(paths):
    """Cover each closed folder above `paths`, such as root's home, with one that has only them."""
    for folder in sorted({up for path in paths for up in path.parents}):
        if folder.stat().st_mode & stat.S_IXOTH:
            continue
        names = {path.relative_to(folder).parts[0] for path in paths if folder in path.parents}
        covered = os.open(folder, os.O_PATH)
        mount("none", folder, 0, b"tmpfs")
        folder.chmod(0o755)
        for name in names:
            (folder / name).mkdir()
            mount(f"/proc/self/fd/{covered}/{name}", folder / name, BIND | RECURSIVE)


def make_account(home):
    mount("none", "/", RECURSIVE | PRIVATE)
    needed = [home, os.getcwd(), sys.prefix, sys.base_prefix, *sys.path, *os.get_exec_path()]
    programs = filter(None, [sys.executable, *map(shutil.which, ("pi", "node"))])
    needed += [Path(program).resolve().parent for program in programs]
    folders = [Path(path) for path in needed if os.path.isdir(path)]
    open_the_way({form for path in folders for form in (path.absolute(), path.resolve())})
    (etc := home / "etc").mkdir()
    account = f"tester:x:{USER}:{USER}::{home}:/bin/sh\n"
    (etc / "passwd").write_text(account + Path("/etc/passwd").read_text())
    (etc / "ssh_config").write_text(f"Include {etc}/*.conf\n")
    (etc / "policy.conf").write_text("ConnectTimeout 42\n")
    mount(etc / "passwd", "/etc/passwd", BIND)
    mount(etc / "ssh_config", "/etc/ssh/ssh_config", BIND)


def main(home, *command):
    os.umask(0o022)
    try:
        os.unshare(os.CLONE_NEWNS)
    except PermissionError:  # A container refuses namespaces to the sandbox too.
        user = NOBODY
    else:
        user = USER
        make_account(Path(home))
    os.chown(home, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    os.execvpe(command[0], command, os.environ | {"HOME": home})


if __name__ == "__main__":
    main(*sys.argv[1:])
