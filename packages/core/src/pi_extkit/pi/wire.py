"""The worker's end of the pipe to the bridge: one JSON object per line.

The bridge sends calls, and answers to our questions. We send one result per call. It carries the
effects of the handlers, so a call takes effect whole or not at all, and the bridge can repeat it
after a crash.
"""

import json
import os
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, BinaryIO

from pi_extkit.codec import encode

PROTOCOL = 1
"""Changes whenever the bridge, the worker or the declaration stops being compatible."""

Message = dict[str, Any]


class Wire:
    """Serves calls in order, on one thread at a time.

    A handler that waits for a dialog hands the reading to a new thread, and that thread hands it
    back with the answer. So handlers interleave at dialogs only, and need no locks.
    """

    def __init__(
        self, reader: BinaryIO, writer: BinaryIO, handle: Callable[[Message], Message]
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._handle = handle
        self._backlog: deque[Message] = deque()
        self._dialogs: dict[int, SimpleQueue[Any]] = {}
        self._call = 0

    def serve(self) -> None:
        """Handle calls until the pipe closes or a waiting handler takes over."""
        while True:
            message = self._backlog.popleft() if self._backlog else self._read()
            if "closed" in message:
                self._dialogs.pop(message["closed"]).put(message.get("value"))
                return
            self._call = message["id"]
            try:
                self._write({"id": message["id"], **self._handle(message)})
            except BaseException:  # Such as `sys.exit` in a handler. The bridge starts us again.
                os._exit(1)

    def query(self, question: Message) -> Any:
        """Fetch something that the bridge knows at once. No other handler runs meanwhile."""
        self._write({"id": self._call, "query": question})
        while "fetched" not in (message := self._read()):
            self._backlog.append(message)
        return message.get("value")

    def dialog(self, question: Message, progress: Message) -> Any:
        """Apply `progress`, then wait for the user while other calls go on."""
        call = self._call
        answer = self._dialogs[call] = SimpleQueue()
        self._write({"id": call, "dialog": question, **progress})
        threading.Thread(target=self.serve, daemon=True).start()
        value = answer.get()
        self._call = call
        return value

    def _read(self) -> Message:
        try:
            message: Message = json.loads(self._reader.readline())
        except (OSError, ValueError):  # pi has gone, perhaps in mid-line.
            os._exit(0)
        return message

    def _write(self, message: Message) -> None:
        effects = b",".join(message.pop("effects", ()))  # Each is already JSON.
        try:
            self._writer.write(b'\n%s,"effects":[%s]}\n' % (encode(message)[:-1], effects))
            self._writer.flush()
        except OSError:
            os._exit(0)
