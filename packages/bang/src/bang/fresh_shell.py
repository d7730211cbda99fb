"""Each command gets a new shell, which has no aliases and keeps nothing. Says so where it shows."""

import re

from bang.words import ASSIGNMENT, commands, from_program
from pi_extkit import Host, ShellFailed, ShellFinished

FOLDER = (
    "The change of folder does not last: each !command starts a new shell.\n"
    "Put both on one line, as in `!cd src && ls`."
)
SETTING = (
    "That does not last: each !command starts a new shell.\n"
    "Put it ahead of a command with `&&`, or in pi's `shellCommandPrefix` setting."
)
ALIAS = (
    "If `{}` is an alias of yours, pi's shell has not loaded it.\n"
    "Load it with `shellCommandPrefix` in pi's settings.json."
)
NOT_FOUND = 127
_MOVES = {"cd", "pushd", "popd"}


def is_fleeting(line: str) -> bool:
    """Whether all that the line does is lost when its shell ends."""
    found = commands(line)
    return bool(found) and all(map(_changes_only_the_shell, found))


def _changes_only_the_shell(words: list[str]) -> bool:
    match words:
        case ["export" | "unset" | "unalias", *rest]:
            return any(not word.startswith("-") for word in rest)  # `export -p` prints.
        case ["alias", *rest]:
            return bool(rest) and all("=" in word for word in rest)
        case ["source" | ".", script]:  # Any other script may do real work.
            return script.endswith("bin/activate")
    return words[0] in _MOVES or all(map(ASSIGNMENT.match, words))


def explain_loss(result: ShellFinished, host: Host) -> None:
    if host.session.interactive and is_fleeting(result.command):
        moves = all(words[0] in _MOVES for words in commands(result.command))
        host.notify(FOLDER if moves else SETTING)


def explain_alias(failed: ShellFailed, host: Host) -> None:
    if failed.exit_code != NOT_FOUND:
        return
    for name, *_ in map(from_program, commands(failed.command)):
        # The shell names it between colons in any language, or at the end of the line.
        if "/" not in name and re.search(rf": {re.escape(name)} ?(:|$)", failed.tail, re.MULTILINE):
            host.notify(ALIAS.format(name), "warning")
            return
