"""Tab after `!`: earlier lines, then programs or arguments."""

import os
import re
from contextlib import ExitStack, suppress

from bang import bash
from bang.words import unfinished
from pi_extkit import Completing, Completions, Host

_BUILTINS = """
alias bg bind break builtin caller cd command compgen complete compopt continue declare
dirs disown echo enable eval exec exit export false fc fg getopts hash help history jobs kill let
local logout mapfile popd printf pushd pwd read readarray readonly return set shift shopt source
suspend test times trap true type typeset ulimit umask unalias unset wait"""


def programs(beginning: str) -> list[str]:
    """Return the programs on PATH and the shell's own commands, each with a space after it."""
    found = {name for name in _BUILTINS.split() if name.startswith(beginning)}
    # A relative folder would be the worker's, not the project's. /bin is often /usr/bin.
    for path in {os.path.realpath(one) for one in os.get_exec_path() if os.path.isabs(one)}:
        with suppress(OSError), ExitStack() as stack:
            stack.callback(os.close, folder := os.open(path, os.O_RDONLY))
            found.update(
                entry.name
                for entry in stack.enter_context(os.scandir(folder))
                if entry.name.startswith(beginning)
                and os.access(entry.name, os.X_OK, dir_fd=folder)
                and not entry.is_dir()
            )
    return [f"{name} " for name in sorted(filter(bash.is_plain, found))]


def completions(typed: Completing, history: list[str], host: Host) -> Completions:
    command = re.sub(r"^!!?\s*", "", typed.text)
    words = unfinished(command)
    if not words or not bash.is_plain(word := words[-1]):
        word, groups = command.rpartition(" ")[2], {}
    elif len(words) > 1:
        groups = {"argument": bash.arguments(words, host)}
    else:  # A path is left to pi.
        groups = {"program": [] if "/" in word else programs(word)}
    # Every entry begins at the word being typed. One that is there already is not repeated.
    offered = {text.rstrip() for texts in groups.values() for text in texts}
    rests = [line[len(command) - len(word) :] for line in history if line.startswith(command)]
    earlier = [rest for rest in rests if typed.at_end and rest not in offered]
    return Completions(start=len(typed.text) - len(word), groups={"history": earlier, **groups})
