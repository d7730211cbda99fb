"""Connects the waiting list to the host."""

import os
import time
from collections.abc import Callable, Iterator, Sequence

from cc_steer import wording
from cc_steer.keeping import Keeper
from cc_steer.menu import run_menu
from cc_steer.sending import carry_out
from cc_steer.waiting import LIMIT, Message, Step, Waiting, joined, labels
from pi_extkit import (
    Action,
    Binding,
    Boundary,
    Editor,
    EditorWrapper,
    Entry,
    Host,
    Idle,
    Receipt,
    Row,
    SessionEnd,
    SessionStart,
    Taken,
    Unsent,
    UserCommand,
    UserInput,
)

INTERRUPTED = "cc-steer.interrupted"


class Steering(EditorWrapper):
    def __init__(self, send_now_keys: Sequence[str], queue_keys: Sequence[str]) -> None:
        self.send_now_keys = send_now_keys
        self.queue_keys = queue_keys
        self.waiting = Waiting()
        self.keeper = Keeper()
        self.on_change: Callable[[Host], None] = lambda _: None
        # The host asks for these after every message, so they are made once.
        self._always = [
            Binding(key, self.send_now, busy=busy, in_shell=not busy)
            for key in send_now_keys
            for busy in (True, False)
        ]
        self._escape = Binding(Action.INTERRUPT, self.send_now, busy=True)
        self._up = [Binding(key, self.take_back) for key in (Action.LEAVE_TOP, Action.DEQUEUE)]
        self._queue = [Binding(key, self.open_queue) for key in queue_keys]

    def bindings(self) -> Iterator[Binding]:
        waiting = self.waiting
        yield from self._always
        if waiting.any_due():
            yield self._escape
        if waiting.any_editable():
            yield from self._up
        if waiting.messages:
            yield from self._queue
        if waiting.recalled:
            yield Binding(Action.SUBMIT, self.put_back)
            yield Binding(Action.FOLLOW_UP, self.put_back)
            yield Binding(Action.EDITED, self.put_back, text=("",))
        elif waiting.paused:
            yield Binding(Action.SUBMIT, self.resume, text=("",))

    def rows(self) -> Iterator[Row]:
        return wording.rows(self.waiting, self.send_now_keys, self.queue_keys)

    def send_now(self, editor: Editor, host: Host) -> bool:
        draft = editor.text.strip() if editor.kind in ("message", "template") else ""
        if draft:
            typed = UserCommand(text=draft, labels=editor.labels, kind=editor.kind, unchecked=True)
            if not self.hold(typed, host):
                return True
            if self.waiting.recalled:
                self.waiting.put_back()
                self.commit(host)
            editor.add_to_history(draft)
            editor.text = ""
        if not self.waiting.any_due():
            return bool(draft)
        if busy := host.busy:
            host.interrupt(wording.CUT)
        if self.waiting.tally.behind or not busy:
            self.waiting.skip_wait()
            self.commit(host, None if busy else self.waiting.at_rest(None))
        return True

    def take_back(self, editor: Editor, host: Host) -> bool:
        waiting = self.waiting
        recalling = waiting.recalled or waiting.only_later()
        back = (
            [*filter(None, [waiting.ahead_of_recalled()])] if recalling else waiting.to_take_back()
        )
        if not back:
            return False
        if waiting.recalled:
            self._store_recalled(editor)
            editor.text, editor.draft_labels = "", ()
        elif editor.text.strip() and (editor.is_command or back[0].kind != "message"):
            return False  # A command or a shell line would become part of a message.
        if recalling:
            waiting.recall(back[0])
        else:
            waiting.remove(back)
        editor.text = "\n".join(filter(None, [joined(back), editor.text]))
        editor.draft_labels = (*editor.draft_labels, *labels(back))
        self.commit(host)
        return True

    def put_back(self, editor: Editor, host: Host) -> bool:
        self._store_recalled(editor)
        editor.text = ""
        self.go_on(host)
        return True

    def _store_recalled(self, editor: Editor) -> None:
        text = editor.text.strip()
        self.waiting.put_back(text=text, kind=editor.kind, labels=editor.labels, typed=time.time())

    def resume(self, editor: Editor, host: Host) -> bool:
        self.waiting.resume()
        self.go_on(host)
        return True

    def open_queue(self, editor: Editor, host: Host) -> bool:
        host.enter("/queue")  # A key's own dialog would keep other keys waiting.
        return True

    def hold(self, typed: UserInput, host: Host) -> bool:
        held = self.waiting.add(Message(id=os.urandom(8).hex(), typed=time.time(), **dict(typed)))
        if held:
            self.keeper.keep_newest(self.waiting, host)
            self.on_change(host)
        else:
            full = f"The waiting list is full ({LIMIT:,} characters). Your text is in the editor."
            host.notify(full, "warning")
        return held

    def on_input(self, typed: UserInput, host: Host) -> Taken:
        if not self.hold(typed, host):
            host.return_text(Unsent(text=typed.text, labels=typed.labels))
        return Taken()

    def on_boundary(self, boundary: Boundary, host: Host) -> None:
        self.commit(host, self.waiting.on_boundary(self._shell(host), final=boundary.final))

    def on_idle(self, idle: Idle, host: Host) -> None:
        if idle.outcome == "interrupted":
            host.append_entry(INTERRUPTED, Entry())
        self.commit(host, self.waiting.on_idle(idle, self._shell(host), saved=host.saved))

    def on_receipt(self, receipt: Receipt, host: Host) -> None:
        step = self.waiting.on_receipt(receipt, saved=host.saved)
        if step.back:
            host.notify(f"Not sent: {receipt.reason} Your text is in the editor.", "warning")
        self.commit(host, step)

    def on_queue(self, _: str, host: Host) -> None:
        run_menu(self.waiting, host, lambda: self.commit(host))
        self.go_on(host)

    def on_start(self, start: SessionStart, host: Host) -> None:
        restarted = start.reason == "restart"
        restored = host.session.interactive and self.keeper.restore(host, restarted=restarted)
        if not restored:
            return
        self.waiting = restored
        if restored.opened:
            restored.open(None)
            restored.pause("an edit was cut short")
        if restarted:  # An idle event that was not answered comes again.
            self.commit(host)
        else:
            self.go_on(host)

    def on_end(self, _: SessionEnd, host: Host) -> None:
        self.keeper.leave(self.waiting, host)

    def go_on(self, host: Host) -> None:
        """The user has changed the list. If the agent rests, no event will send what is due now."""
        self.commit(host, None if host.busy else self.waiting.at_rest(self._shell(host)))

    def commit(self, host: Host, step: Step | None = None) -> None:
        """Carry out `step`, and keep the list safe from a crash of either process."""
        if step and step.send:
            self.keeper.save(
                self.waiting, host
            )  # The file says that a line has begun before it has.
        if step:
            carry_out(step, host)
        self.keeper.keep(self.waiting, host)
        self.on_change(host)

    def _shell(self, host: Host) -> int | None:
        """Return the user's running command, if a message may be waiting for it."""
        jobs = host.shell_jobs() if self.waiting.tally.behind else []
        return next((j.id for j in jobs if j.by == "user" and j.state == "foreground"), None)
