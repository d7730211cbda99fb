"""Asks the user for what a shell command says that it needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clutch import wording
from clutch.guard import policy
from clutch.guard.folders import OpenFolders, label, locate
from clutch.guard.policy import Need, Rights
from clutch.guard.questions import SESSION, Denied, Questions
from clutch.paths import inside
from pi_extkit import Host

if TYPE_CHECKING:
    from clutch.sandbox.places import Places

NETWORK, UNCONFINED = "Allow the network for this session", "Allow once, with no sandbox at all"
PROJECT = "Allow for this project from now on"
NOBODY = "nobody is there to allow it"


class Needs:
    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self.network = False
        """Whether the user has allowed it for this session."""
        self.folders = OpenFolders()

    def settle(self, command: str, places: Places, host: Host) -> Rights | None:
        """Return the command's rights, or nothing for no sandbox at all. May raise `Denied`."""
        network = write = False
        once: list[Path] = []
        for need in policy.needs_of(command):
            if need.what == "folders" and not write:
                once += self._ask_for_folders(need, command, places, host)
            elif need.what == "write" and not write:
                if self._ask(need, command, [UNCONFINED], host) == UNCONFINED:
                    return None
                write = True
            elif need.what == "network" and not (network or self.network):
                if self._ask(need, command, [NETWORK], host) == NETWORK:
                    self.network = True
                network = True
        folders = dict.fromkeys([*self._lasting(places, host), *once])
        return Rights(network or self.network, write, tuple(folders))

    def _lasting(self, places: Places, host: Host) -> list[Path]:
        """A folder may have changed since it was allowed, such as with the branch."""
        allowed = [*self.folders.for_project(host), *self.folders.for_session]
        return [one for one in allowed if not (places.objection(one) or places.is_tracked(one))]

    def _ask_for_folders(self, need: Need, command: str, places: Places, host: Host) -> list[Path]:
        project = host.session.cwd
        try:
            wanted = {locate(name, project): name for name in policy.folder_names(need.folders)}
        except ValueError as error:
            raise Denied(str(error)) from None
        opened = [*places.configured, *self._lasting(places, host)]
        new = [one for one in wanted if not inside(one, opened)]
        for folder in new:
            if why := places.objection(folder):
                raise Denied(f"{wanted[folder]} {why}. {wording.OTHER_WAYS}")
        if new:
            tracked = list(filter(places.is_tracked, new))
            names = [label(one, project) + wording.TRACKED * (one in tracked) for one in new]
            answer = self._ask(need, command, [] if tracked else [SESSION, PROJECT], host, names)
            if answer == SESSION:
                self.folders.for_session += new
            elif answer == PROJECT:
                self.folders.keep(new, host)
        return list(wanted)

    def _ask(
        self, need: Need, command: str, wider: list[str], host: Host, folders: Sequence[str] = ()
    ) -> str:
        asks = "\n  ".join([wording.NEEDS[need.what], *folders])
        question = f"{asks}\nReason: {need.reason or 'none given'}"
        return self._questions.choose(question, command, wider, NOBODY, host)
