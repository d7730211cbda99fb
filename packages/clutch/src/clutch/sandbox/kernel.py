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

    def describe(self) -> str:
        if self.seatbelt:
            loopback = "Loopback is closed too."
        elif self.namespaces:
            loopback = "Each command has a private loopback."
        else:
            loopback = "A command can reach its own servers on loopback, by TCP only."
        return (
            f"Closed by {self.name}: file contents, names, modes, times and attributes; the "
            f"network; other programs' sockets; signals to them. {loopback}"
        )


def candidates() -> Iterator[Layers]:
    """Yield what may work here, the strongest first. Only a probe can tell."""
    if sys.platform == "darwin":
        yield Layers(seatbelt=True)
    elif sys.platform == "linux":
        create_ruleset, version = 444, 1
        landlock = max(0, ctypes.CDLL(None).syscall(create_ruleset, None, 0, version))
        yield Layers(namespaces=True, landlock=landlock)
        if landlock:
            yield Layers(landlock=landlock)
