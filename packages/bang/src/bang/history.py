"""The `!` commands of one project, across sessions. SQLite keeps several pi processes in step."""

import os
from contextlib import closing
from pathlib import Path
lazy import sqlite3  # Only those who run a command pay for these.
lazy import zlib

from pi_extkit import Host

FORMAT = 1
LINES = 1000
CHARACTERS = 4000
"""A longer command is not kept."""

_CREATE = f"""BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS history
    (id INTEGER PRIMARY KEY, project, command, UNIQUE (project, command));
PRAGMA user_version = {FORMAT};
COMMIT;"""
_ADD = "REPLACE INTO history (project, command) VALUES (:project, :command)"
_READ = "SELECT command FROM history WHERE project = :project ORDER BY id DESC"
_TRIM = f"""DELETE FROM history WHERE id <=
    (SELECT id FROM history ORDER BY id DESC LIMIT 1 OFFSET {LINES})"""


def _path(host: Host) -> Path | None:
    """Two projects may come to share a file, so each row names its own."""
    folder = host.session.data_folder
    return folder and folder / f"history-{zlib.crc32(os.fsencode(host.session.cwd)):08x}.sqlite"


class History:
    """Trouble costs one notice, and never the command."""

    def __init__(self) -> None:
        self._warned = False

    def add(self, command: str, host: Host) -> None:
        if len(command) <= CHARACTERS:
            self._execute(host, _ADD, _TRIM, command=command)

    def read(self, host: Host) -> list[str]:
        """Return the commands, newest first."""
        return self._execute(host, _READ)

    def clear(self, host: Host) -> None:
        try:
            if path := _path(host):
                path.unlink(missing_ok=True)
        except OSError as error:
            host.notify(f"bang cannot remove {error.filename}: {error.strerror}.", "error")
        else:
            self._warned = False
            host.notify("This project's history of !commands is empty now.")

    def _execute(self, host: Host, *statements: str, command: str = "") -> list[str]:
        if not (path := _path(host)):
            return []
        values = {"project": os.fsencode(host.session.cwd), "command": command}
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
            with closing(sqlite3.connect(path, timeout=0.5)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise ValueError("it comes from a later release")
                if not version:
                    database.executescript(_CREATE)
                return [row[0] for one in statements for row in database.execute(one, values)]
        except (OSError, ValueError, sqlite3.Error) as error:
            if not self._warned:
                advice = "/bang forget starts a new one"
                host.notify(f"bang cannot use its history {path}: {error}. {advice}.", "warning")
            self._warned = True
            return []
