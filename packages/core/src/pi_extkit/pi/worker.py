"""The process that runs every extension of one Python environment for the bridge."""

import os
import signal
import sys
import threading
import time
from functools import partial
from typing import Any, BinaryIO

from pi_extkit import events
from pi_extkit.dispatch import Running
from pi_extkit.editor import Editor
from pi_extkit.pi.adapter import Link, PiHost
from pi_extkit.pi.declaration import load_setup, view
from pi_extkit.pi.wire import PROTOCOL, Message, Wire

LOG_LIMIT = 1_000_000


class Worker:
    """Turns the bridge's calls into dispatch, for one session after another."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO, log: str) -> None:
        self.wire = Wire(reader, writer, self._handle)
        self._link = Link(self.wire.query, self._dialog)
        self._log = log
        self._extensions: dict[str, tuple[Running, PiHost]] = {}
        self._views: dict[str, Message] = {}

    def _handle(self, call: Message) -> Message:
        self._link.busy = call["busy"]
        answer = getattr(self, f"_on_{call['type']}")(call)
        return {"answer": answer, **self._progress()}

    def _dialog(self, question: Message) -> Any:
        closed = self.wire.dialog(question, self._progress())
        self._link.busy = closed["busy"]
        return closed.get("choice")

    def _progress(self) -> Message:
        """Collect the effects so far, and each view that has changed."""
        for name, (running, host) in self._extensions.items():
            try:
                if (current := view(running)) != self._views.get(name):
                    host.effect("view", **current)
                    self._views[name] = current
            except Exception as error:
                self._report(host, "its editor wrapper", error)
        effects, self._link.effects = self._link.effects, []
        return {"effects": effects}

    def _on_start(self, call: Message) -> Message:
        """Set up the extensions, and return the cause for each that cannot run."""
        if call["protocol"] != PROTOCOL:
            cause = "pi-extkit was replaced while pi was running; restart pi"
            return {extension["name"]: cause for extension in call["extensions"]}
        self._on_end(call)
        failures = {}
        for extension in call["extensions"]:
            host = PiHost(self._link, call["session"], extension)
            try:
                running = Running(
                    host.name,
                    load_setup(extension["target"]),
                    host,
                    extension.get("settings"),
                    partial(self._report, host),
                )
                running.start(events.SessionStart(reason=call["reason"]))
            except Exception as error:
                self._write_log(host.name, "setup", error)
                failures[host.name] = _describe(error)
            else:
                self._extensions[host.name] = running, host
        return failures

    def _on_end(self, _call: Message) -> None:
        for running, host in self._extensions.values():
            running.emit(events.SessionEnd())
            host.close()
        self._extensions = {}
        self._views = {}

    def _on_branch(self, call: Message) -> None:
        for name, (running, host) in self._extensions.items():
            host.entries = call["entries"][name]
            running.emit(events.BranchChange())

    def _on_event(self, call: Message) -> Message | None:
        for name, (running, _) in list(self._extensions.items()):
            if call.get("to", name) != name:
                continue
            match running.emit(running.hooks[call["event"]].event.model_validate(call["data"])):
                case events.Taken():
                    return {"taken": True}
                case events.Block(reason=reason):
                    return {"block": reason}
                case events.Rewrite() as rewrite:
                    return rewrite.model_dump()
        return None

    def _on_key(self, call: Message) -> Message:
        snapshot = call["editor"]
        text = snapshot.pop("text", lambda: self.wire.query({"op": "draft"}) or "")
        editor = Editor(text, cursor=tuple(snapshot.pop("cursor")), **snapshot)
        found = self._extensions.get(call["to"])
        used = found is not None and found[0].press(call["trigger"], editor)
        if found and (editor.replacement is not None or editor.history):
            found[1].effect("draft", text=editor.replacement, history=editor.history)
        return {"used": used}

    def _on_command(self, call: Message) -> None:
        if found := self._extensions.get(call["to"]):
            found[0].command(call["name"], call["arguments"])

    def _report(self, host: PiHost, where: str, error: Exception) -> None:
        self._write_log(host.name, where, error)
        notice = f"{host.name} failed in {where}: {_describe(error)}. Log: {self._log}"
        host.notify_once(notice if where.startswith("/") else where, notice, "error")

    def _write_log(self, name: str, where: str, error: Exception) -> None:
        """Record where it failed. The error's own text stays out: it may quote a message."""
        import traceback

        frames = "".join(traceback.format_tb(error.__traceback__))
        record = f"{time.strftime('%F %T')} {name}: {type(error).__name__} in {where}\n{frames}"
        try:
            os.makedirs(os.path.dirname(self._log), exist_ok=True)
            with open(self._log, "a", encoding="utf-8", errors="backslashreplace") as log:
                if log.tell() > LOG_LIMIT:
                    log.truncate(0)
                log.write(record)
        except OSError:
            pass  # The notice on screen names the cause as well.


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error)[:200]}"


def _end_with_parent() -> None:
    """A closed pipe ends an idle worker. This also ends one that is stuck in a handler."""
    if sys.platform == "linux":
        import ctypes

        pr_set_pdeathsig = 1
        ctypes.CDLL(None).prctl(pr_set_pdeathsig, signal.SIGKILL, 0, 0, 0)
    elif sys.platform != "win32":
        import select

        def watch(parent: int) -> None:
            exited = select.kevent(parent, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
            select.kqueue().control([exited], 1)
            os._exit(0)

        threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def main() -> None:
    log, prints = sys.argv[1], sys.argv[2] or os.devnull
    # Extensions and their children get other standard streams, so none can reach the protocol.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(prints, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), 1)
    os.dup2(1, 2)
    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _end_with_parent()

    Worker(reader, writer, log).wire.serve()
    threading.Event().wait()  # Another thread is serving now, and will end the process.


if __name__ == "__main__":
    main()
