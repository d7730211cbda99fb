"""What ssh needs to work in the sandbox: its configuration, the user's agent, and no master."""

import glob
import os
import pwd
import re
import shlex
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2s
from pathlib import Path

from clutch.paths import real

SYSTEM = Path("/etc/ssh/ssh_config")


def _values(keyword: str, config: bytes) -> Iterator[str]:
    for line in re.findall(rf"(?im)^[ \t]*{keyword}[ \t=]+(.*)", os.fsdecode(config)):
        with suppress(ValueError):
            for word in shlex.split(line, comments=True):
                yield os.path.expanduser(os.path.expandvars(word.replace("%d", "~")))


def read_configs() -> dict[Path, bytes]:
    """Return the system's and the user's configuration files, and all that they include."""
    configs: dict[Path, bytes] = {}

    def read(file: Path, base: Path) -> None:
        with suppress(OSError):
            if (file := real(file)) not in configs and file.is_file():
                configs[file] = file.read_bytes()
                for pattern in _values("Include", configs[file]):
                    for included in glob.glob(os.path.join(base, pattern)):
                        read(Path(included), base)

    read(SYSTEM, SYSTEM.parent)
    with suppress(KeyError):  # ssh ignores `$HOME`.
        own = Path(pwd.getpwuid(os.getuid()).pw_dir, ".ssh")
        read(own / "config", own)
    return configs


def stand_ins(configs: dict[Path, bytes], folder: Path) -> Iterator[tuple[Path, Path]]:
    """Yield each file of root's that ssh trusts, with a copy that the user owns.

    In a user namespace root's files belong to `nobody`, and ssh refuses those.
    """
    for file, content in configs.items():
        with suppress(OSError):
            about = file.stat()
            if about.st_uid == 0 and not about.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
                yield file, _keep(folder / f"ssh-{blake2s(content).hexdigest()}", content, 0o400)


def agents(configs: dict[Path, bytes]) -> list[str]:
    named = [path for config in configs.values() for path in _values("IdentityAgent", config)]
    paths = map(real, [os.environ.get("SSH_AUTH_SOCK", ""), *named])
    return [str(path) for path in paths if path.is_socket()]


def variables(folder: Path) -> dict[str, str]:
    """Put an ssh on the path that shares no connection: it would die of its master's socket."""
    if not (program := shutil.which("ssh")):
        return {}
    script = f'#!/bin/sh\nexec {shlex.quote(program)} -o ControlPath=none "$@"\n'
    (folder / "bin").mkdir(exist_ok=True)
    return {"PATH": f"{_keep(folder / 'bin' / 'ssh', os.fsencode(script), 0o500).parent}:$PATH"}


def _keep(file: Path, content: bytes, mode: int) -> Path:
    if not file.exists():
        file.write_bytes(content)
        file.chmod(mode)
    return file
