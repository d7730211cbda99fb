"""Runs a shell command, unparsed, with the file system read-only."""

import os
import shlex
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

MECHANISM = "sandbox-exec" if sys.platform == "darwin" else "Landlock"
LAUNCHER = Path(__file__).with_name("confine.py")

# The user's `shellCommandPrefix` has run in the outer shell, which is about to be replaced.
# Exported variables, the folder and limits survive that. bash writes out the rest of its state.
_BASH_STATE = r"""
builtin shopt -p; builtin alias -p; builtin declare -f; builtin trap -p
for __clutch in $(builtin compgen -v); do
  [[ $__clutch =~ ^(BASH.*|COMP_.*|EPOCH.*|E?UID|PPID|S?RANDOM|SECONDS|SHELLOPTS|SHLVL|LINENO)$ ||
     $__clutch =~ ^(DIRSTACK|FUNCNAME|GROUPS|HISTCMD|PIPESTATUS|TMPDIR|_|__clutch.*)$ ]] ||
  builtin declare -p "$__clutch"
done
builtin set +o; [[ $__clutch_options != *e* ]] || builtin echo 'set -e'
"""


def library_folder() -> Path:
    spec = find_spec("landlock")
    return Path(spec.origin).parent.parent if spec and spec.origin else LAUNCHER.parent


def wrap(
    command: str, temporary: Path, writable: Sequence[Path], *, prefix: str = "", cwd: str = "."
) -> str:
    """Return a script for the shell that runs `command` confined, in the same process."""
    launcher = shlex.join([sys.executable, "-I", "-S", str(LAUNCHER)])
    paths = shlex.join(map(str, [library_folder(), temporary, *writable]))
    start = f'exec {launcher} "${{BASH:-$0}}" "${{LC_CTYPE-}}" {paths}'
    # A quoted here-document leaves the command as it is, and no longer than it was.
    end = f"CLUTCH_{os.urandom(16).hex()}"
    if not prefix.strip():
        return f"{start} 3<<'{end}'\n{command}\n{end}\n"
    # Other shells cannot list their state, so they run the prefix again, confined and unheard.
    again = f"cd {shlex.quote(cwd)}\n{{\n{prefix}\n}} >/dev/null 2>&1"
    return (
        "__clutch_options=$-\n"
        'if [ -n "${BASH_VERSION-}" ]\n'
        f"then __clutch=$(set +e; eval {shlex.quote(_BASH_STATE)})\n"
        f"else __clutch={shlex.quote(again)}; fi\n"
        f"{start} 3<<'{end}' 4<<{end}\n"
        f'eval "$(cat <&4)"; exec 4<&-\n{command}\n{end}\n$__clutch\n{end}\n'
    )


def probe(shell: str | None) -> str | None:
    """Try real writes through `shell`. Return why confinement cannot be relied on, if so."""
    if sys.platform not in ("linux", "darwin"):
        return "this system has no supported sandbox"
    if shell is None:
        return "the shell was not found"
    import subprocess
    import tempfile

    try:
        with tempfile.TemporaryDirectory(prefix="clutch-probe-") as scratch:
            closed, opened = (Path(scratch, name).resolve() for name in ("closed", "open"))
            closed.mkdir()
            opened.mkdir()
            (closed / "file").write_bytes(b"kept")
            attempts = "(echo x >>file); (echo x >new); rm file; mv file ../open; echo >../open/ran"
            script = wrap(attempts, opened, [opened])
            done = subprocess.run(
                [shell, "-c", script], cwd=closed, capture_output=True, timeout=10, check=False
            )
            if not (opened / "ran").exists():
                said = done.stderr.decode(errors="replace").strip().splitlines()
                return f"{MECHANISM} did not start ({said[-1] if said else done.returncode})"
            if {path.name: path.read_bytes() for path in closed.iterdir()} != {"file": b"kept"}:
                return f"{MECHANISM} let a write through"
    except subprocess.TimeoutExpired:
        return f"{MECHANISM} did not start in time"
    except OSError as error:
        return str(error)
    return None
