"""The simple commands of a line, as lists of words. Nothing is expanded. No I/O."""

import re

from bang.tokens import REDIRECTION, tokens

ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
KEYWORDS = {"!", "{", "if", "then", "elif", "else", "while", "until", "do"}
RUNNERS = {
    "command": "",
    "doas": "Cu",
    "env": "Cu",
    "exec": "a",
    "nice": "n",
    "nohup": "",
    "sudo": "CDghpRTu",
    "time": "fo",
    "watch": "n",
    "xargs": "adEILnPs",
}
"""Programs that run another, each with the letters of its options that take a value."""


def commands(line: str) -> list[list[str]]:
    """Return the commands that are not nested in another, without their redirections."""
    outermost = _levels(line)[0]
    return [kept for words in outermost if (kept := _arguments(words))]


def unfinished(line: str) -> list[str]:
    """Return the command in which the line ends, from its program to the word being typed.

    The list is empty where no program or argument belongs, as in a comment or after `>`.
    """
    words = _levels(line)[-1][-1]
    if not words or REDIRECTION.match(words[-1]):
        return []
    return from_program([*_arguments(words[:-1]), words[-1]])


def from_program(words: list[str]) -> list[str]:
    """Leave out what leads up to the program: `if X=1 sudo -u me ls -l` gives `ls -l`."""
    runner, is_value = "", False
    for index, word in enumerate(words[:-1]):
        if is_value:
            is_value = False
        elif word in RUNNERS:
            runner = word
        elif runner and word.startswith("-"):
            is_value = len(word) == 2 and word[1] in RUNNERS[runner]
        elif word not in KEYWORDS and not ASSIGNMENT.match(word):
            return words[index:]
    return [runner, *words[-2:]] if is_value else words[-1:]


def _arguments(words: list[str]) -> list[str]:
    return [word for word in words if word and not REDIRECTION.match(word)]


def _levels(line: str) -> list[list[list[str]]]:
    """Return the commands of the line, then those of each nested command that is still open."""
    levels = [[[""]]]
    closed = False
    for role, text in tokens(line):
        words = levels[-1][-1]
        closed = role in ("comment", "heredoc")
        match role:
            case "separator":
                levels[-1].append([""])
            case "space" if not REDIRECTION.fullmatch(words[-1]):
                words.append("")
            case "redirection":  # Its target joins it in one word.
                words.append(text)
            case "text":
                words[-1] += text
            case "open":
                words[-1] += "$()"  # This stands for any nested command.
                levels.append([[""]])
            case "close":
                levels.pop()
    if closed:
        levels[-1].append([])
    return levels
