"""`/queue`: change one waiting message while the run goes on."""

from cc_steer.waiting import Waiting
from cc_steer.wording import summary
from pi_extkit import Host

EDIT, DELETE, MOVE_UP = "Edit", "Delete", "Move up"


def run_menu(waiting: Waiting, host: Host) -> None:
    """The list may change during every dialog, so the message is looked up again after each."""
    listed = waiting.unsent()
    if not listed:
        host.notify("No messages are waiting.")
        return
    labels = [f"{n}. {summary(message, waiting, 70)}" for n, message in enumerate(listed, 1)]
    if (picked := host.select("Waiting messages", labels)) is None:
        return
    chosen = listed[picked]
    switch = "Send at the next tool boundary" if chosen.later else "Keep for later"
    actions = [EDIT, DELETE, MOVE_UP, switch]
    action = text = None
    if waiting.find(chosen.id):
        if (picked := host.select(labels[picked], actions)) is None:
            return
        action = actions[picked]
    if action == EDIT and waiting.find(chosen.id):
        text = host.edit("Edit the message", chosen.text)
        if text is None:
            return

    message = waiting.find(chosen.id)
    if message is None:
        edited = text is not None and text != chosen.text
        kept = " Your edit is in the editor." if edited else ""
        host.notify(f"That message has already left the list.{kept}", "warning")
        if text and edited:
            host.return_text(text)
    elif action == DELETE or (text is not None and not text.strip() and not message.images):
        waiting.remove([message])
    elif text is not None:
        waiting.replace(message, text=text)
    elif action == switch:
        waiting.replace(message, later=not chosen.later)
    elif not waiting.move_up(message):
        host.notify("That message is already first.")
