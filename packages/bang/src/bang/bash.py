"""Asks bash which arguments there are.

Many completion functions `eval` the words that they get. So bash gets only plain words, which
mean the same however often they are evaluated, and what it answers is quoted for the draft.
"""

import os
import re
from pathlib import Path

from pi_extkit import Host

SECONDS = 3
_SCRIPT = Path(__file__).with_name("complete.bash")
_SPECIAL = re.compile(r"[^\w@%+=:,./~^-]")
_BREAKS = re.compile(r"([=:]+)")
"""bash hands these to a completion as words of their own."""


def is_plain(word: str) -> bool:
    return not _SPECIAL.search(word)


def arguments(words: list[str], host: Host) -> list[str]:
    """Return what may replace the last word, which is plain."""
    # Completions run the program that they are given, as in `./configure --help`. Without its
    # folder, that is never a file of the project's.
    program, *given = (_defused(word) for word in words)
    given.insert(0, program.rpartition("/")[2])
    pieces = [piece for word in given for piece in _BREAKS.split(word) if piece or not word]
    tail = _BREAKS.split(words[-1])[-1]
    head = words[-1].removesuffix(tail)
    options, *replies = _lines(host, _SCRIPT, " ".join(given), tail, *pieces) or [""]
    files, space = "filenames" in options, "" if "nospace" in options else " "

    def spelled(reply: str) -> str:
        if files:
            name = reply.rstrip("/")
            is_folder = os.path.isdir(host.session.cwd / os.path.expanduser(name))
            ending = "/" if is_folder or name != reply else space
        else:  # Such a reply may bring its own space and its own backslashes.
            name = reply.removesuffix(" ")
            ending = space if name == reply else " "
            name = re.sub(r"\\(.)", r"\1", name) if "\\" in name else name
        return head + _SPECIAL.sub(r"\\\g<0>", name) + ending

    return [spelled(reply) for reply in sorted(set(replies)) if reply and reply.isprintable()]


def _defused(word: str) -> str:
    """Take off simple quotes. A word that is still not plain keeps only its place."""
    bare = re.sub(r"""(['"])(.+?)\1""", r"\2", word)
    return bare if is_plain(bare) else "_"


def _lines(host: Host, *words: str | Path) -> list[str]:
    if os.name == "nt":  # There, `bash` is often the launcher of another system.
        return []
    result = host.execute("bash", *words, timeout=SECONDS)
    if result.problem and "cancelled" not in result.problem:
        host.notify(f"Tab got no completions from bash: {result.problem}.")
    return [] if result.problem else result.stdout.split("\n")
