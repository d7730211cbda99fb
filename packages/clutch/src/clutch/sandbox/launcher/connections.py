"""Tells whether a command has tried the network, which many programs keep to themselves."""

NOTE = "[A connection failed in the sandbox.]"

refused: list[int] = []
"""The errors that the supervisor has given, where the command has no network of its own."""


def _rows(name: str) -> list[list[bytes]]:
    try:
        with open(f"/proc/net/{name}", "rb", buffering=0) as file:
            return [line.split() for line in file.read().splitlines()]
    except OSError:
        return []


def failed_in_own_network() -> bool:
    """The network is as old as the command, so the kernel's counters are the command's."""
    rows = _rows("snmp")  # A row of names, then a row of numbers, for each protocol.
    counts = {
        names[0] + name: count
        for names, numbers in zip(rows[::2], rows[1::2], strict=True)
        for name, count in zip(names, numbers, strict=True)
    }
    counts |= {row[0]: row[1] for row in _rows("snmp6")}
    seen = {name for name, count in counts.items() if count != b"0"}
    no_way = {b"Ip:OutNoRoutes", b"Ip6OutNoRoutes", b"Udp:NoPorts", b"Udp6NoPorts"}
    # A command that has reached a server of its own may well have tried before that was up.
    return bool(seen & no_way) or (b"Tcp:AttemptFails" in seen and b"Tcp:PassiveOpens" not in seen)
