"""The `Host` protocol for pi: each method becomes an effect or a question for the bridge."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pi_extkit.codec import encode
from pi_extkit.events import Image, ToolCall
from pi_extkit.host import Frame, Level, ModelT, Pin, Session
from pi_extkit.pi.wire import Message
from pi_extkit.private import PrivateFile


class Link:
    """What the hosts of one worker share: the effects of the current call, and the way to ask."""

    def __init__(self, query: Callable[[Message], Any], dialog: Callable[[Message], Any]) -> None:
        self.query = query
        self.dialog = dialog
        self.effects: list[bytes] = []
        self.busy = False


class PiHost:
    """One extension's host for one session."""

    def __init__(self, link: Link, session: Message, extension: Message) -> None:
        self.name: str = extension["name"]
        self.entries: dict[str, list[object]] = extension["entries"]
        self.session = Session.model_validate({**session, "flags": extension["flags"]})
        self._link = link
        self._memory = extension.get("memory")
        self._file: str | None = session.get("file")
        self._warned: set[str] = set()
        self._private = (
            PrivateFile(
                Path(session["state_folder"], self.name),
                Path(self._file),
                session["key"],
                session["owner"],
                lambda problem: self.notify_once(problem, f"{self.name}: {problem}.", "warning"),
            )
            if self._file
            else None
        )

    @property
    def busy(self) -> bool:
        return self._link.busy

    @property
    def saved(self) -> bool:
        return self._file is not None and os.path.exists(self._file)

    def effect(self, op: str, **arguments: object) -> None:
        # Encoding now makes a bad argument fail in the handler that passed it.
        self._link.effects.append(encode({"op": op, "from": self.name, **arguments}))

    def notify_once(self, key: str, text: str, level: Level) -> None:
        if key not in self._warned:
            self._warned.add(key)
            self.notify(text, level)

    def close(self) -> None:
        if self._private:
            self._private.close()

    def send(
        self,
        text: str,
        *,
        ids: Sequence[str] = (),
        images: Sequence[Image] = (),
        frame: Frame | None = None,
    ) -> None:
        self.effect("send", text=text, ids=list(ids), images=list(images), frame=frame)

    def delivered(self, ids: Sequence[str]) -> set[str]:
        return set(self._link.query({"op": "delivered", "ids": list(ids)}) or ())

    def nudge(self, kind: str, text: str, label: str) -> None:
        self.effect("nudge", kind=kind, text=text, label=label)

    def interrupt(self, marker: str) -> None:
        self.effect("interrupt", marker=marker)

    def add_context(self, kind: str, text: str) -> None:
        self.effect("context", kind=kind, text=text)

    def set_pins(self, pins: Sequence[Pin]) -> None:
        self.effect("pins", pins=list(pins))

    def set_request_note(self, text: str | None, *, closing: str | None = None) -> None:
        self.effect("note", text=text, closing=closing)

    def tool_input(self, call: ToolCall) -> Mapping[str, object]:
        arguments: Mapping[str, object] | None = self._link.query({"op": "input", "id": call.id})
        if arguments is None:
            raise LookupError(f"the call {call.id} is not being decided")
        return arguments

    def last_reply(self, kind: str, index: int) -> str | None:
        reply: str | None = self._link.query({"op": "reply", "kind": kind, "index": index})
        return reply

    def new_session(self, prompt: str, entries: Mapping[str, BaseModel]) -> None:
        self.effect("new_session", prompt=prompt, entries=dict(entries))

    def notify(self, text: str, level: Level = "info") -> None:
        self.effect("notify", text=text, level=level)

    def return_text(self, text: str) -> None:
        self.effect("return_text", text=text)

    def select(self, title: str, options: Sequence[str]) -> int | None:
        index: int | None = self._link.dialog({"title": title, "options": list(options)})
        return index

    def edit(self, title: str, text: str) -> str | None:
        edited: str | None = self._link.dialog({"title": title, "text": text})
        return edited

    def read_entries(self, kind: str) -> Sequence[object]:
        return self.entries.get(kind, ())

    def append_entry(self, kind: str, data: BaseModel) -> None:
        self.effect("entry", kind=kind, data=data)
        self.entries.setdefault(kind, []).append(json.loads(encode(data)))

    def remember(self, state: BaseModel, *, unsent: str = "") -> None:
        self._memory = state
        self.effect("remember", state=state, unsent=unsent, file=self._private_path())

    def recall(self, model: type[ModelT]) -> ModelT | None:
        return None if self._memory is None else model.model_validate(self._memory)

    def save_private(self, state: BaseModel | None) -> bool:
        return self._private is not None and self._private.save(state) and self.saved

    def load_private(self, model: type[ModelT]) -> list[ModelT]:
        return self._private.load(model) if self._private else []

    def _private_path(self) -> Path | None:
        return self._private.path if self._private else None
