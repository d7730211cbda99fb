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

FORMAT = 1
_END = b"]}}"
"""How a file ends whose state ends with a list."""


def _lock(file: BinaryIO) -> None:
    """Raise `BlockingIOError` if a live process owns `file`."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _write_all(file: BinaryIO, data: bytes) -> None:
    """The files are unbuffered, so that no failed write can land later."""
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


class NoFile:
    """The store of a session that is not saved."""

    lasting = False

    def load[ModelT: BaseModel](self, model: type[ModelT]) -> list[ModelT]:
        return []

    def save(self, state: BaseModel | None) -> bool:
        return False

    def append(self, item: BaseModel) -> bool:
        return False

    def close(self) -> None:
        pass


class PrivateFile:
    """One extension's private state for one session. Trouble goes to `warn`, never upwards."""

    def __init__(self, path: Path, session: Path, warn: Callable[[str], None]) -> None:
        self.path = path
        self._session = session
        self._key = path.name.partition("-")[0]
        self._warn = warn
        self._own: BinaryIO | None = None
        self._end = b""
        """The last bytes of the own file."""
        self._adopted: list[BinaryIO] = []

    @property
    def lasting(self) -> bool:
        return self._session.exists()

    def load[ModelT: BaseModel](self, model: type[ModelT]) -> list[ModelT]:
        """Read the ownerless files, oldest first. The next `save` replaces them."""
        self._sweep()
        found = []
        for path in self.path.parent.glob(f"{self._key}-*.json"):
            try:
                file = path.open("r+b" if os.access(path, os.W_OK) else "rb", buffering=0)
            except OSError as error:
                self._warn(f"cannot read {path}: {error.strerror}")
                continue
            try:
                _lock(file)
                if not (
                    text := file.read().decode(errors="replace")
                ):  # It was emptied, as it could not be removed.
                    self._adopted.append(file)
                    continue
                stored, _ = json.JSONDecoder().raw_decode(text)  # `append` may have been cut short.
                if stored["version"] > FORMAT:
                    self._warn(f"{path} comes from a later release, and is left as it is")
                else:
                    found.append((path.stat().st_mtime_ns, model.model_validate(stored["state"])))
                    self._adopted.append(file)
                    continue
            except OSError:
                pass  # Its owner lives, or another process has just taken it over.
            except ValueError, LookupError, TypeError:
                with suppress(OSError):
                    path = path.replace(path.with_suffix(".damaged"))
                self._warn(f"its saved state is damaged; what is left of it is in {path}")
            file.close()
        return [state for _, state in sorted(found, key=lambda pair: pair[0])]

    def save(self, state: BaseModel | None) -> bool:
        """Replace the file atomically, or remove it. Return whether that worked."""
        try:
            if state is not None:
                self._write(state)
            elif self._own:
                self._erase(self._own, self.path)
                self._own.close()
                self._own = None
            else:
                with suppress(FileNotFoundError, NotADirectoryError):
                    self.path.unlink()  # An earlier worker of this pi may have left it.
            for file in self._adopted:
                if Path(file.name) != self.path:
                    self._erase(file, Path(file.name))
        except OSError as error:
            return self._failed(error)
        self._release(self._adopted)
        return True

    def append(self, item: BaseModel) -> bool:
        """Add `item` to the list that ends the file. The file is readable at every moment."""
        if self._own is None or self._own.closed or not self._end.endswith(_END):
            return False
        size = self._own.seek(0, os.SEEK_END)
        try:
            # The item goes behind the old end, which one tiny write then turns into a comma.
            _write_all(self._own, encode(item) + _END)
            self._own.seek(size - len(_END))
            self._own.write((b"" if self._end.startswith(b"[") else b",").ljust(len(_END)))
        except OSError as error:
            try:
                self._own.truncate(size)
            except OSError:
                self._end = b""
            return self._failed(error)
        self._end = _END
        return True

    def close(self) -> None:
        """Let the next process have the files."""
        self._release([*self._adopted, self._own])
        self._sweep()

    def _failed(self, error: OSError) -> bool:
        self._warn(f"cannot save its state in {self.path.parent}: {error.strerror}")
        return False

    def _erase(self, file: BinaryIO, path: Path) -> None:
        """Neither way needs free space, and the second works in a folder that cannot change."""
        try:
            path.unlink(missing_ok=True)
        except OSError:
            file.truncate(0)

    def _release(self, files: list[BinaryIO | None] | list[BinaryIO]) -> None:
        for file in filter(None, files):
            file.close()
        self._adopted = []

    def _write(self, state: BaseModel) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self.path.with_suffix(".draft")
        file = os.fdopen(
            os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb", buffering=0
        )
        try:
            _lock(file)
            content = encode({"version": FORMAT, "session": self._session, "state": state})
            _write_all(file, content)
            if sys.platform == "win32":  # An open file cannot be replaced there.
                self._release([*self._adopted, file])
            draft.replace(self.path)
        except OSError:
            draft.unlink(missing_ok=True)
            file.close()
            raise
        if self._own:
            self._own.close()
        self._own, self._end = file, content[-len(_END) - 1 :]

    def _sweep(self) -> None:
        """Remove the files of deleted sessions, and drafts that a killed process left."""
        for path in self.path.parent.glob("*"):
            with suppress(OSError, ValueError, LookupError, TypeError), path.open("rb") as file:
                _lock(file)
                head = file.read(32_768).partition(b',"state":')[0]
                if (
                    path.suffix == ".draft"
                    or not head
                    or not os.path.lexists(from_json(head, allow_partial=True)["session"])
                ):
                    path.unlink()
