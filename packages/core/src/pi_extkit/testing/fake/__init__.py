"""A host in memory: the test plays both the user and the agent."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pi_extkit.api.editor import Editor
from pi_extkit.host.base import Image
from pi_extkit.host.extras.turns import Prompt, Reword
from pi_extkit.host.messages import Submit, Taken, UserCommand, UserInput
from pi_extkit.host.session import SessionEnd, SessionStart
from pi_extkit.testing.fake.conversation import Sent
from pi_extkit.testing.fake.screen import FakeScreen
from pi_extkit.testing.fake.session import FakeSession
from pi_extkit.testing.fake.shell import FakeShell

__all__ = ["FakeHost", "Sent"]


class FakeHost(FakeScreen, FakeSession, FakeShell):
    """Runs one extension. What it asks for is recorded in attributes; its errors are raised."""

    def press(self, trigger: str) -> bool:
        """Press a key or raise an `Action`. Return whether the extension used it."""
        kind = self.kind_of(self.draft)
        in_shell = bool(self._foreground("model", "user"))
        editor = Editor(self.draft, kind=kind, shell_running=in_shell, labels=self.labels)
        return self._offer(trigger, editor)

    def submit(self, text: str, *, later: bool = False, images: Sequence[Image] = ()) -> None:
        """Submit a line. A message that the extension does not take goes straight to the model."""
        kind, behind = self.kind_of(text), self._foreground("user")
        runs = kind in ("command", "shell")
        when: Literal["idle", "now", "later"] = "later" if later else "now"
        match None if runs else self.emit(Prompt(text=text, when=when if self.busy else "idle")):
            case Reword(text=text):
                kind = "template" if text in self.templates else "message"
            case Taken():
                return
        typed = UserInput(
            text=text, later=later, images=tuple(images), labels=self.labels, behind=behind
        )
        if kind != "message":
            typed = UserCommand(**dict(typed), kind=kind)
        if (self.busy or behind) and (later or not runs) and self.emit(typed):
            return
        if kind == "shell":
            self.start_job(text.lstrip("! "), by="user", private=text.startswith("!!"))
        elif runs and text[1:].split()[0] in self.running.api.commands:
            self.command(text)
        elif not runs:
            self.arrive(Sent(self.expand(text), images=typed.images, labels=typed.labels))

    def command(self, line: str) -> None:
        name, _, arguments = line.removeprefix("/").partition(" ")
        self._run("command", lambda: self.running.command(name, arguments))

    def reopen(self, *, killed: bool = False) -> None:
        """End the session, or kill it, and open it again."""
        if not killed:
            self.emit(SessionEnd())
        self.busy = self.interrupted = False
        self.in_flight, self._memory, self.pins, self.request_note = [], None, (), None
        self.labels, self._held_labels, self.running_line = (), set(), None
        self.shown = {}
        self._start(SessionStart(reason="resume"))
        if self.jobs:
            self._tell_of_jobs()

    def _do_submit(self, effect: Submit) -> None:
        self._afterwards.append(partial(self.submit, effect.text))
