"""Recognises that the sandbox has refused a command something, or may have.

The kernel tells only the program that it refused. So this looks for the ways in which programs pass
that on, and for failures that a refusal could lie behind.
"""

import re

from clutch.sandbox import commands
from clutch.sandbox.kernel import Layers
from clutch.sandbox.launcher.connections import NOTE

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
_FAILURE = re.compile(r"\b(?:fail(?:ed|ure)|fatal|cannot|could not|unable to)\b", re.IGNORECASE)
_CLIENTS = {"curl", "wget", "gh", "nc", "ssh", "ping", "dig"}


def shows_refusal(layers: Layers, command: str, output: str, *, network: bool, write: bool) -> bool:
    """Leave out what the user has allowed, and the words that `command` itself prints or seeks."""
    if NOTE in output.splitlines():
        return True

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


def may_hide_refusal(
    layers: Layers, command: str, output: str, *, failed: bool, network: bool
) -> bool:
    tools = commands.tools(command)
    names = {tool.name for tool in tools}
    # These succeed, and leave out the servers and processes that they cannot see.
    if names & {"lsof", "fuser"} or (names & {"ss", "netstat"} and not network):
        return True
    if names & _CLIENTS and not network and (failed or not layers.sees_connections):
        return True
    if failed and any(tool.decides for tool in tools):
        return not re.search(r": (?:command )?not found$", output, re.MULTILINE)
    # Behind `| tail` or `|| true`, only its words show that a program has failed.
    return any(not tool.decides for tool in tools) and _FAILURE.search(output) is not None
