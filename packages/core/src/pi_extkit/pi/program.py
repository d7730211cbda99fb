"""The user's `pi` command."""

import os
import re
import shutil
import subprocess
import uuid
from collections.abc import Mapping
from pathlib import Path

OLDEST = (1, 9)
_INSTALL = "npm install -g @earendil-works/pi-coding-agent"
HOW_TO_TRUST = "If you trust it, start pi there, save that with /trust, and try again."


class PiError(Exception):
    """Something that the user has to fix; the message is one line that says how."""


def agent_folder() -> Path:
    """Return the folder of pi's global configuration."""
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser().absolute()


def log_file() -> Path:
    return agent_folder() / "extkit" / "worker.log"


def approval(trusted: bool) -> str:
    """Return the flag that holds pi to an answer of `Pi.trusts_project`."""
    return "--approve" if trusted else "--no-approve"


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

    def trusts_project(self) -> bool:
        """Ask pi whether it would load this folder's `.pi` without asking the user.

        pi weighs its extensions' answers, saved decisions and `defaultProjectTrust`, and has no
        command that prints the result. But it looks for a project's package only if it trusts it.
        """
        absent = f"./{uuid.uuid4()}"
        answer = self.run("remove", absent, "--local", env={"PI_OFFLINE": "1"}, check=False)
        return f"No matching package found for {absent}" in answer

    def run(self, *arguments: str, env: Mapping[str, str] | None = None, check: bool = True) -> str:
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
        if check and done.returncode:
            raise PiError(f"pi {arguments[0]} failed: {' '.join(done.stdout.split())[:500]}")
        return done.stdout
