"""The sandbox on macOS."""

from collections.abc import Sequence

KEPT_BYTES = 40_000
"""The room for kept paths. A compiled pattern may have 65,535 bytes, and is about as long as the
paths in it."""
TMPDIR_LENGTH = 63
"""With a longer `$TMPDIR`, Python's `multiprocessing` binds its sockets outside it."""

# Any other service, such as the clipboard, could change something on the command's behalf.
_SERVICES = (
    *("system.opendirectoryd.libinfo", "system.opendirectoryd.membership"),  # Users and groups.
    *("logd", "system.logger", "system.notification_center", "PowerManagement.control"),
    *("bsd.dirhelper", "cfprefsd.agent", "cfprefsd.daemon"),  # The user's folders and preferences.
    *("sysmond", "FSEvents"),  # `pgrep`, and watching files.
)
_NETWORK_SERVICES = (
    *("networkd", "SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration"),
    *("SecurityServer", "trustd.agent", "ocspd"),  # Certificates and the keychain.
)


def _allow_services(names: Sequence[str]) -> str:
    filters = " ".join(f'(global-name "com.apple.{name}")' for name in names)
    return f"(allow mach-lookup {filters})"


_ALWAYS = f"""(version 1) (allow default)
(deny signal) (allow signal (target same-sandbox))
(deny user-preference-write appleevent-send lsopen job-creation)
(deny mach-lookup) {_allow_services(_SERVICES)}
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(deny network*)"""
_NETWORK = f"""(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
{_allow_services(_NETWORK_SERVICES)}"""


def command(
    *,
    devices: Sequence[str],
    shared: Sequence[str],
    kept: Sequence[str],
    writable: Sequence[str],
    agents: Sequence[str],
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
    rules += rule("allow network-outbound", agents)
    if not write:
        rules += ["(deny file-write*)", '(allow file-write* (regex #"^/dev/ttys[0-9]+$"))']
        rules += rule("allow file-write*", [*devices, *shared])
        rules += rule("deny file-write*", kept) + rule("allow file-write*", writable)
    defined = [word for n, path in enumerate(parameters) for word in ("-D", f"P{n}={path}")]
    return ["/usr/bin/sandbox-exec", *defined, "-p", "\n".join(rules)]
