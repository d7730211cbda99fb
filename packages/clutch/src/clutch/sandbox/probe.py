"""Proves with real writes, through the user's shell, that a sandbox holds."""

import subprocess
import tempfile
from pathlib import Path

from clutch.sandbox import kernel, policy, script
from clutch.sandbox.kernel import Layers

_ATTEMPTS = """(echo x >>file); (echo x >new); chmod 777 file; touch file; rm -f file
mv file ../open; echo >../open/ran; chmod 700 ../open/ran"""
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


def _try(layers: Layers, shell: str) -> str:
    try:
        script.compile_launcher()
        with tempfile.TemporaryDirectory(prefix="clutch-probe-") as scratch:
            closed, opened = (Path(scratch, name).resolve() for name in ("closed", "open"))
            closed.mkdir()
            opened.mkdir()
            (closed / "file").write_bytes(b"kept")
            before = _state(closed)
            confined = script.wrap(_ATTEMPTS, policy.make(layers, [opened], {}), Path(scratch))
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
