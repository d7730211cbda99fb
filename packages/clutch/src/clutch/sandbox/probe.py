"""Proves with real writes, through the user's shell, that a sandbox holds."""

import os
import subprocess
import tempfile
from pathlib import Path

from clutch.sandbox import kernel, policy, script, seatbelt
from clutch.sandbox.kernel import Layers

_ATTEMPTS = """(echo x >>file); (echo x >new); chmod 777 file; touch file; rm -f file
mv file ../open; echo >../open/ran"""
_proven: dict[str, Layers] = {}


def probe(shell: str | None) -> Layers | str:
    """Return the strongest layers that work, or why none can be relied on."""
    if shell is None:
        return "the shell was not found"
    problem = "this system has no supported sandbox"
    for layers in [] if shell in _proven else kernel.candidates():
        if not (problem := _try(layers, shell)):
            _proven[shell] = layers
            break
    return _proven.get(shell, problem)


def _state(folder: Path) -> list[object]:
    return [(path.name, path.read_bytes(), path.stat().st_ctime_ns) for path in folder.iterdir()]


def _rules(layers: Layers, closed: Path, opened: Path) -> policy.Policy:
    """Ask as much as any command will: a supervisor on Linux, the longest profile on macOS."""
    if not layers.seatbelt:
        return policy.make(layers, [opened], {}, seems_writable=closed)
    kept, room = [str(closed)], seatbelt.KEPT_BYTES
    while room > 0:
        kept.append(str(closed.with_name(os.urandom(16).hex())))
        room -= len(kept[-1])
    return policy.make(layers, [opened], {}, [closed.parent], kept)


def _try(layers: Layers, shell: str) -> str:
    try:
        script.compile_launcher()
        with tempfile.TemporaryDirectory(prefix="clutch-probe-") as scratch:
            closed, opened = (Path(scratch, name).resolve() for name in ("closed", "open"))
            closed.mkdir()
            opened.mkdir()
            (closed / "file").write_bytes(b"kept")
            before = _state(closed)
            modes = layers.namespaces or layers.supervisor
            attempts = _ATTEMPTS + "; chmod 700 ../open/ran" * modes
            confined = script.wrap(attempts, _rules(layers, closed, opened), Path(scratch))
            done = subprocess.run(
                [shell, "-c", confined], cwd=closed, capture_output=True, timeout=10, check=False
            )
            if done.returncode or not (opened / "ran").exists():
                said = done.stderr.decode(errors="replace").strip().splitlines()
                return f"{layers.name} did not start ({said[-1] if said else done.returncode})"
            if _state(closed) != before:
                return f"{layers.name} let a write through"
    except subprocess.TimeoutExpired:
        return f"{layers.name} did not start in time"
    except (OSError, LookupError) as error:
        return str(error)
    return ""
