"""Asks the user for what a shell command says that it needs."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from clutch import wording
from clutch.guard import policy
from clutch.guard.folders import OpenFolders, label, locate
from clutch.guard.policy import Need, Rights
from clutch.guard.questions import SESSION, SHOWN, Denied, choose
from pi_extkit import Host

if TYPE_CHECKING:
    from clutch.sandbox.places import Places

NETWORK, UNCONFINED = "Allow the network for this session", "Allow once, with no sandbox at all"
PROJECT = "Allow for this project from now on"
SHOWN_LINES = 20
"""A command that asks for more is shown whole, so it has to fit on a screen."""
COLUMNS, ROWS = 76, 8
"""The room that a question leaves for folders and a command, on a screen of 80 by 24."""
NOBODY = "nobody is there to allow it"


class Needs:
    def __init__(self) -> None:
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
                if _ask(wording.NEEDS["write"], need, command, [UNCONFINED], host) == UNCONFINED:
                    return None
                write = True
            elif need.what == "network" and not (network or self.network):
                if _ask(wording.NEEDS["network"], need, command, [NETWORK], host) == NETWORK:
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
        new = [one for one in wanted if not any(one.is_relative_to(top) for top in opened)]
        for folder in new:
            if why := places.objection(folder):
                raise Denied(f"{wanted[folder]} {why}. {wording.OTHER_WAYS}")
        if new:
            answer = _offer(new, list(filter(places.is_tracked, new)), need, command, host)
            if answer == SESSION:
                self.folders.for_session += new
            elif answer == PROJECT:
                self.folders.keep(new, host)
        return list(wanted)


def _offer(folders: list[Path], tracked: list[Path], need: Need, command: str, host: Host) -> str:
    names = [label(one, host.session.cwd) + wording.TRACKED * (one in tracked) for one in folders]
    title = "\n  ".join([wording.NEEDS["folders"], *names])
    if tracked:
        return _ask(title, need, command, [], host)
    # The folders limit what it can do, so a long command gives way to the options.
    rows = [row for line in command.split("\n") for row in textwrap.wrap(line, COLUMNS)]
    if len(rows) > (room := ROWS - len(folders)):
        rows[room - 1 :] = [f"… and {len(rows) - room + 1:,} more lines"]
    return choose("\n".join([title, "", *rows]), [SESSION, PROJECT], NOBODY, host)


def _ask(title: str, need: Need, command: str, wider: list[str], host: Host) -> str:
    if len(command) > SHOWN or command.count("\n") >= SHOWN_LINES:
        limit = f"{SHOWN:,} characters and {SHOWN_LINES} lines"
        raise Denied(f"a command that asks for more may have at most {limit}")
    question = f"{title}\nReason: {need.reason or 'none given'}\n\n{command}"
    return choose(question, wider, NOBODY, host)
