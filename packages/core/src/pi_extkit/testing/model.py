"""A model on loopback that follows a script and records what it was sent."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pi_extkit.testing.replies import Call, Reply
from pi_extkit.testing.requests import Request
from pi_extkit.testing.streams import STREAMS, ApiName


class ScriptedModel:
    """Speaks one of three APIs. Once the script runs out, it answers `reply <number>`."""

    def __init__(self, api: ApiName = "openai-completions") -> None:
        self.api = api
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
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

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

    def reset(self) -> None:
        """Forget the requests, and what is left of the script."""
        self.requests.clear()
        self._script.clear()

    def close(self) -> None:
        for reply in self._given:
            reply.release()
        self._server.shutdown()
        self._server.server_close()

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
            request.number, request.reply = len(self._given), reply
            self._changed.notify_all()
        reply.pause("start")
        http.send_response(reply.status)
        failed = reply.status != 200
        http.send_header("Content-Type", "application/json" if failed else "text/event-stream")
        http.end_headers()
        error = json.dumps({"error": {"message": reply.text}}).encode()
        for data in [error] if failed else STREAMS[self.api](reply, request.number):
            http.wfile.write(data)
