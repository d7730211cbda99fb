"""A host in memory: the test plays both the user and the agent."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from pydantic import BaseModel

from pi_extkit import events
from pi_extkit.codec import encode
from pi_extkit.dispatch import Running
from pi_extkit.editor import Action, Editor
from pi_extkit.events import Image, ToolCall
from pi_extkit.extension import Setup
from pi_extkit.host import Frame, Level, ModelT, Pin, Session


@dataclass(frozen=True)
class Sent:
    text: str
    ids: tuple[str, ...] = ()
    images: tuple[Image, ...] = ()
    frame: Frame | None = None


def _stored(value: BaseModel) -> Any:
    return json.loads(encode(value))


def _raise(where: str, error: Exception) -> NoReturn:
    raise error


class FakeHost:
    """Runs one extension. What it asks for is recorded in attributes; its errors are raised."""

    def __init__(
        self,
        setup: Setup,
        *,
        settings: object = None,
        entries: Mapping[str, Sequence[object]] | None = None,
        session: Session | None = None,
    ) -> None:
        self.session = session or Session(cwd=Path.cwd())
        self.busy = False
        self.saved = True
        self.draft = ""
        self.history: list[str] = []
        self.entries = {kind: list(data) for kind, data in (entries or {}).items()}
        self.in_flight: list[Sent] = []
        """Sent, and waiting for `confirm`."""
        self.conversation: list[Sent] = []
        self.context: list[tuple[str, str]] = []
        self.nudges: list[str] = []
        self.notices: list[str] = []
        self.pins: Sequence[Pin] = ()
        self.request_note: str | None = None
        self.interrupted = False
        self.new_sessions: list[tuple[str, Mapping[str, BaseModel]]] = []
        self.private: object = None
        self.answer: Callable[[str, Sequence[str]], str | None] = lambda title, options: None
        """Plays the user in a dialog: returns one of the options, or the edited text."""
        self._replies: dict[tuple[str, int], str] = {}
        self._arguments: Mapping[str, object] = {}
        self._memory: object = None
        self._setup, self._settings = setup, settings
        self._start(events.SessionStart(reason="startup"))

    # Playing the user

    def press(self, trigger: str) -> bool:
        """Press a key or raise an `Action`. Return whether the extension used it."""
        return self._offer(trigger, Editor(self.draft, is_command=self.draft[:1] in ("/", "!")))

    def type_keys(self, text: str) -> None:
        """Type at the end of the draft; `\\b` is Backspace."""
        for key in text:
            previous, typed = self.draft, key.strip("\b")
            self.draft = previous + typed if typed else previous[:-1]
            self._offer(Action.EDITED, Editor(self.draft, previous=previous, typed=typed))

    def submit(self, text: str, *, later: bool = False, images: Sequence[Image] = ()) -> None:
        """Submit a message. One that the extension does not take goes straight to the model."""
        typed = events.UserInput(text=text, later=later, images=tuple(images))
        if not (self.busy and self.emit(typed)):
            self._arrive(Sent(text, images=tuple(images)))

    def command(self, line: str) -> None:
        name, _, arguments = line.removeprefix("/").partition(" ")
        self.running.command(name, arguments)

    # Playing the agent

    def emit(self, event: events.Value) -> events.Value | None:
        return self.running.emit(event)

    def call_tool(self, name: str, /, **arguments: object) -> events.Value | None:
        """Return the extension's answer to a call of a built-in tool."""
        self._arguments = arguments
        return self.emit(ToolCall(id="call", name=name, builtin=True))

    def confirm(self, outcome: str = "delivered", reason: str = "") -> None:
        """Give every message in flight this `Receipt` outcome."""
        flight, self.in_flight = self.in_flight, []
        for sent in flight:
            if outcome == "delivered":
                self._arrive(sent)
            elif outcome == "withdrawn":
                self.return_text(sent.text)
            receipt = {"ids": sent.ids, "outcome": outcome, "reason": reason}
            self.emit(events.Receipt.model_validate(receipt))

    def settle(self, outcome: str = "completed", *, reply: str = "", error: str = "") -> None:
        """End the run with this `Idle` outcome, after `reply`."""
        self.confirm("missed")
        if reply:
            self._replies |= {(kind, len(data) - 1): reply for kind, data in self.entries.items()}
        outcome = "interrupted" if self.interrupted else outcome
        self.busy = self.interrupted = False
        self.emit(events.Idle.model_validate({"outcome": outcome, "error": error}))

    def restart(self) -> None:
        """Replace the extension's process, as after a crash."""
        self._start(events.SessionStart(reason="restart"))

    def reopen(self, *, killed: bool = False) -> None:
        """End the session, or kill it, and open it again."""
        if not killed:
            self.emit(events.SessionEnd())
        self.busy = self.interrupted = False
        self.in_flight, self._memory, self.pins, self.request_note = [], None, (), None
        self._start(events.SessionStart(reason="resume"))

    @property
    def rows(self) -> list[str]:
        return [row.text for row in self.running.rows() if row.text]

    @property
    def badge(self) -> str:
        return "".join(badge.cells for badge in self.running.badges())

    def _start(self, event: events.SessionStart) -> None:
        self.running = Running("extension", self._setup, self, self._settings, _raise)
        self.running.start(event)
        self.session = self.session.model_copy(update={"flags": frozenset()})

    def _offer(self, trigger: str, editor: Editor) -> bool:
        used = self.running.press(trigger, editor)
        self.history += editor.history
        if editor.replacement is not None:
            self.draft = editor.replacement
        return used

    def _arrive(self, sent: Sent) -> None:
        self.busy = True
        self.emit(events.UserMessage())
        self.conversation.append(sent)

    # The `Host` protocol

    def send(
        self,
        text: str,
        *,
        ids: Sequence[str] = (),
        images: Sequence[Image] = (),
        frame: Frame | None = None,
    ) -> None:
        self.busy = True
        self.in_flight.append(Sent(text, tuple(ids), tuple(images), frame))

    def delivered(self, ids: Sequence[str]) -> set[str]:
        return {one for sent in self.conversation for one in sent.ids} & set(ids)

    def nudge(self, kind: str, text: str, label: str) -> None:
        if not self.busy:
            self.busy = True
            self.nudges.append(text)

    def interrupt(self, marker: str) -> None:
        self.interrupted = self.busy

    def add_context(self, kind: str, text: str) -> None:
        self.context.append((kind, text))

    def set_pins(self, pins: Sequence[Pin]) -> None:
        self.pins = pins

    def set_request_note(self, text: str | None, *, closing: str | None = None) -> None:
        self.request_note = text

    def tool_input(self, call: ToolCall) -> Mapping[str, object]:
        return self._arguments

    def last_reply(self, kind: str, index: int) -> str | None:
        return self._replies.get((kind, index))

    def new_session(self, prompt: str, entries: Mapping[str, BaseModel]) -> None:
        self.new_sessions.append((prompt, entries))

    def notify(self, text: str, level: Level = "info") -> None:
        self.notices.append(text)

    def return_text(self, text: str) -> None:
        self.draft = "\n".join(filter(None, [text, self.draft]))

    def select(self, title: str, options: Sequence[str]) -> int | None:
        choice = self.answer(title, options)
        return None if choice is None else options.index(choice)

    def edit(self, title: str, text: str) -> str | None:
        return self.answer(title, ())

    def read_entries(self, kind: str) -> Sequence[object]:
        return self.entries.get(kind, ())

    def append_entry(self, kind: str, data: BaseModel) -> None:
        self.entries.setdefault(kind, []).append(_stored(data))

    def remember(self, state: BaseModel, *, unsent: str = "") -> None:
        self._memory = _stored(state)

    def recall(self, model: type[ModelT]) -> ModelT | None:
        return None if self._memory is None else model.model_validate(self._memory)

    def save_private(self, state: BaseModel | None) -> bool:
        self.private = _stored(state) if state and self.saved else None
        return self.saved

    def load_private(self, model: type[ModelT]) -> list[ModelT]:
        return [] if self.private is None else [model.model_validate(self.private)]
