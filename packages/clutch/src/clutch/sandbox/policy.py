"""All that the launcher is told, worked out ahead so that it has only system calls left to make."""

import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypedDict

from clutch.sandbox import seatbelt, seccomp
from clutch.sandbox.kernel import REFER, Layers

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
    own_network: bool
    write: bool
    devices: list[str]
    shared: list[str]
    """Writable folders, but for the paths in `kept`."""
    kept: list[str]
    writable: list[str]
    seems_writable: str
    """A read-only tree whose folders `access` calls writable, or nothing."""
    agents: list[str]
    """The socket files of other programs that the command may connect to."""
    stand_ins: list[tuple[bytes, bytes]]
    """Files, each with a copy to show in its place."""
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
    seems_writable: Path | None = None,
    agents: Sequence[str] = (),
    stand_ins: Sequence[tuple[Path, Path]] = (),
) -> Policy:
    assert layers.can_except or not kept
    policy = Policy(
        namespaces=layers.namespaces,
        # The first Landlock refuses every move between folders, and guards nothing but files.
        landlock=0 if write and layers.landlock < REFER else layers.landlock,
        filter=(0, b"", {}),
        wrapper=[],
        own_network=layers.namespaces and not network,
        write=write,
        devices=DEVICES,
        shared=list(map(str, shared)),
        kept=list(kept),
        writable=list(map(str, writable)),
        seems_writable=str(seems_writable or ""),
        agents=list(agents),
        stand_ins=[(bytes(original), bytes(copy)) for original, copy in stand_ins],
        environment=dict(environment),
    )
    if layers.seatbelt:
        policy["wrapper"] = seatbelt.command(
            devices=DEVICES,
            shared=policy["shared"],
            kept=policy["kept"],
            writable=policy["writable"],
            agents=agents,
            network=network,
            write=write,
        )
    else:
        access = layers.namespaces and seems_writable is not None
        policy["filter"] = _filter(layers, network=network, write=write, access=access)
    return policy
