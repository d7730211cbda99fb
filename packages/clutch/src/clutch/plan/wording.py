"""What the model and the user read about the plan."""

from collections.abc import Sequence

from clutch.plan.blocks import digest
from clutch.plan.round import Said

IMPLEMENT = "The plan is approved. Implement it."
CHANGED = (
    "The user changed the plan, and has approved this version in place of any earlier one. "
    "Implement it."
)
LAST_REPLY = "the model's last reply, as it has marked no plan"
NO_PLAN = (
    "There is no plan: none has come since the last work or approval. Ask for one in plan mode, "
    "or use /clutch load."
)
LATER = (
    "These messages came after the plan above. Where they differ from it they win, and a later "
    "one wins over an earlier one."
)
PREVIEW_LINES, PREVIEW_WIDTH = 6, 77
"""With more, the review's options would not fit on a screen of 80 by 24."""


def whole(plan: str, later: Sequence[Said]) -> str:
    """Return the plan with the later words, which is the form in which it goes anywhere."""
    if not later:
        return plan
    messages = "\n".join(
        _enclosed(one.text, f"from-{one.by}") + "\n(That reply was cut short.)" * one.cut
        for one in later
    )
    return f"{plan}\n\n{LATER}\n{_enclosed(messages, 'later-words')}"


def kickoff(opening: str, plan: str | None, notes: str) -> str:
    """After a plan, notes need a label to set them apart from it."""
    labelled = f"Notes: {notes}" if plan and notes else notes
    return "\n\n".join(filter(None, [opening, plan, labelled]))


def approved(plan: str) -> str:
    return f"The user approved this plan, word for word:\n{_enclosed(plan, 'approved-plan')}"


def current(plan: str) -> str:
    return f"The plan as it stands, not yet approved:\n{_enclosed(plan, 'current-plan')}"


def _enclosed(text: str, tag: str) -> str:
    if tag in text.lower():  # No text holds its own digest, so the text cannot close this one.
        tag += f"-{digest(text)}"
    return f"<{tag}>\n{text}\n</{tag}>"


def review(plan: str, later: int, source: str, heading: str = "Review") -> str:
    """Return the start of the plan, under a line that says where it comes from."""
    lines = [line for line in plan.split("\n") if line.strip()]
    shown = [
        line[:PREVIEW_WIDTH] + "…" * (len(line) > PREVIEW_WIDTH) for line in lines[:PREVIEW_LINES]
    ]
    more = [f"… and {len(lines) - len(shown):,} more lines"] * (len(lines) > len(shown))
    if later:
        words = "1 later message that wins" if later == 1 else f"{later:,} later messages that win"
        source += f", with {words} over it"
    return "\n".join([f"{heading}: {source}", "", *shown, *more])
