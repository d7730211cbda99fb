"""What this machine can enforce, and with which layers.

Namespaces make every mount read-only and give the command a network of its own. Landlock closes
files again, and in newer kernels signals and sockets. What neither covers, seccomp passes to a
supervisor, which allows it only for the command's own files, sockets and processes.
"""

import ctypes
import sys
from collections.abc import Iterator
from dataclasses import dataclass

# Landlock's versions, by what they add.
REFER, TRUNCATE, SCOPES, SOCKET_FILES = 2, 3, 6, 9


@dataclass(frozen=True)
class Layers:
    namespaces: bool = False
    landlock: int = 0
    seatbelt: bool = False
    supervisor: bool = True
    """A process can have only one, and WSL's mirrored networking has taken that place."""

    @property
    def name(self) -> str:
        if self.seatbelt:
            return "sandbox-exec"
        parts = ["namespaces"] * self.namespaces + [f"Landlock {self.landlock}"] * bool(
            self.landlock
        )
        return f"{', '.join(parts)} and seccomp"

    @property
    def can_except(self) -> bool:
        """Whether a path inside a writable folder can be kept read-only."""
        return self.namespaces or self.seatbelt

    @property
    def sees_connections(self) -> bool:
        """Whether the launcher can tell that a command has tried the network."""
        return self.namespaces or (self.supervisor and not self.seatbelt)

    def describe(self) -> str:
        if self.namespaces:
            notes = ["Each command has a private loopback."]
        elif self.sees_connections:
            notes = ["A command can reach its own servers on loopback, by TCP only."]
        else:
            notes = ["Loopback is closed too."]
        signals = self.supervisor or self.landlock >= SCOPES
        if not self.supervisor:
            notes.append("No seccomp supervisor can run here.")
            if not signals:
                notes.append("Left open: signals to your other programs.")
            if self.landlock < SOCKET_FILES:
                notes.append("A command can use neither its own Unix sockets nor your ssh agent.")
            if not self.namespaces:
                notes.append("Modes and times cannot change even in the open folders.")
        return (
            f"Closed by {self.name}: file contents, names, modes, times and attributes; the "
            f"network; other programs' sockets{'; signals to them' * signals}. {' '.join(notes)}"
        )


def landlock_version() -> int:
    create_ruleset, version = 444, 1
    return max(0, int(ctypes.CDLL(None).syscall(create_ruleset, None, 0, version)))


def candidates() -> Iterator[Layers]:
    """Yield what may work here, the strongest first. Only a probe can tell."""
    if sys.platform == "darwin":
        yield Layers(seatbelt=True)
    elif sys.platform == "linux":
        landlock = landlock_version()
        for supervisor in True, False:
            yield Layers(namespaces=True, landlock=landlock, supervisor=supervisor)
            if landlock:
                yield Layers(landlock=landlock, supervisor=supervisor)
