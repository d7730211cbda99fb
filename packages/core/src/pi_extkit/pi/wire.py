"""The worker's end of the pipe to the bridge."""

import json
import os
import threading
from collections.abc import Iterator
from itertools import count
from queue import SimpleQueue
from typing import Annotated, Any, BinaryIO

from pydantic import Field, TypeAdapter, ValidationError

from pi_extkit.codec import encode
from pi_extkit.host.base import Change, Dialog, Query
from pi_extkit.pi import protocol

_INCOMING: TypeAdapter[protocol.ToWorker] = TypeAdapter(
    Annotated[protocol.ToWorker, Field(discriminator="type")]
)


class Wire:
    """One thread reads and never runs an extension's code. Any thread may write."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader = reader
        self._writer = writer
        self._writing = threading.Lock()
        self._serial = count(1)
        self._answers: dict[int, SimpleQueue[Any]] = {}

    def listen(self) -> Iterator[protocol.Request | protocol.Cancel]:
        """Pass answers to those who wait for them, and yield the rest until pi has gone."""
        for line in self._reader:
            if not line.endswith(b"\n"):
                return
            try:
                message = _INCOMING.validate_json(line)
            except ValidationError:  # pydantic's parser refuses the lone surrogates of JavaScript.
                message = _INCOMING.validate_python(json.loads(line))
            if isinstance(message, protocol.Answer):
                self._answers.pop(message.id).put(message.value)
            else:
                yield message

    def write(self, message: protocol.ToBridge) -> None:
        line = b"\n%s\n" % encode(message)
        try:
            with self._writing:
                self._writer.write(line)
                self._writer.flush()
        except OSError:
            os._exit(0)

    def ask(
        self, extension: str, call: int | None, what: Query[Any] | Change[Any] | Dialog[Any]
    ) -> Any:
        number = next(self._serial)
        answer = self._answers[number] = SimpleQueue()
        self.write(protocol.Question(id=number, extension=extension, call=call, question=what))
        return answer.get()
