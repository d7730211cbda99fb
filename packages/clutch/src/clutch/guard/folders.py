"""The folders that the user has opened to the model, for this session or for this project."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from clutch.paths import project_key, real
from pi_extkit import Host

VERSION = 1


def locate(name: str, project: Path) -> Path:
    """Return the folder that `name` leads to, through any links."""
    return real(project / os.path.expanduser(name))


def label(folder: Path, project: Path) -> str:
    for start, base in ("./", str(project)), ("~/", "~"):
        if folder.is_relative_to(top := locate(base, project)):
            return f"{start}{folder.relative_to(top)}"
    return str(folder)


def _file(host: Host) -> Path:
    """It lies with pi's files, since a project that is cloned must not bring its own."""
    if host.session.data_folder is None:
        raise OSError("this host keeps no files")
    return host.session.data_folder / f"folders-{project_key(host.session.cwd)}.json"


def _read(host: Host) -> list[Path]:
    if host.session.data_folder is None or not os.path.lexists(file := _file(host)):
        return []
    try:
        stored = json.loads(file.read_bytes())
    except ValueError:
        stored = None
    match stored:
        case {"version": int(version)} if version > VERSION:
            raise OSError(f"{file} comes from a later release")
        case {"version": 1, "folders": [*paths]} if all(
            isinstance(path, str) and os.path.isabs(path) and path.isprintable() for path in paths
        ):
            return list(map(Path, paths))
    raise OSError(f"{file} is damaged")


def _write(folders: Sequence[Path], host: Host) -> None:
    file = _file(host)
    if not folders:
        file.unlink(missing_ok=True)
        return
    paths = list(dict.fromkeys(map(str, folders)))
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(
        json.dumps({"version": VERSION, "project": str(host.session.cwd), "folders": paths})
    )
    draft.replace(file)


class OpenFolders:
    def __init__(self) -> None:
        self.for_session: list[Path] = []
        self._warned = False

    def for_project(self, host: Host) -> list[Path]:
        """Read them each time: another pi may have changed them."""
        try:
            return _read(host)
        except OSError as error:
            if not self._warned:
                host.notify(f"clutch: this project's folders stay closed: {error}.", "warning")
            self._warned = True
            return []

    def keep(self, folders: Sequence[Path], host: Host) -> None:
        try:
            _write([*_read(host), *folders], host)
        except OSError as error:
            host.notify(f"clutch: allowed for this session only: {error}.", "warning")
            self.for_session += folders

    def describe(self, host: Host) -> list[str]:
        kinds = {"project": self.for_project(host), "session": self.for_session}
        lines = [
            f"Open for this {kind}: {', '.join(label(one, host.session.cwd) for one in folders)}"
            for kind, folders in kinds.items()
            if folders
        ]
        return [*lines, "/clutch forget [folder] closes them."] if lines else []

    def forget(self, name: str, host: Host) -> None:
        """Close the folder with this name, or with none, all of them."""
        project, kept = host.session.cwd, self.for_project(host)
        known = list(dict.fromkeys([*kept, *self.for_session]))
        # A folder that has become a link is still known by the name that is listed.
        named = {locate(name, project), project / os.path.expanduser(name)}
        gone = [folder for folder in known if not name or folder in named]
        self.for_session = [folder for folder in self.for_session if folder not in gone]
        try:
            if (left := [folder for folder in kept if folder not in gone]) != kept:
                _write(left, host)
        except OSError as error:
            host.notify(f"clutch: this project's folders stay open: {error}.", "error")
            return
        if gone:
            host.notify(f"Closed again: {', '.join(label(one, project) for one in gone)}")
        else:
            host.notify(f"{name or 'No folder'} was {'not ' * bool(name)}opened here.", "warning")
