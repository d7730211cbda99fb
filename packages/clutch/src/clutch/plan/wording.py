"""What the model and the user read about the plan."""

from clutch.plan.blocks import digest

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
PREVIEW_LINES = 6


def kickoff(opening: str, plan: str | None, notes: str) -> str:
    """After a plan, notes need a label to set them apart from it."""
    labelled = f"Notes: {notes}" if plan and notes else notes
    return "\n\n".join(filter(None, [opening, plan, labelled]))


def approved(plan: str) -> str:
    return f"The user approved this plan, word for word:\n{_enclosed(plan, 'approved-plan')}"


def current(plan: str) -> str:
    return f"The plan as it stands, not yet approved:\n{_enclosed(plan, 'current-plan')}"


def _enclosed(plan: str, tag: str) -> str:
    if tag in plan.lower():  # No text holds its own digest, so the plan cannot close this one.
        tag += f"-{digest(plan)}"
    return f"<{tag}>\n{plan}\n</{tag}>"


def review(plan: str, source: str, heading: str = "Review") -> str:
    """Return the start of the plan, under a line that says where it comes from."""
    lines = [line for line in plan.split("\n") if line.strip()]
    shown = [line if len(line) <= 160 else f"{line[:160]}…" for line in lines[:PREVIEW_LINES]]
    more = [f"… and {len(lines) - len(shown):,} more lines"] * (len(lines) > len(shown))
    return "\n".join([f"{heading}: {source}", "", *shown, *more])
