"""The words in a command's last comment, such as `# quiet tty`. No I/O."""

from bang.tokens import tokens

KNOWN = frozenset({"quiet", "tty"})


def marks(command: str) -> frozenset[str]:
    """Return them, unless the comment says anything else or more of the command follows it."""
    comment, depth = "", 0
    for role, text in tokens(command):
        depth += (role == "open") - (role == "close")
        if role != "heredoc" and not text.isspace():
            comment = text if role == "comment" and not depth else ""
    words = frozenset(comment.rpartition("#")[2].lower().replace(",", " ").split())
    return words if words <= KNOWN else frozenset()
