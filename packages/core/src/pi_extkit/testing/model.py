"""A model on loopback that follows a script and records what it was sent."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

Json = dict[str, Any]


class Call:
    """A tool call, such as `Call("bash", command="ls")`."""

    def __init__(self, name: str, /, **arguments: object) -> None:
        self.name = name
        self.arguments = arguments


@dataclass
class Reply:
    """One answer. With `hold`, it stops at that point until `release` is called."""

    text: str = ""
    calls: Sequence[Call] = ()
    hold: Literal["start", "text", "arguments"] | None = None
    status: int = 200
    """Any other status makes `text` the error message."""
    prompt_tokens: int = 10
    released: threading.Event = field(default_factory=threading.Event)

    def release(self) -> None:
        self.released.set()

    def pause(self, point: str) -> None:
        if self.hold == point:
            self.released.wait(120)


def _text(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return content if isinstance(content, str) else ""


@dataclass
class Request:
    raw: bytes
    headers: dict[str, str]
    time: float
    """`time.perf_counter()` when it had arrived."""

    @cached_property
    def body(self) -> Json:
        body: Json = json.loads(self.raw)
        return body

    @property
    def messages(self) -> list[Json]:
        """The conversation, without the system prompt."""
        return [m for m in self.body["messages"] if m["role"] not in ("system", "developer")]

    def texts(self, role: str | None = None) -> list[str]:
        """Return the text of each message, or of each that has `role`."""
        return [_text(m.get("content")) for m in self.messages if role in (None, m["role"])]

    def count(self, text: str) -> int:
        """Return how often `text` is in the conversation."""
        return sum(found.count(text) for found in self.texts())


class ScriptedModel:
    """Speaks OpenAI chat completions. Once the script runs out, it answers `reply <number>`."""

    api = "openai-completions"
    content_type = "text/event-stream"

    def __init__(self) -> None:
        self.requests: list[Request] = []
        """The agent's requests. Those for a summary go to `summaries` and get `summary`."""
        self.summaries: list[Request] = []
        self.summary = Reply("The story so far.")
        self.improvise: Callable[[Request], Reply] = lambda _: Reply(f"reply {len(self.requests)}")
        self._script: deque[Reply] = deque()
        self._given: list[Reply] = []
        self._changed = threading.Condition()
        model = self

        class Handler(BaseHTTPRequestHandler):
            disable_nagle_algorithm = True

            def do_POST(self) -> None:
                with suppress(OSError):  # pi hangs up when it is interrupted.
                    model._serve(self)

            def log_message(self, format: str, *arguments: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def script(self, *replies: Reply | Call | str) -> None:
        """Queue replies. A string is a reply of that text, a `Call` one of that call alone."""
        for reply in replies:
            if isinstance(reply, str):
                self._script.append(Reply(reply))
            else:
                self._script.append(Reply(calls=[reply]) if isinstance(reply, Call) else reply)

    def request(self, number: int, timeout: float = 20) -> Request:
        """Wait for the agent's request with this number, counted from 1."""
        with self._changed:
            if not self._changed.wait_for(lambda: len(self.requests) >= number, timeout):
                raise AssertionError(f"request {number} never came; got {len(self.requests)}")
        return self.requests[number - 1]

    def close(self) -> None:
        for reply in self._given:
            reply.release()
        self._server.shutdown()
        self._server.server_close()

    def stream(self, reply: Reply, number: int) -> Iterator[bytes]:
        """Encode `reply`. Override it, with `api`, to speak another protocol."""

        def chunk(delta: Json, finish: str | None = None, **extra: object) -> bytes:
            choice = {"index": 0, "delta": delta, "finish_reason": finish}
            return f"data: {json.dumps({'id': 'r', 'choices': [choice], **extra})}\n\n".encode()

        for line in reply.text.splitlines(keepends=True):
            yield chunk({"role": "assistant", "content": line})
        reply.pause("text")
        for index, call in enumerate(reply.calls):
            arguments = json.dumps(call.arguments)
            head = {"name": call.name, "arguments": arguments[:-2]}
            start = {"index": index, "id": f"call_{number}_{index}", "type": "function"}
            yield chunk({"tool_calls": [{**start, "function": head}]})
            reply.pause("arguments")
            yield chunk(
                {"tool_calls": [{"index": index, "function": {"arguments": arguments[-2:]}}]}
            )
        usage = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": 5}
        yield chunk({}, "tool_calls" if reply.calls else "stop", usage=usage)
        yield b"data: [DONE]\n\n"

    def _serve(self, http: BaseHTTPRequestHandler) -> None:
        length = int(http.headers["Content-Length"])
        raw = http.rfile.read(length)
        if len(raw) < length:
            return
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = Request(raw, headers, time.perf_counter())
        with self._changed:
            if b'"tools":' in raw:
                self.requests.append(request)
                reply = self._script.popleft() if self._script else self.improvise(request)
            else:
                self.summaries.append(request)
                reply = self.summary
            self._given.append(reply)
            number = len(self._given)
            self._changed.notify_all()
        reply.pause("start")
        http.send_response(reply.status)
        failed = reply.status != 200
        http.send_header("Content-Type", "application/json" if failed else self.content_type)
        http.end_headers()
        error = json.dumps({"error": {"message": reply.text}}).encode()
        for data in [error] if failed else self.stream(reply, number):
            http.wfile.write(data)
