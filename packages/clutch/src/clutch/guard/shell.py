"""The shell of one session. The sandbox's code is not loaded until plan mode needs it."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pi_extkit import Host, Remark, Session, ToolRan

if TYPE_CHECKING:
    from clutch.guard.confined import ConfinedShell

PROBE_DELAY, PROBE_WAIT = 0.02, 2.0


class Shell:
    def __init__(self, writable: Sequence[str]) -> None:
        self._writable = writable
        self._found: ConfinedShell | str = "the check has not finished"
        self._probe: threading.Thread | None = None
        self._needed = threading.Event()

    def prepare(self, session: Session) -> threading.Thread:
        """Prove that the shell can be confined, in the background, before the model needs it."""
        if self._probe is None:
            self._probe = threading.Thread(target=self._find, args=[session])
            self._probe.start()
        return self._probe

    def confined(self, host: Host) -> ConfinedShell | str:
        """Return the confined shell, or why there is none."""
        self._needed.set()
        self.prepare(host.session).join(PROBE_WAIT)
        return self._found

    def describe(self, host: Host) -> str:
        if isinstance(found := self.confined(host), str):
            return f"The shell cannot be confined ({found}), so each command asks first."
        return found.layers.describe()

    def explain(self, ran: ToolRan, host: Host) -> Remark | None:
        found = self.confined(host)
        return None if isinstance(found, str) else found.explain(ran, host)

    def in_use(self) -> bool:
        return not isinstance(self._found, str) and self._found.in_use

    def rest(self, _: object, host: Host) -> None:
        if not isinstance(self._found, str):
            self._found.rest(host)

    def clean_up(self, _: object, host: Host) -> None:
        if not isinstance(self._found, str):
            self._found.clean_up(host)

    def _find(self, session: Session) -> None:
        self._needed.wait(PROBE_DELAY)  # The key's answer goes out first.
        try:
            from clutch.guard.confined import ConfinedShell
            from clutch.sandbox.probe import probe
        except ImportError as error:
            self._found = f"clutch's files have changed: {error}"
            return
        if isinstance(layers := probe(session.shell), str):
            self._found = layers
        else:
            self._found = ConfinedShell(layers, self._writable)
