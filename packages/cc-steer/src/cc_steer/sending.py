"""Turns a step of the waiting list into calls to the host, with the right frame."""

import re

from cc_steer.waiting import Step, as_typed, labels
from cc_steer.wording import FRAMES
from pi_extkit import Frame, Host

_OPTION = re.compile(r"\s*([-*•+]|\(?\w{1,2}[.)]|\*\*\w{1,2}[.)])\s")
_ASKS = re.compile(r"""[?？؟][\W_]{0,8}(\([^()]*\)[\W_]{0,3})?$""")


def ends_with_question(reply: str) -> bool:
    """The question may be followed by markup, an aside in brackets, or a list of options."""
    for line in reversed(reply[-4000:].splitlines()):
        if _ASKS.search(line.rstrip()):
            return True
        if line.strip() and not _OPTION.match(line):
            break
    return False


def _frame(step: Step, host: Host) -> Frame | None:
    if step.moment != "after":
        return FRAMES[step.moment]
    reply = next(host.replies(), None)
    unseen = reply and reply.complete and all(m.typed < reply.shown for m in step.send)
    return (
        FRAMES["unseen question"] if reply and unseen and ends_with_question(reply.text) else None
    )


def carry_out(step: Step, host: Host) -> None:
    if step.back:
        host.return_text(*as_typed(step.back))
    if not step.send:
        return
    if step.send[0].is_run:
        host.run(step.send[0].text, step.send[0].id)
        return
    texts = [host.expand(m.text) if m.kind == "template" else m.text for m in step.send]
    has_template = any(message.kind == "template" for message in step.send)
    host.send(
        ("\n\n" if has_template else "\n").join(texts),
        ids=[message.id for message in step.send],
        images=[image for message in step.send for image in message.images],
        frame=_frame(step, host),
        labels=labels(step.send),
        unchecked=[text for text, m in zip(texts, step.send, strict=True) if m.unchecked],
    )
