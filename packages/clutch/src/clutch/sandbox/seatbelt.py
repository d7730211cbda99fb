"""The sandbox on macOS."""

from collections.abc import Sequence

_ALWAYS = """(version 1) (allow default)
(deny signal) (allow signal (target same-sandbox))
(deny user-preference-write appleevent-send lsopen)
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(deny network*)"""
_NETWORK = """(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))"""


def command(
    *,
    devices: Sequence[str],
    shared: Sequence[str],
    kept: Sequence[str],
    writable: Sequence[str],
    network: bool,
    write: bool,
) -> list[str]:
    """Return the start of a command line. Paths go in as parameters, never as syntax."""
    parameters: list[str] = []

    def rule(verb: str, paths: Sequence[str]) -> list[str]:
        first = len(parameters)
        parameters.extend(paths)
        filters = " ".join(f'(subpath (param "P{n}"))' for n in range(first, len(parameters)))
        return [f"({verb} {filters})"] if paths else []  # With no filter it would match all.

    # The last rule that matches wins.
    rules = [_ALWAYS, *[_NETWORK] * network, *rule("allow network*", writable)]
    if not write:
        rules += ["(deny file-write*)", '(allow file-write* (regex #"^/dev/ttys[0-9]+$"))']
        rules += rule("allow file-write*", [*devices, *shared])
        rules += rule("deny file-write*", kept) + rule("allow file-write*", writable)
    defined = [word for n, path in enumerate(parameters) for word in ("-D", f"P{n}={path}")]
    return ["/usr/bin/sandbox-exec", *defined, "-p", "\n".join(rules)]
