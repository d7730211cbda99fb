"""The comment lines with which a command begins."""

import re

_COMMENTS = re.compile(r"(?:\s*#.*)*+\s*")
_BACKGROUND = re.compile(r"^\s*#[ \t]*background[ \t\r]*(?::|$)", re.IGNORECASE | re.MULTILINE)


def without_comments(command: str) -> str:
    return _COMMENTS.sub("", command, count=1) or command


def asks_for_background(command: str) -> bool:
    """Whether one of them is `# background`, which a colon and a reason may follow."""
    comments = command.removesuffix(without_comments(command))
    return bool(_BACKGROUND.search(comments))
