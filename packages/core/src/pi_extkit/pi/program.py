"""The user's `pi` command."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

OLDEST = (1, 9)
_INSTALL = "npm install -g @earendil-works/pi-coding-agent"


class PiError(Exception):
    """Something that the user has to fix; the message is one line that says how."""


def agent_folder() -> Path:
    """Return the folder of pi's global configuration."""
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser().absolute()


def log_file() -> Path:
    return agent_folder() / "extkit" / "worker.log"


class Pi:
    """A pi on `PATH` that is new enough."""

    def __init__(self) -> None:
        path = shutil.which("pi")
        if path is None:
            raise PiError(f"pi is not on PATH. With Node 26 or newer, run: {_INSTALL}")
        self.path = path
        try:
            found = re.search(r"(\d+)\.(\d+)\.\d+", self.run("--version"))
        except PiError:
            found = None
        if found is None:
            raise PiError(f"{path} does not run. With Node 26 or newer, run: {_INSTALL}")
        self.version = found[0]
        if (int(found[1]), int(found[2])) < OLDEST:
            needed = ".".join(map(str, OLDEST))
            raise PiError(f"pi {self.version} is older than {needed}. Run: {_INSTALL}")

    def run(self, *arguments: str, env: Mapping[str, str] | None = None) -> str:
        """Run pi to its end and return all that it printed."""
        try:
            done = subprocess.run(
                [self.path, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={**os.environ, "NO_COLOR": "1", **(env or {})},
                encoding="utf-8",
                errors="replace",
                timeout=60,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise PiError(f"pi {arguments[0]} failed: {error}") from error
        if done.returncode:
            raise PiError(f"pi {arguments[0]} failed: {' '.join(done.stdout.split())[:500]}")
        return done.stdout
