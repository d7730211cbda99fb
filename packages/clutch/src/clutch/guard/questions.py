"""Puts a question about a call to the user. Without a yes, the call is blocked."""

from collections.abc import Sequence

from pi_extkit import Host

DENY, ONCE, SESSION = "Deny", "Allow once", "Allow for this session"
SHOWN = 2000
"""The characters of a call that a question shows."""


class Denied(Exception):
    """The call must not run. The message tells the model why."""


def choose(title: str, options: Sequence[str], unasked: str, host: Host) -> str:
    """Offer to deny, to allow once, and then `options`."""
    if not host.session.can_ask:
        raise Denied(unasked)
    offered = [DENY, ONCE, *options]
    if (answer := offered[host.select(title, offered) or 0]) == DENY:
        raise Denied("the user denied it")
    return answer
