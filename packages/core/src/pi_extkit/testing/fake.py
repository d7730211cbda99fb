"""A host in memory: the test plays both the user and the agent."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar, assert_never

from pydantic import BaseModel

from pi_extkit import backend as ops
from pi_extkit import events
from pi_extkit.codec import plain
from pi_extkit.dispatch import Running
from pi_extkit.editor import Action, Editor
from pi_extkit.events import Image, Kind, ToolCall
from pi_extkit.extension import Setup
from pi_extkit.host import Frame, Model, ModelT, PastReply, Pin, Session, ShellJob
from pi_extkit.hosting import BackedHost
from pi_extkit.jobs import Job
from pi_extkit.lane import Lane
from pi_extkit.tools import ToolResult

T = TypeVar("T")


@dataclass(frozen=True)
class Sent:
    text: str
    ids: tuple[str, ...] = ()
    images: tuple[Image, ...] = ()
    frame: Frame | None = None
    labels: tuple[str, ...] = ()


def _raise(where: str, error: Exception) -> NoReturn:
    raise error


class _Store:
    """The private state of a `FakeHost`."""

    def __init__(self, host: "FakeHost") -> None:
        self._host = host

    @property
    def lasting(self) -> bool:
        return self._host.saved

    def load(self, model: type[ModelT]) -> list[ModelT]:
        return [] if self._host.private is None else [model.model_validate(self._host.private)]

    def save(self, state: BaseModel | None) -> bool:
        if state is not None and self._host.disk_full:
            return False
        self._host.private = plain(state) if self.lasting else None
        return True

    def append(self, item: BaseModel) -> bool:
        last = next(reversed((self._host.private or {}).values()), None)
        if self._host.disk_full or not isinstance(last, list):
            return False
        last.append(plain(item))
        return True


class FakeHost(BackedHost):
    """Runs one extension. What it asks for is recorded in attributes; its errors are raised."""

    busy = False
    saved = True

    def __init__(
        self,
        setup: Setup,
        *,
        settings: object = None,
        entries: Mapping[str, Sequence[object]] | None = None,
        session: Session | None = None,
    ) -> None:
        stored = {kind: list(data) for kind, data in (entries or {}).items()}
        session = session or Session(cwd=Path.cwd())
        super().__init__(self, _Store(self), Lane(_raise), session, stored)
        self.disk_full = False
        self.draft = ""
        self.history: list[str] = []
        self.in_flight: list[Sent] = []
        """Sent, and waiting for `confirm`."""
        self.conversation: list[Sent] = []
        self.context: list[tuple[str, str]] = []
        self.nudges: list[str] = []
        self.notices: list[str] = []
        self.pins: Sequence[Pin] = ()
        self.request_note: str | None = None
        self.labels: tuple[str, ...] = ()
        self.progress_texts: list[str] = []
        self.interrupted = False
        self.new_sessions: list[tuple[str, Mapping[str, object]]] = []
        self.private: Any = None
        self.answer: Callable[[str, Sequence[str]], str | None] = lambda title, options: None
        """Plays the user in a dialog: returns one of the options, or the edited text."""
        self.models = [Model(id="scripted/model", thinking="off")]
        """Those that the user has, the one in use first."""
        self.templates: dict[str, str] = {}
        """The text of each template, by `/name`."""
        self.told: list[ops.Tell] = []
        self.running_line: ops.Run | None = None
        """Waiting for `end_line`."""
        self.jobs: dict[int, ShellJob] = {}
        self.job_outputs: dict[int, str] = {}
        self.shares_shell = False
        self._jobs_changed = False
        self._replies: list[tuple[str, bool, dict[str, int], float]] = []
        self._submitted: list[str] = []
        self._arguments: Mapping[str, object] | None = None
        self._held_labels: set[str] = set()
        self._setup, self._settings = setup, settings
        self._start(events.SessionStart(reason="startup"))

    # Playing the user

    def press(self, trigger: str) -> bool:
        """Press a key or raise an `Action`. Return whether the extension used it."""
        kind = self.kind_of(self.draft)
        in_shell = bool(self._foreground("model", "user"))
        editor = Editor(self.draft, kind=kind, shell_running=in_shell, labels=self.labels)
        return self._offer(trigger, editor)

    def type_keys(self, text: str) -> None:
        """Type at the end of the draft; `\\b` is Backspace."""
        for key in text:
            previous, typed = self.draft, key.strip("\b")
            self.draft = previous + typed if typed else previous[:-1]
            self._offer(Action.EDITED, Editor(self.draft, previous=previous, typed=typed))

    def submit(self, text: str, *, later: bool = False, images: Sequence[Image] = ()) -> None:
        """Submit a line. A message that the extension does not take goes straight to the model."""
        kind, behind = self.kind_of(text), self._foreground("user")
        typed = events.UserInput(
            text=text, later=later, images=tuple(images), labels=self.labels, behind=behind
        )
        if kind != "message":
            typed = events.UserCommand(**dict(typed), kind=kind)
        runs = kind in ("command", "shell")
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

    # Playing the agent

    def emit(self, event: events.Value) -> events.Value | None:
        return self._run("event", lambda: self.running.emit(event))

    def call_tool(self, name: str, /, **arguments: object) -> events.Value | None:
        """Return the extension's last answer to a call of a built-in tool."""
        self._arguments = arguments
        try:
            answer = self.emit(call := ToolCall(id="call", name=name, builtin=True))
            intercepted = isinstance(answer, events.Intercept)
            return self.emit(events.ToolRun(**dict(call))) if intercepted else answer
        finally:
            self._arguments = None

    def run_tool(self, name: str, /, **arguments: object) -> ToolResult:
        """Call one of the extension's own tools, as the model would."""
        given = plain(arguments)
        return self._run("tool", lambda: self.running.tool(name, given, lambda *_: None))

    def confirm(self, outcome: str = "delivered", reason: str = "") -> None:
        """Give every message in flight this `Receipt` outcome."""
        flight, self.in_flight = self.in_flight, []
        for sent in flight:
            if outcome == "delivered":
                self.arrive(sent)
            elif outcome == "withdrawn":
                self.return_text(sent.text)
            receipt = {"ids": sent.ids, "outcome": outcome, "reason": reason}
            self.emit(events.Receipt.model_validate(receipt))

    def start_job(self, command: str, *, by: str = "model", private: bool = False) -> int:
        """Have a shell command run in the foreground, and return its id."""
        number = len(self.job_outputs) + 1
        self.job_outputs[number] = ""
        job = {"id": number, "command": command, "by": by, "private": private}
        self.jobs[number] = ShellJob.model_validate(
            job | {"state": "foreground", "output": f"{number}.log"}
        )
        return number

    def end_job(self, number: int, exit_code: int = 0, output: str = "") -> None:
        self.job_outputs[number] = output
        if self.jobs[number].state == "background":
            self._change_job(number, state="ended", exit_code=exit_code)
            self._run("event", lambda: None)
        elif self.jobs.pop(number).by == "user" and not self.busy:
            self.settle()

    def end_line(self, failure: str = "") -> None:
        """End what `Host.run` has begun."""
        line, self.running_line = self.running_line, None
        assert line
        outcome = "failed" if failure else "delivered"
        receipt = {"ids": [line.id], "outcome": outcome, "reason": failure}
        self.emit(events.Receipt.model_validate(receipt))
        if not self.busy:
            self.settle()

    def settle(self, outcome: str = "completed", *, reply: str = "", error: str = "") -> None:
        """End the run with this `Idle` outcome, after `reply`."""
        self.confirm("missed")
        if reply:
            before = {kind: len(data) for kind, data in self.entries.items()}
            complete = outcome == "completed" and not self.interrupted
            self._replies.insert(0, (reply, complete, before, time.time()))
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
        self.labels, self._held_labels, self.running_line = (), set(), None
        self._start(events.SessionStart(reason="resume"))

    @property
    def rows(self) -> list[str]:
        return [row.text for row in self.running.rows() if row.text]

    @property
    def badge(self) -> str:
        return "".join(badge.cells for badge in self.running.badges())

    def _run(self, kind: str, work: Callable[[], T]) -> T:
        result = self._lane.run(Job(kind, task=False), work)
        while self._submitted:
            self.submit(self._submitted.pop(0))
        if self._jobs_changed:
            self._jobs_changed = False
            self.emit(events.JobsChanged())
        return result

    def _foreground(self, *by: str) -> int | None:
        running = (job for job in self.jobs.values() if job.state == "foreground")
        return next((job.id for job in running if job.by in by), None)

    def _change_job(self, number: int, **changes: object) -> None:
        self.jobs[number] = self.jobs[number].model_copy(update=changes)
        self._jobs_changed |= "state" in changes

    def _start(self, event: events.SessionStart) -> None:
        self._lane.close()
        self._lane = Lane(_raise)
        self.running = Running("extension", self._setup, self, self._settings, self._lane, _raise)
        self._run("event", lambda: self.running.start(event))
        self.session = self.session.model_copy(update={"flags": frozenset()})

    def _offer(self, trigger: str, editor: Editor) -> bool:
        used = self._run("key", lambda: self.running.press(trigger, editor))
        self.history += editor.history
        if editor.replacement is not None:
            self.draft = editor.replacement
        return used

    def arrive(self, sent: Sent) -> None:
        """Have a message enter the conversation."""
        self.busy = True
        if sent.labels:
            self.emit(events.LabelledMessage(labels=sent.labels))
        self.emit(events.UserMessage(labels=sent.labels))
        self.conversation.append(sent)

    # The backend

    def apply(self, effect: ops.Effect) -> None:
        match effect:
            case ops.Send():
                self.busy = True
                self.in_flight.append(Sent(**{k: v for k, v in effect if k != "op"}))
            case ops.Submit(text=text):
                self._submitted.append(text)
            case ops.Nudge(text=text):
                self.nudges += [] if self.busy else [text]
                self.busy = True
            case ops.Tell():
                self.told.append(effect)
                self.busy |= effect.turn
            case ops.Run():
                self.running_line = effect
            case ops.ShareShell(at_once=at_once):
                self.shares_shell = at_once
            case ops.Detach(id=number):
                self._change_job(number, state="background")
            case ops.ChangeJob(id=number, action=action):
                changes = {"state": "stopped"} if action == "stop" else {"acknowledged": True}
                self._change_job(number, **changes)
            case ops.Interrupt():
                self.interrupted = self.busy
            case ops.AddContext(kind=kind, text=text):
                self.context.append((kind, text))
            case ops.SetPins(pins=pins):
                self.pins = pins
            case ops.SetNote():
                self.request_note = effect.text
            case ops.SetLabels(labels=labels):
                self.labels = labels
            case ops.NewSession(prompt=prompt, entries=entries):
                self.new_sessions.append((prompt, entries))
            case ops.Progress(text=text):
                self.progress_texts.append(text)
            case ops.Notify(text=text):
                self.notices.append(text)
            case ops.ReturnText(text=text):
                self.draft = "\n".join(filter(None, [text, self.draft]))
            case ops.Remember(field=field, labels=labels):
                self._held_labels = {*labels, *(self._held_labels if field else ())}
            case ops.AppendEntry():
                pass  # `entries` is all the session that there is.
            case _:
                assert_never(effect)

    def query(self, query: ops.Query) -> Any:
        match query:
            case ops.IsBusy():
                return self.busy
            case ops.Delivered(ids=ids):
                return [one for sent in self.conversation for one in sent.ids if one in ids]
            case ops.WaitingLabels():
                return [*self._held_labels, *(one for s in self.in_flight for one in s.labels)]
            case ops.ToolInput():
                return self._arguments
            case ops.Replies(kinds=kinds, skip=skip, count=count):
                return [
                    PastReply(
                        id=str(len(self._replies) - number),
                        text=text,
                        complete=complete,
                        before={kind: before.get(kind, 0) for kind in kinds},
                        shown=shown,
                    )
                    for number, (text, complete, before, shown) in enumerate(self._replies)
                    if skip <= number < skip + count
                ]
            case ops.KindOf(text=text):
                kinds_by_sign: dict[str, Kind] = {"/": "command", "!": "shell"}
                return (
                    "template" if text in self.templates else kinds_by_sign.get(text[:1], "message")
                )
            case ops.Expand(text=text):
                return self.templates.get(text, text)
            case ops.ShellJobs():
                return list(self.jobs.values())
            case ops.JobOutput(id=number, lines=lines, characters=characters):
                return "\n".join(self.job_outputs[number].splitlines()[-lines:])[-characters:]
            case ops.GetModel():
                return self.models[0]
            case ops.SetModel(model=model):
                others = [one for one in self.models if one.id != model.id]
                if others == self.models:
                    return f"there is no model {model.id}"
                self.models = [model, *others]
                return None
            case _:
                assert_never(query)

    def ask(self, dialog: ops.Dialog) -> Any:
        if isinstance(dialog, ops.Edit):
            return self.answer(dialog.title, ())
        choice = self.answer(dialog.title, dialog.options)
        return None if choice is None else dialog.options.index(choice)
