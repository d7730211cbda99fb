"""What the model and the user read about the plan."""

from collections.abc import Mapping, Sequence

from clutch.plan.blocks import digest
from clutch.plan.changes import Change
from clutch.plan.passages import Place
from clutch.plan.round import Said
from pi_extkit import Usage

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
COMMENTS = (
    "Here are my comments on the plan, each under the passage that it is about. Answer any "
    "questions, and send the revised plan whole."
)
NOTES = (
    "Notes from the user, each under the passage that it is about. Where they differ from the "
    "plan they win."
)
AGAIN = "Send the plan again, whole, with all that we have settled since."
LONGEST_EDIT = 20_000
"""The characters of an edit's changes that the model gets. It gets the whole plan as well."""

CHANGES = "Changes since the version that you last saw"
SAME = "Only empty lines have changed."
SAID_LATER = "Said after the plan. Where they differ, this wins:"
GONE = "Your comments on passages that have gone:"
ASK_COMMENT = "Comment (empty removes it)"
COMMENTS_STAY = "Your comments on the plan were not sent. They wait for the next review."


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


def commented(opening: str, comments: Mapping[Place, str]) -> str:
    parts = [opening]
    for (quote, nth), text in comments.items():
        which = f"(Occurrence {nth + 1} of these words.) " * bool(nth)
        parts += ["> " + quote.replace("\n", "\n> "), which + text]
    return "\n\n".join(parts)


def edited(changes: Sequence[Change]) -> str:
    lines = "\n".join(change.text for change in changes).rstrip("\n")
    shown = lines[:LONGEST_EDIT] + "\n… and more" * (len(lines) > LONGEST_EDIT)
    opening = (
        'The user changed the plan by hand: they removed the "-" lines and added the "+" ones.'
    )
    return f"{opening} Keep these changes.\n{_enclosed(shown, 'user-edit')}"


def approved(plan: str, *, tacit: bool = False) -> str:
    if tacit:
        opening = "The user left plan mode with this plan. It holds unless they said otherwise"
        return f"{opening}:\n{_enclosed(plan, 'last-plan')}"
    return f"The user approved this plan, word for word:\n{_enclosed(plan, 'approved-plan')}"


def current(plan: str) -> str:
    return f"The plan as it stands, not yet approved:\n{_enclosed(plan, 'current-plan')}"


def _enclosed(text: str, tag: str) -> str:
    if tag in text.lower():  # No text holds its own digest, so the text cannot close this one.
        tag += f"-{digest(text)}"
    return f"<{tag}>\n{text}\n</{tag}>"


def review(source: str, later: int) -> str:
    words = "1 later message that wins" if later == 1 else f"{later:,} later messages that win"
    return f"Review: {source}" + f", with {words} over it" * bool(later)


def fullness(usage: Usage) -> str:
    if usage.context_tokens is None or not usage.context_window:
        return ""
    return f" (context {usage.context_tokens / usage.context_window:.0%} full)"


def ready(comments: int) -> str:
    return "Plan ready" + f", {comments:,} comment{'s' * (comments > 1)}" * bool(comments)
