"""Recognises, in a command's output, that the sandbox refused it something.

The kernel tells only the program that it refused. So this looks for the ways in which programs pass
that on.
"""

import re

from clutch.sandbox.kernel import Layers

_FILES = ("read-only file system", "invalid cross-device link", "EROFS")
_NETWORK = (
    *("network is unreachable", "temporary failure in name resolution", "could not resolve host"),
    *("name or service not known", "nodename nor servname", "connection refused"),
    *("failed to connect to", "ENETUNREACH", "EAI_AGAIN", "ECONNREFUSED"),
)
_ALWAYS = ("operation not permitted", "EPERM")
_DENIED = ("permission denied", "EACCES")
_AFTER_A_PREFIX = r"(?:[:,\])-] |connect |getaddrinfo |kill |code |\()"
_NO_SEARCH_RESULT = r"^(?![^\s:]*[./][^\s:]*:\d+:)"


def shows_refusal(layers: Layers, command: str, output: str, *, network: bool, write: bool) -> bool:
    """Leave out what the user has allowed, and the words that `command` itself prints or seeks."""

    def either(*phrases: str) -> str:
        unnamed = [one for one in phrases if not re.search(rf"\b{one}\b", command, re.IGNORECASE)]
        return rf"(?:{'|'.join(unnamed) or '(?!)'})\b"

    # Under read-only mounts, only a socket is denied. Any other denial is the file's own.
    files_denied = not layers.namespaces and not write
    plain = [*_ALWAYS, *_FILES * (not write), *_NETWORK * (not network), *_DENIED * files_denied]
    denied = either(*_DENIED)
    on_a_socket = rf"(?=.*(?:connect|socket|\.sock\b)).*?{denied}|.*\[Errno 13\] {denied}$"
    pattern = rf"{_NO_SEARCH_RESULT}(?:.*?{_AFTER_A_PREFIX}{either(*plain)}|{on_a_socket})"
    return re.search(pattern, output, re.IGNORECASE | re.MULTILINE) is not None
