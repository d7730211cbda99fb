"""Calls the user back to the terminal, if the agent has worked long enough for them to leave."""

from time import monotonic

from pi_extkit import Host


class Alerts:
    def __init__(self, after_seconds: float) -> None:
        self.wanted = after_seconds > 0
        self._after = after_seconds
        self._since = monotonic()

    def restart(self, *_: object) -> None:
        """The user has just been here."""
        self._since = monotonic()

    def call(self, text: str, host: Host) -> None:
        if self.wanted and monotonic() - self._since >= self._after:
            host.alert(f"pi in {host.session.cwd.name}", text)
