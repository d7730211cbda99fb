"""`/queue`: change one waiting message while the run goes on."""

import time
from collections.abc import Callable

from cc_steer.waiting import RUN_KINDS, Message, Waiting
from cc_steer.wording import summary
from pi_extkit import Host, Unsent

EDIT, DELETE, MOVE_UP = "Edit", "Delete", "Move up"
GONE = "That message has already left the list."


def run_menu(waiting: Waiting, host: Host, changed: Callable[[], None]) -> None:
    """The list may change while it is shown. The message that is picked is then held."""
    listed = waiting.unsent()
    if not listed:
        host.notify("No messages are waiting.")
        return
    labels = [f"{n}. {summary(message, waiting, 70)}" for n, message in enumerate(listed, 1)]
    if (picked := host.select("Waiting messages", labels)) is None:
        return
    if not waiting.find(listed[picked].id):
        host.notify(GONE, "warning")
        return
    waiting.open(listed[picked])
    changed()
    try:
        _change(listed[picked], labels[picked], waiting, host)
    finally:
        waiting.open(None)


def _change(chosen: Message, title: str, waiting: Waiting, host: Host) -> None:
    switch = "Send at the next tool boundary" if chosen.later else "Keep for later"
    actions = [EDIT, DELETE, MOVE_UP, *([] if chosen.is_run else [switch])]
    if (picked := host.select(title, actions)) is None:
        return
    action = actions[picked]
    text = host.edit("Edit the message", chosen.text) if action == EDIT else chosen.text
    if text is None:
        return

    message = waiting.find(chosen.id)
    if message is None:  # A run that fails in an unsaved session returns it to the editor.
        host.notify(GONE + " Your edit is in the editor." * (text != chosen.text), "warning")
        if text != chosen.text:
            host.return_text(Unsent(text=text, labels=chosen.labels))
    elif action == DELETE or (not text.strip() and not message.images):
        waiting.remove([message])
    elif action == EDIT:
        kind = "message" if message.images else host.kind_of(text)
        later = message.later or kind in RUN_KINDS
        text = text if kind == "message" else text.strip()
        waiting.replace(message, text=text, kind=kind, later=later, typed=time.time())
    elif action == switch:
        waiting.replace(message, later=not chosen.later)
    elif not waiting.move_up(message):
        host.notify("That message is already first.")
