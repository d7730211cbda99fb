"""Answers the bridge's calls for one extension in one session."""

import os
import shlex
import threading
from functools import partial
from pathlib import Path
from typing import assert_never

from pi_extkit.api.editor import Editor
from pi_extkit.host.screen import Level, Notify
from pi_extkit.host.session import BranchChange, SessionEnd
from pi_extkit.pi import log, protocol
from pi_extkit.pi.adapter import OpenCall, PiBackend
from pi_extkit.pi.declaration import Viewer, load_setup, undeclared
from pi_extkit.pi.private import NoFile, PrivateFile
from pi_extkit.pi.wire import Wire
from pi_extkit.runtime import invocations
from pi_extkit.runtime.dispatch import Running, describe
from pi_extkit.runtime.hosting import BackedHost
from pi_extkit.runtime.invocations import Cancelled

_importing = threading.Lock()
_NOT_THE_EDITORS = {"op", "trigger", "text"}


class Served:
    def __init__(self, name: str, start: protocol.Start, wire: Wire, log_file: str) -> None:
        self._name = name
        self._log_file = log_file
        self._log = partial(log.record, log_file, name)
        self._reported: set[str] = set()
        self._running: Running | None = None
        self._viewer: Viewer | None = None
        self._failure: str | None = None
        self._calls: dict[int, OpenCall] = {}
        self._admitting = threading.Lock()
        self._backend = PiBackend(name, wire, self._changed_view, self._report)
        self._scheduler = self._backend.scheduler
        self._private: PrivateFile | NoFile = NoFile()
        if start.session_file and start.private_file:
            paths = Path(start.private_file), Path(start.session_file)
            self._private = PrivateFile(*paths, self._warn)
        self._host = BackedHost(
            self._backend,
            self._private,
            self._scheduler,
            start.session,
            start.entries,
            start.memory,
        )

    def accept(self, call: OpenCall) -> None:
        with self._admitting:
            if self._host.ended:  # A receipt can come for what `session_end` has sent.
                self._backend.finish(call, "cancelled")
                return
            if not self._classify(call):
                self._backend.finish(call, "done", protocol.Verdict())
                return
            self._calls[call.id] = call
            work = partial(self._serve, call)
            self._scheduler.submit(call, work)

    def cancel(self, number: int) -> None:
        if call := self._calls.get(number):
            if self._scheduler.withdraw(call):
                del self._calls[number]
                self._backend.finish(call, "cancelled")
            else:
                self._scheduler.cancel(call)

    def close(self) -> None:
        self._host.ended = True
        self._scheduler.close()
        self._private.close()

    def _classify(self, call: OpenCall) -> bool:
        """Mark the call as a task if it is one. Return whether it has anything to do."""
        request, running = call.request, self._running
        call.task = isinstance(request, protocol.Command | protocol.RunTool)
        if running and isinstance(request, protocol.Branch):
            call.task = not running.api.on.branch_change.decision
        if running and isinstance(request, protocol.Event):
            hook = running.hooks.get(request.name)
            call.task = not (hook and hook.decision)
            return bool(hook and hook.handlers)
        return True

    def _serve(self, call: OpenCall) -> None:
        try:
            answer = None if self._failure else self._answer(call)
        except Cancelled:
            self._backend.finish(call, "cancelled")
        except Exception as error:  # Handlers' errors were caught. This one ends the extension.
            self._log(call.kind, error)
            self._failure = describe(error)[:500]
            self._backend.finish(call, "failed", self._failure)
        except BaseException:  # Such as `sys.exit` in a handler. The bridge starts us again.
            os._exit(1)
        else:
            self._backend.finish(
                call, "failed" if self._failure else "done", self._failure or answer
            )
        finally:
            self._calls.pop(call.id, None)

    def _answer(self, call: OpenCall) -> object:
        request = call.request
        if isinstance(request, protocol.Start):
            self._start(call, request)
            return None
        running = self._running
        assert running
        match request:
            case protocol.Event(name=name, data=data):
                answer = running.emit(running.hooks[name].event.model_validate(data))
                return protocol.Verdict.model_validate({"answer": answer})
            case protocol.Key():
                return self._press(running, request)
            case protocol.RunTool(name=name, arguments=arguments):
                return running.tool(name, arguments, self._log)
            case protocol.Command(name=name, arguments=line):
                running.command(name, line)
            case protocol.Branch(entries=entries):
                self._host.entries = entries
                running.emit(BranchChange())
            case protocol.End():
                running.emit(SessionEnd())
                self.close()
            case _:
                assert_never(request)
        return None

    def _start(self, call: OpenCall, start: protocol.Start) -> None:
        with _importing:  # Packages with circular imports do not survive two threads.
            setup = load_setup(start.target)
        running = Running(
            self._name, setup, self._host, start.settings, self._scheduler, self._report
        )
        if running.api.keys:
            keys = protocol.DescribeKeys(hints=running.api.keys)
            self._backend.apply_now(keys)
        with self._admitting:
            self._running, self._viewer = running, Viewer(running)
            # What arrived meanwhile must not wait for `session_start` if nobody handles it.
            for other in [other for other in self._calls.values() if other is not call]:
                if self._classify(other):
                    other.report("queued")
                elif self._scheduler.withdraw(other):
                    self._backend.finish(self._calls.pop(other.id), "done", protocol.Verdict())
        if start.declaration and (new := undeclared(running, Path(start.declaration))):
            command = f"pi-extkit install {shlex.quote(start.target)}"
            self._warn(f"pi does not know {', '.join(new)} yet. Run `{command}`, then /reload")
        hook = running.api.on.session_start
        if hook.handlers and not hook.decision:
            self._backend.publish()
            call.task = True
            call.report("began")
        running.start(start.event)

    def _press(self, running: Running, key: protocol.Key) -> bool:
        editor = Editor(
            (lambda: self._backend.query(protocol.Draft()) or "") if key.text is None else key.text,
            **{name: value for name, value in vars(key).items() if name not in _NOT_THE_EDITORS},
        )
        used = running.press(key.trigger, editor)
        labels = None if editor.draft_labels == key.draft_labels else editor.draft_labels
        if editor.replacement is not None or editor.history or labels is not None:
            self._backend.apply(
                protocol.ChangeDraft(text=editor.replacement, history=editor.history, labels=labels)
            )
        return used

    def _changed_view(self) -> protocol.View | None:
        try:
            return self._viewer.changed() if self._viewer and not self._host.ended else None
        except Exception as error:
            self._report("its editor wrapper", error)
            return None

    def _report(self, where: str, error: Exception) -> None:
        self._log(where, error)
        notice = f"{self._name} failed in {where}: {describe(error)[:500]}. Log: {self._log_file}"
        self._notify_once(notice if where.startswith("/") else where, notice, "error")

    def _warn(self, problem: str) -> None:
        warn = partial(self._notify_once, problem, f"{self._name}: {problem}.", "warning")
        if (invocation := invocations.current()) and invocation.task:
            # A task's effect would show the new state before the task has dealt with the file.
            self._scheduler.submit(invocations.Invocation("warning", task=True), warn)
        else:
            warn()

    def _notify_once(self, key: str, text: str, level: Level) -> None:
        if key not in self._reported and not self._host.ended:
            self._reported.add(key)
            self._backend.apply(Notify(text=text, level=level))
