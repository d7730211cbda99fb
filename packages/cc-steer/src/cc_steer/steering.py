"""Connects the waiting list to the host."""

import os
from collections.abc import Iterator

from cc_steer import wording
from cc_steer.keeping import Keeper
from cc_steer.menu import run_menu
from cc_steer.waiting import LIMIT, Message, Step, Waiting, joined, labels
from pi_extkit import (
    Action,
    Api,
    Binding,
    Boundary,
    Editor,
    EditorWrapper,
    Entry,
    Host,
    Idle,
    KeyName,
    Receipt,
    Row,
    SessionEnd,
    SessionStart,
    Settings,
    Taken,
    UserInput,
)

INTERRUPTED = "cc-steer.interrupted"


class SteerSettings(Settings):
    send_now_keys: tuple[KeyName, ...] = ("ctrl+enter", "alt+s")


class Steering(EditorWrapper):
    def __init__(self, settings: SteerSettings) -> None:
        self.send_now_keys = settings.send_now_keys
        self.waiting = Waiting()
        self.keeper = Keeper()

    def bindings(self) -> Iterator[Binding]:
        for key in self.send_now_keys:
            yield Binding(key, self.send_now, busy=True)
        if self.waiting.any_due():
            yield Binding(Action.INTERRUPT, self.send_now, busy=True)
        if self.waiting.any_editable():
            yield Binding(Action.LEAVE_TOP, self.take_back)
            yield Binding(Action.DEQUEUE, self.take_back)
        if self.waiting.paused:
            yield Binding(Action.SUBMIT, self.resume, text=("",))

    def rows(self) -> Iterator[Row]:
        return wording.rows(self.waiting, self.send_now_keys)

    def send_now(self, editor: Editor, host: Host) -> bool:
        draft = "" if editor.is_command else editor.text.strip()
        if draft:
            if not self.hold(UserInput(text=draft, labels=editor.labels), host):
                return True
            editor.add_to_history(draft)
            editor.text = ""
        if not self.waiting.any_due():
            return False
        host.interrupt(wording.CUT)
        return True

    def take_back(self, editor: Editor, host: Host) -> bool:
        editor.text = "\n".join(filter(None, [joined(self.waiting.take_back()), editor.text]))
        self.commit(host)
        return True

    def resume(self, editor: Editor, host: Host) -> bool:
        self.commit(host, self.waiting.resume(busy=host.busy))
        return True

    def hold(self, typed: UserInput, host: Host) -> bool:
        held = self.waiting.add(Message(id=os.urandom(8).hex(), **dict(typed)))
        if held:
            self.keeper.keep_newest(self.waiting, host)
        else:
            full = f"The waiting list is full ({LIMIT:,} characters). Your text is in the editor."
            host.notify(full, "warning")
        return held

    def on_input(self, typed: UserInput, host: Host) -> Taken:
        if not self.hold(typed, host):
            host.return_text(typed.text)
        return Taken()

    def on_boundary(self, _: Boundary, host: Host) -> None:
        self.commit(host, self.waiting.on_boundary())

    def on_idle(self, idle: Idle, host: Host) -> None:
        if idle.outcome == "interrupted":
            host.append_entry(INTERRUPTED, Entry())
        self.commit(host, self.waiting.on_idle(idle, saved=host.saved))

    def on_receipt(self, receipt: Receipt, host: Host) -> None:
        step = self.waiting.on_receipt(receipt, saved=host.saved)
        if step.back:
            host.notify(f"Not sent: {receipt.reason} Your text is in the editor.", "warning")
        self.commit(host, step)

    def on_queue(self, _: str, host: Host) -> None:
        run_menu(self.waiting, host)
        self.commit(host)

    def on_start(self, _: SessionStart, host: Host) -> None:
        if host.session.interactive and (restored := self.keeper.restore(host)):
            self.waiting = restored
            self.commit(host)

    def on_end(self, _: SessionEnd, host: Host) -> None:
        self.keeper.leave(self.waiting, host)

    def commit(self, host: Host, step: Step | None = None) -> None:
        """Carry out `step`, and keep the list safe from a crash of either process."""
        if step and step.back:
            host.return_text(joined(step.back))
        if step and step.send:
            host.send(
                joined(step.send),
                ids=[message.id for message in step.send],
                images=[image for message in step.send for image in message.images],
                frame=wording.FRAMES[step.framing] if step.framing else None,
                labels=labels(step.send),
            )
        self.keeper.keep(self.waiting, host)


def setup(api: Api) -> None:
    steering = Steering(api.settings(SteerSettings))
    api.start_on_demand()
    api.wrap_editor(steering)
    api.line(INTERRUPTED, "Interrupted")
    api.command("queue", "Edit, delete or move a waiting message")(steering.on_queue)
    api.decide(api.on.session_start, api.on.receipt, api.on.idle)
    api.on.session_start(steering.on_start)
    api.on.user_input(steering.on_input)
    api.on.receipt(steering.on_receipt)
    api.on.boundary.when(lambda: steering.waiting.any_due())(steering.on_boundary)
    api.on.idle.when(lambda: steering.waiting.messages)(steering.on_idle)
    api.on.session_end.when(lambda: steering.waiting.messages)(steering.on_end)
