"""All that the launcher is told, worked out ahead so that it has only system calls left to make."""

import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypedDict

from clutch.sandbox import seatbelt, seccomp
from clutch.sandbox.kernel import Layers

DEVICES = [f"/dev/{name}" for name in ("null", "zero", "full", "tty", "ptmx", "pts")]
if sys.platform == "darwin":
    DEVICES += ["/dev/fd", "/dev/dtracehelper"]

_filter = cache(seccomp.build)


class Policy(TypedDict):
    namespaces: bool
    landlock: int
    filter: seccomp.Filter
    wrapper: list[str]
    """A program that does the confining in the launcher's place."""
    network: bool
    write: bool
    devices: list[str]
    shared: list[str]
    """Writable folders, but for the paths in `kept`."""
    kept: list[str]
    writable: list[str]
    environment: dict[str, str]
    """`$NAME` in a value stands for the variable's earlier one."""


def make(
    layers: Layers,
    writable: Sequence[Path],
    environment: Mapping[str, str],
    shared: Sequence[Path] = (),
    kept: Sequence[str] = (),
    *,
    network: bool = False,
    write: bool = False,
) -> Policy:
    assert layers.can_except or not kept
    policy = Policy(
        namespaces=layers.namespaces,
        landlock=layers.landlock,
        filter=(0, b"", {}),
        wrapper=[],
        network=network,
        write=write,
        devices=DEVICES,
        shared=list(map(str, shared)),
        kept=list(kept),
        writable=list(map(str, writable)),
        environment=dict(environment),
    )
    if layers.seatbelt:
        policy["wrapper"] = seatbelt.command(
            devices=DEVICES,
            shared=policy["shared"],
            kept=policy["kept"],
            writable=policy["writable"],
            network=network,
            write=write,
        )
    else:
        policy["filter"] = _filter(layers, network=network, write=write)
    return policy
