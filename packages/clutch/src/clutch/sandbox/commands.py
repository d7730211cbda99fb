"""A rough reading of which programs a command runs. Nothing is allowed or refused by it."""

import re
from typing import NamedTuple

_PLAIN = """
    : [ [[ test true false exit return echo printf cd pwd set export unset read wait sleep for case
    type which command printenv date id whoami uname ls tree stat file du df wc cat head tail nl od
    grep egrep fgrep rg ag find fd diff cmp comm cut tr sort uniq column jq basename dirname
    realpath readlink seq yes ps pgrep"""
PLAIN = frozenset(_PLAIN.split())
"""These only read, and many of them answer "no" by failing."""
CANDID = frozenset({"git", "sed", "awk"})
"""These can write, and say so when they are refused."""

_TEXT = re.compile(
    r"""(?<!<)<<-?[ \t]*['"\\]?(\w+)['"]?(?P<rest>[^\n]*).*?(?:^\t*\1$|\Z)  # A here-document.
    | \\. | '[^']*' | `[^`]*` | (?<!\S)\#[^\n]* | \$\{[^}\n]*\}
    | "(?P<quoted>(?:\\.|[^"\\])*+)" """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_REDIRECTION = re.compile(r"&?[<>]+&?[ \t]*[^\s;|&()]*")
_LEADING = re.compile(
    r"if|then|elif|else|fi|while|until|do|done|esac|time|exec|env|xargs|timeout|nice|nohup|sudo"
    r"|\w+=.*|[-\d{}!].*"
)


class Program(NamedTuple):
    name: str
    decides: bool
    """Whether its failure would be the whole command's."""


def _without_text(found: re.Match[str]) -> str:
    if found["rest"] is not None:
        return found["rest"]
    if found[0][0] == "#" or found[0] == "\\\n":
        return ""
    inner = re.findall(r"\$\([\w./-]+", found["quoted"] or "")
    return "text" + "".join(f"{start})" for start in inner)


def programs(command: str) -> list[Program]:
    bare = _REDIRECTION.sub(" ", _TEXT.sub(_without_text, command))
    parts = ["", *re.split(r"(&&\s*|[;|&()\n])", bare)]
    found: list[tuple[str, str]] = []
    for operator, words in zip(parts[::2], parts[1::2], strict=True):
        name = next((word for word in words.split() if not _LEADING.fullmatch(word)), "")
        if name and operator != ")":
            found.append((operator.strip(), name.rpartition("/")[2]))
    # The status is the last program's, or that of one that is joined to it by `&&`.
    first = max(
        (n for n, (operator, _) in enumerate(found) if operator not in ("&&", "(")), default=0
    )
    return [Program(name, n >= first) for n, (_, name) in enumerate(found)]


def tools(command: str) -> list[Program]:
    """Return the programs that may need more than reading, and not say so."""
    harmless = PLAIN if "/dev/null" in command else PLAIN | CANDID
    return [program for program in programs(command) if program.name not in harmless]
