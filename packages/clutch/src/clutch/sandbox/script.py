"""The script that takes a command's place, and starts the launcher in the same process."""

import marshal
import os
import shlex
import sys
from contextlib import suppress
from hashlib import blake2s
from importlib.machinery import SourceFileLoader
from pathlib import Path

from clutch.sandbox.policy import Policy

LAUNCHER = Path(__file__).with_name("launcher")

# The user's `shellCommandPrefix` has run in the outer shell, which is about to be replaced.
# Exported variables, the folder and limits survive that. bash writes out the rest of its state.
# In bash 3.2, restoring `set +o` turns aliases off, so `shopt` follows it.
_BASH_STATE = r"""
builtin shopt -p; builtin alias -p; builtin declare -f; builtin trap -p
for __clutch in $(builtin compgen -v); do
  case $__clutch in
    BASH*|COMP_*|EPOCH*|UID|EUID|PPID|RANDOM|SRANDOM|SECONDS|SHELLOPTS|SHLVL|LINENO) ;;
    DIRSTACK|FUNCNAME|GROUPS|HISTCMD|PIPESTATUS|_|__clutch*|{ours}) ;;
    *) __clutch_names+=("$__clutch")
  esac
done
builtin declare -p "${__clutch_names[@]}"
builtin set +o; builtin shopt -p; [[ $__clutch_options != *e* ]] || builtin echo 'set -e'
"""


def _python() -> tuple[str, ...]:
    # As a module, unlike as a script, the launcher is not compiled again each time.
    code = "import sys; sys.path.append(sys.argv[1]); import launcher.start as s; s.main()"
    # Paths are UTF-8 as they are in the worker, whatever the locale.
    return sys.executable, "-I", "-S", "-X", "utf8", "-c", code, str(LAUNCHER.parent)


def compile_launcher() -> None:
    """What it imports once it is confined cannot store its own bytecode."""
    for file in LAUNCHER.glob("*.py"):
        SourceFileLoader(file.stem, str(file)).get_code(file.stem)


def _store(policy: Policy, folder: Path) -> Path:
    """A command may wait for its turn, so each policy has a file of its own."""
    content = marshal.dumps(policy, 2)  # type: ignore[arg-type]
    file = folder / f"policy-{blake2s(content).hexdigest()}"
    with suppress(OSError):
        if file.read_bytes() == content:
            return file
    draft = folder / f"draft-{os.urandom(8).hex()}"
    draft.write_bytes(content)
    return draft.replace(file)


def for_any_shell(script: str, folder: Path, elsewhere: str) -> str:
    """Another extension's shell may be on another machine, or one that it wants to keep."""
    here = f"[ -d {shlex.quote(str(folder))} ] || {{ echo {shlex.quote(elsewhere)}; exit 126; }}"
    return f"(\n{here}\n{script})"


def wrap(command: str, policy: Policy, folder: Path, *, prefix: str = "", cwd: str = ".") -> str:
    """Return a script for the shell that runs `command` confined. It must not write in `folder`."""
    launcher = shlex.join([*_python(), str(_store(policy, folder))])
    start = f'exec {launcher} "${{BASH:-$0}}" "${{LC_CTYPE-}}"'
    # A quoted here-document leaves the command as it is, and no longer than it was.
    end = f"CLUTCH_{os.urandom(16).hex()}"
    if not prefix.strip():
        return f"{start} 3<<'{end}'\n{command}\n{end}\n"
    state = _BASH_STATE.replace("{ours}", "|".join(["TMPDIR", *policy["environment"]]))
    # Other shells cannot list their state, so they run the prefix again, confined and unheard.
    again = f"cd {shlex.quote(cwd)}\n{{\n{prefix}\n}} >/dev/null 2>&1"
    return (
        "__clutch_options=$-\n"
        'if [ -n "${BASH_VERSION-}" ]\n'
        f"then __clutch=$(set +e; eval {shlex.quote(state)})\n"
        f"else __clutch={shlex.quote(again)}; fi\n"
        f"{start} 3<<'{end}' 4<<{end}\n"
        f". /dev/fd/4; exec 4<&-\n{command}\n{end}\n$__clutch\n{end}\n"
    )
