"""The one implementation of `Host`, for pi and for tests."""

import copy
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from pi_extkit import backend as ops
from pi_extkit import jobs
from pi_extkit.codec import plain
from pi_extkit.events import Image, Kind, ToolCall
from pi_extkit.host import Frame, Level, Model, ModelT, PastReply, Pin, Session, ShellJob
from pi_extkit.lane import Lane


class BackedHost:
    """Turns each call into an effect, a query or a dialog. `Host` documents them."""

    def __init__(
        self,
        backend: ops.Backend,
        private: ops.PrivateStore,
        lane: Lane,
        session: Session,
        entries: dict[str, list[object]],
        memory: Any = None,
    ) -> None:
        self.session = session
        self.entries = entries
        self.ended = False
        self._backend = backend
        self._private = private
        self._lane = lane
        self._memory = memory
        self._storing = threading.RLock()

    @property
    def busy(self) -> bool:
        return bool(self._query(ops.IsBusy()))

    @property
    def saved(self) -> bool:
        return self._private.lasting

    def send(
        self,
        text: str,
        *,
        ids: Sequence[str] = (),
        images: Sequence[Image] = (),
        frame: Frame | None = None,
        labels: Iterable[str] = (),
    ) -> None:
        attached = tuple(images)
        self._apply(
            ops.Send(text=text, ids=tuple(ids), images=attached, frame=frame, labels=tuple(labels))
        )

    def delivered(self, ids: Sequence[str]) -> set[str]:
        return set(self._query(ops.Delivered(ids=tuple(ids))))

    def nudge(self, kind: str, text: str, label: str) -> None:
        self._apply(ops.Nudge(kind=kind, text=text, label=label))

    def tell(self, kind: str, text: str, label: str, *, turn: bool = True) -> None:
        self._apply(ops.Tell(kind=kind, text=text, label=label, turn=turn))

    def interrupt(self, marker: str) -> None:
        self._apply(ops.Interrupt(marker=marker))

    def add_context(self, kind: str, text: str) -> None:
        self._apply(ops.AddContext(kind=kind, text=text))

    def set_pins(self, pins: Sequence[Pin]) -> None:
        self._apply(ops.SetPins(pins=tuple(pins)))

    def set_request_note(self, text: str | None, *, closing: str | None = None) -> None:
        self._apply(ops.SetNote(text=text, closing=closing))

    def set_labels(self, labels: Iterable[str]) -> None:
        self._apply(ops.SetLabels(labels=tuple(labels)))

    def waiting_labels(self) -> set[str]:
        return set(self._query(ops.WaitingLabels()))

    def tool_input(self, call: ToolCall) -> Mapping[str, object]:
        arguments: Mapping[str, object] | None = self._query(ops.ToolInput(id=call.id))
        if arguments is None:
            raise LookupError(f"the call {call.id} is not being decided")
        return arguments

    def replies(self, kinds: Sequence[str] = ()) -> Iterator[PastReply]:
        skip, count = 0, 2  # Doubling keeps both a short look and a long one cheap.
        while True:
            page = self._query(ops.Replies(kinds=tuple(kinds), skip=skip, count=count))
            yield from map(PastReply.model_validate, page)
            if len(page) < count:
                return
            skip, count = skip + count, count * 2

    def enter(self, text: str) -> None:
        self._apply(ops.Submit(text=text))

    def kind_of(self, text: str) -> Kind:
        kind: Kind = self._query(ops.KindOf(text=text))
        return kind

    def expand(self, text: str) -> str:
        return self._query(ops.Expand(text=text)) or text

    def run(self, line: str, id: str) -> None:
        self._apply(ops.Run(line=line, id=id))

    @property
    def model(self) -> Model | None:
        found = self._query(ops.GetModel())
        return None if found is None else Model.model_validate(found)

    def set_model(self, model: Model) -> str | None:
        problem: str | None = self._query(ops.SetModel(model=model))
        return problem

    def new_session(self, prompt: str, entries: Mapping[str, BaseModel]) -> None:
        jobs.require("command", "new_session")
        self._apply(ops.NewSession(prompt=prompt, entries=plain(dict(entries))))

    def share_shell_output(self, at_once: bool) -> None:
        self._apply(ops.ShareShell(at_once=at_once))

    def shell_jobs(self) -> list[ShellJob]:
        return [ShellJob.model_validate(job) for job in self._query(ops.ShellJobs())]

    def detach(self, job: ShellJob, note: str, *, limit: int) -> None:
        self._apply(ops.Detach(id=job.id, note=note, limit=limit))

    def job_output(self, job: ShellJob, *, lines: int, characters: int) -> str:
        return str(self._query(ops.JobOutput(id=job.id, lines=lines, characters=characters)))

    def stop_job(self, job: ShellJob) -> None:
        self._apply(ops.ChangeJob(id=job.id, action="stop"))

    def acknowledge_job(self, job: ShellJob) -> None:
        self._apply(ops.ChangeJob(id=job.id, action="acknowledge"))

    def progress(self, text: str) -> None:
        self._apply(ops.Progress(text=text))

    def notify(self, text: str, level: Level = "info") -> None:
        self._apply(ops.Notify(text=text, level=level))

    def return_text(self, text: str) -> None:
        self._apply(ops.ReturnText(text=text))

    def select(self, title: str, options: Sequence[str], *, insist: bool = True) -> int | None:
        index: int | None = self._ask(
            ops.Select(title=title, options=tuple(options), insist=insist)
        )
        return index

    def edit(self, title: str, text: str) -> str | None:
        edited: str | None = self._ask(ops.Edit(title=title, text=text))
        return edited

    def read_entries(self, kind: str) -> Sequence[object]:
        return self.entries.get(kind, ())

    def append_entry(self, kind: str, data: BaseModel) -> None:
        effect = ops.AppendEntry(kind=kind, data=plain(data))
        with jobs.shielded(), self._storing:
            # The view that goes out with the effect may depend on the entry.
            self.entries.setdefault(kind, []).append(effect.data)
            self._apply(effect)

    def remember(self, state: BaseModel, *, unsent: str = "", labels: Iterable[str] = ()) -> None:
        effect = ops.Remember(state=plain(state), unsent=unsent, labels=tuple(labels))
        with jobs.shielded(), self._storing:
            self._apply(effect)
            self._memory = effect.state

    def remember_item(
        self, field: str, item: BaseModel, *, unsent: str = "", labels: Iterable[str] = ()
    ) -> None:
        effect = ops.Remember(state=plain(item), field=field, unsent=unsent, labels=tuple(labels))
        with jobs.shielded(), self._storing:
            if not isinstance((self._memory or {}).get(field), list):
                raise LookupError(f"no state with a list {field!r} has been remembered")
            self._apply(effect)
            self._memory[field].append(effect.state)

    def recall(self, model: type[ModelT]) -> ModelT | None:
        return None if self._memory is None else model.model_validate(copy.deepcopy(self._memory))

    def save_private(self, state: BaseModel | None) -> bool:
        with jobs.shielded(), self._storing:
            self._check()
            return self._private.save(state) and self.saved

    def save_private_item(self, item: BaseModel) -> bool:
        with jobs.shielded(), self._storing:
            self._check()
            return self._private.append(item) and self.saved

    def load_private(self, model: type[ModelT]) -> list[ModelT]:
        with jobs.shielded(), self._storing:
            self._check()
            return self._private.load(model)

    def _check(self) -> None:
        if self.ended:
            raise RuntimeError("this host's session has ended")

    def _apply(self, effect: ops.Effect) -> None:
        self._check()
        with jobs.shielded():
            self._backend.apply(effect)

    def _query(self, query: ops.Query) -> Any:
        self._check()
        with jobs.shielded():
            return self._backend.query(query)

    def _ask(self, dialog: ops.Dialog) -> Any:
        self._check()
        with jobs.shielded(), self._lane.away():
            return self._backend.ask(dialog)
