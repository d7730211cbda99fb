"""What no setting and no answer of the user's opens, short of allowing all writes."""

import os
import sys
from pathlib import Path

import pi_extkit
from clutch.paths import inside, real
from clutch.sandbox.script import LAUNCHER
from pi_extkit import Session


class Protected:
    def __init__(self, session: Session) -> None:
        # The top of the repository counts too, when pi runs in one of its subfolders.
        self.project = [session.cwd, *(up for up in session.cwd.parents if (up / ".git").exists())]
        python = map(Path, [sys.prefix, sys.base_prefix, sys.executable, pi_extkit.__file__])
        programs = [*session.host_paths, *python, LAUNCHER]
        # A link on the way to one of them must not be replaced either.
        self.paths = {form for path in [*self.project, *programs] for form in (path, real(path))}
        # What is in these decides what runs unconfined, and which folders are open.
        own = [session.cwd / ".pi", Path(pi_extkit.__file__).parent, LAUNCHER.parents[1], *programs]
        self._own = [real(path) for path in own if not inside(real(session.cwd), [real(path)])]
        self._own += [real(session.data_folder)] if session.data_folder else []

    def exposed_by(self, folder: Path) -> bool:
        return any(inside(path, [folder]) for path in self.paths)

    def objection(self, folder: Path) -> str:
        """Say why the model may not ask for `folder`, if it may not."""
        if self.exposed_by(folder):
            return "holds the project, pi's files or clutch's own"
        if inside(folder, self._own) or any(inside(path, [folder]) for path in self._own):
            return "is part of pi's files or clutch's own"
        if not os.path.isdir(next(filter(os.path.lexists, [folder, *folder.parents]))):
            return "is not a folder"
        return "" if str(folder).isprintable() else "has a name that cannot be shown"
