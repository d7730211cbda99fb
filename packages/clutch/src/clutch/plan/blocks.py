"""Finds the plan in a reply. No I/O."""

import re

TAG = "plan"
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")


def digest(plan: str | None) -> str:
    from hashlib import sha256  # It loads OpenSSL, which a session with no plan can do without.

    return sha256(plan.encode(errors="replace")).hexdigest()[:16] if plan else ""


def newest_block(reply: str) -> str | None:
    """Return the text of the last whole block. Tags inside fenced code are the code's own."""
    lines = reply.replace("\r\n", "\n").split("\n")
    found = start = fence = None
    for number, line in enumerate(lines):
        if marker := _FENCE.fullmatch(line):
            if fence is None and "`" not in marker[2]:
                fence = marker[1]
            elif fence and marker[1].startswith(fence) and not marker[2].strip():
                fence = None
        elif fence is None and line.strip() == f"<{TAG}>":
            start = number + 1
        elif fence is None and line.strip() == f"</{TAG}>" and start is not None:
            found, start = "\n".join(lines[start:number]).strip("\n"), None
    return found if found and found.strip() else None
