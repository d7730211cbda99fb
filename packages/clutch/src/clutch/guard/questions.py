"""Puts a question about a call to the user. Without a yes, the call is blocked."""

from collections.abc import Sequence

from clutch.alerts import Alerts
from pi_extkit import Host, Option, Passage

DENY, ONCE, SESSION = "Deny", "Allow once", "Allow for this session"
EXPLAIN = Option(label="Deny with a reason", asks="Tell the model why")


class Denied(Exception):
    """The call must not run. The message tells the model why."""


class Questions:
    def __init__(self, alerts: Alerts) -> None:
        self._alerts = alerts

    def choose(
        self, question: str, call: str, wider: Sequence[str], unasked: str, host: Host
    ) -> str:
        """Return how the user allows the call: once, or in one of the `wider` ways."""
        if not host.session.can_ask:
            raise Denied(unasked)
        allowing = [Option(label=label, after_reading=True) for label in (ONCE, *wider)]
        offered = [Option(label=DENY), *allowing, EXPLAIN]
        text = [Passage(text=f"{question}\n", color="warning"), Passage(text=call)]
        self._alerts.call("Plan mode has a question for you.", host)
        answer = host.read("Allow this?", text, offered)
        self._alerts.restart()
        if answer and offered[answer.option] in allowing:
            return offered[answer.option].label
        reason = answer.text.strip() if answer else ""
        raise Denied("the user denied it" + f', and said: "{reason}"' * bool(reason))
