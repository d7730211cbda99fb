"""What the model and the user read of the waiting list."""

from collections.abc import Iterator, Sequence

from cc_steer.waiting import Message, Waiting
from pi_extkit import Action, Frame, Hint, Row

FRAMES = {
    "mid-task": Frame(
        tag="user-message",
        note="The user sent this while you were working. "
        "Finish your current step, then deal with it before you go on.",
    ),
    "stopped": Frame(
        tag="user-message",
        note="The user stopped your step to send this. Nothing failed. "
        "Deal with it now, and go back to the stopped work only if it still applies.",
    ),
    "unseen question": Frame(
        tag="user-message",
        note="The user wrote this before your question appeared, so it is not an answer to it. "
        "The question is still open.",
    ),
}
CUT = "[Interrupted: the user sent a new message]"
SHOWN = 5


def one_line(text: str, length: int) -> str:
    return text[:length].replace("\n", " ⏎ ") + ("…" if len(text) > length else "")


def summary(message: Message, waiting: Waiting, length: int = 1000) -> str:
    """Return `message` on one line, with its state in front."""
    marks = [
        *(["later"] if message.later else []),
        *(["paused"] if message.id in waiting.paused else []),
        *(["open"] if message.id == waiting.opened else []),
        *(["image"] if message.images else []),
    ]
    text = one_line(message.text, length)
    return f"({', '.join(marks)}) {text}" if marks else text


def rows(waiting: Waiting, send_now: Sequence[str], queue: Sequence[str]) -> Iterator[Row]:
    if not waiting.messages:
        return
    newest = [m for m in waiting.messages[-SHOWN - 1 :] if m.id != waiting.recalled][-SHOWN:]
    if more := len(waiting.messages) - len(newest) - bool(waiting.recalled):
        yield Row(f"… {more} more above", dim=True)
    for message in newest:
        yield Row(f"↳ {summary(message, waiting)}")
    if waiting.recalled:
        yield Row("Editing what waits for later", (Hint((Action.SUBMIT,), "put back"),), dim=True)
        return
    hints = []
    if waiting.paused:
        yield Row(f"Paused: {waiting.reason[:1000]}", dim=True)
        hints.append(Hint((Action.SUBMIT,), "resume"))
    if waiting.any_due():
        # The interrupt key leads: it works in every terminal, and survives clipping.
        hints.append(Hint((Action.INTERRUPT, *send_now), "send now"))
    if waiting.any_editable():
        hints.append(Hint((Action.LEAVE_TOP,), "edit"))
    yield Row(hints=(*hints, Hint(tuple(queue), "/queue")), dim=True)
