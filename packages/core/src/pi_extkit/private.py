"""State that belongs to a session but must stay out of the session's file.

Each process writes a file of its own, `<session key>-<process key>.json`, and holds a lock on it.
An unlocked file has lost its owner, and the next process to open that session takes it over.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel
from pydantic_core import from_json

from pi_extkit.codec import encode
from pi_extkit.host import ModelT

FORMAT = 1


def _lock(file: BinaryIO) -> None:
    """Raise `BlockingIOError` if a live process owns `file`."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


class PrivateFile:
    """One extension's private state for one session. Trouble goes to `warn`, never upwards."""

    def __init__(
        self, folder: Path, session: Path, key: str, owner: str, warn: Callable[[str], None]
    ) -> None:
        self.path = folder / f"{key}-{owner}.json"
        self._session = session
        self._key = key
        self._warn = warn
        self._own: BinaryIO | None = None
        self._adopted: list[BinaryIO] = []

    def load(self, model: type[ModelT]) -> list[ModelT]:
        """Read the ownerless files, oldest first. The next `save` replaces them."""
        self._sweep()
        found = []
        for path in self.path.parent.glob(f"{self._key}-*.json"):
            try:
                file = path.open("rb")
            except OSError as error:
                self._warn(f"cannot read {path}: {error.strerror}")
                continue
            try:
                _lock(file)
                stored = json.load(file)
                if stored["version"] > FORMAT:
                    self._warn(f"{path} comes from a later release, and is left as it is")
                else:
                    found.append((path.stat().st_mtime_ns, model.model_validate(stored["state"])))
                    self._adopted.append(file)
                    continue
            except OSError:
                pass  # Its owner lives, or another process has just taken it over.
            except (ValueError, LookupError, TypeError):
                with suppress(OSError):
                    path = path.replace(path.with_suffix(".damaged"))
                self._warn(f"its saved state is damaged; what is left of it is in {path}")
            file.close()
        return [state for _, state in sorted(found, key=lambda pair: pair[0])]

    def save(self, state: BaseModel | None) -> bool:
        """Replace the file atomically, or remove it. Return whether that worked."""
        superseded = {Path(file.name) for file in self._adopted} - {self.path}
        try:
            if state is not None:
                self._write(state)
            elif self.path.exists():
                self.path.unlink()
            for path in superseded:
                path.unlink(missing_ok=True)
        except OSError as error:
            self._warn(f"cannot save its state in {self.path.parent}: {error.strerror}")
            return False
        self._release(self._adopted)
        return True

    def close(self) -> None:
        """Let the next process have the files."""
        self._release([*self._adopted, self._own])
        self._sweep()

    def _release(self, files: list[BinaryIO | None] | list[BinaryIO]) -> None:
        for file in filter(None, files):
            file.close()
        self._adopted = []

    def _write(self, state: BaseModel) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self.path.with_suffix(".draft")
        file = os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb")
        try:
            _lock(file)
            file.write(encode({"version": FORMAT, "session": self._session, "state": state}))
            file.flush()
            if sys.platform == "win32":  # An open file cannot be replaced there.
                self._release([*self._adopted, file])
            draft.replace(self.path)
        except OSError:
            draft.unlink(missing_ok=True)
            file.close()
            raise
        if self._own:
            self._own.close()
        self._own = file

    def _sweep(self) -> None:
        """Remove the files of deleted sessions, and drafts that a killed process left."""
        for path in self.path.parent.glob("*"):
            with suppress(OSError, ValueError, LookupError, TypeError), path.open("rb") as file:
                _lock(file)
                head = from_json(file.read(32_768), allow_partial=True)
                if path.suffix == ".draft" or not os.path.lexists(head["session"]):
                    path.unlink()
