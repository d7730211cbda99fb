"""A script that makes the file system read-only and then becomes the shell.

It runs once per command, as `python -I -S confine.py`, so it imports as little as it can.
Arguments: the shell, the caller's LC_CTYPE, the folder that holds `landlock`, TMPDIR, and the
writable paths. The command arrives on descriptor 3. Any failure ends it before the shell starts.
"""

import _signal  # type: ignore[import-not-found]
import gc
import os
import sys


def restrict_with_landlock(library: str, writable: list[str]) -> None:
    gc.disable()  # This process is about to be replaced.
    sys.path.append(library)
    from landlock import FSAccess, Ruleset

    # A kernel that does not know one of these rights refuses the ruleset.
    on_files = FSAccess.WRITE_FILE | FSAccess.TRUNCATE
    on_folders = on_files | FSAccess.REMOVE_DIR | FSAccess.REMOVE_FILE | FSAccess.REFER
    on_folders |= FSAccess.MAKE_DIR | FSAccess.MAKE_REG | FSAccess.MAKE_SYM
    on_folders |= FSAccess.MAKE_SOCK | FSAccess.MAKE_FIFO
    ruleset = Ruleset(on_folders | FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK)
    for path in writable:
        ruleset.allow(path, rules=on_folders if os.path.isdir(path) else on_files)
    ruleset.apply()


def seatbelt_command(writable: list[str]) -> list[str]:
    """Return the start of a macOS command line. Paths go in as parameters, never as syntax."""
    allowed = " ".join(f'(subpath (param "W{index}"))' for index in range(len(writable)))
    profile = f"(version 1) (allow default) (deny file-write*) (allow file-write* {allowed})"
    parameters = [word for i, path in enumerate(writable) for word in ("-D", f"W{i}={path}")]
    return ["/usr/bin/sandbox-exec", *parameters, "-p", profile]


def main() -> None:
    shell, ctype, library, temporary, *paths = sys.argv[1:]
    with open(3, "rb") as source:
        command = os.fsdecode(source.read().removesuffix(b"\n"))
    writable = [path for path in paths if os.path.exists(path)]
    arguments = [shell, "-c", command]
    if sys.platform == "darwin":
        arguments[:0] = seatbelt_command(writable)
    else:
        restrict_with_landlock(library, writable)

    # Undo what Python's start-up changed, or `yes | head` and the locale would behave oddly.
    for number in _signal.SIGPIPE, _signal.SIGXFSZ:
        _signal.signal(number, _signal.SIG_DFL)
    os.environ.pop("LC_CTYPE", None)
    os.environ.update({"LC_CTYPE": ctype} if ctype else {}, TMPDIR=temporary)
    os.environ["TMPPREFIX"] = os.path.join(temporary, "zsh")  # zsh's here-documents
    os.execvp(arguments[0], arguments)


if __name__ == "__main__":
    main()
