"""What the model and the user read."""

from clutch.mode.state import DISENGAGED, DISENGAGING, ENGAGED, ENGAGING
from clutch.plan.blocks import digest
from pi_extkit import Badge

DEFINITION = (
    "The user has a switch called the clutch. A <clutch> tag, added to the end of a user message, "
    "gives its state. The newest tag holds until the next one, and nothing else tells you the "
    "state: not what you did before, nor the list of tools. This replaces any earlier account of "
    "the clutch. Disengaged means plan mode: explore, explain, ask questions, compare options and "
    "write a plan, and change nothing. Your shell then cannot write, except in $TMPDIR, or reach "
    'the network. To ask the user for more, begin a command with the line "# needs network: '
    'reason" or "# needs write: reason". Put a finished plan between <plan> and </plan>, each on '
    "a line of its own, and send it whole again when you revise it. Engaged means that you work "
    "as usual."
)
TAGS = ("clutch disengaged", "clutch engaged")
REMINDER = "<clutch disengaged>Plan mode: read and plan, change nothing.</clutch>"
RELEASE = "<clutch engaged>Plan mode is over: you may make changes.</clutch>"
READ_ONLY = (
    "[Plan mode refused part of this: files are read-only, except in $TMPDIR, and the network and "
    "other processes are out of reach. If you must, ask the user: begin the command with the line "
    '"# needs write: reason" or "# needs network: reason".]'
)
ELSEWHERE = (
    "Plan mode cannot confine this shell, which runs elsewhere, so the command did not run. To ask "
    'the user to run it with no sandbox, begin it with the line "# needs write: reason".'
)
NEEDS = {
    "network": "Plan mode: this command asks for the network. Files stay read-only.",
    "write": "Plan mode: this command asks to write files. The network stays closed.",
}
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
USAGE = (
    "Usage: /clutch [engage | disengage | status | review | go [notes] | fresh [notes] | "
    "save [path] | load [path]]"
)
PREVIEW_LINES = 6

BADGES = {
    DISENGAGING: Badge("──┤⣿├──", "clutch: disengagement pending"),
    DISENGAGED: Badge("─┤   ├─", "clutch: disengaged (plan mode)"),
    ENGAGING: Badge("─┤⣿⣿⣿├─", "clutch: engagement pending"),
}
STATUS = {
    ENGAGED: "Clutch engaged: the model can write.",
    DISENGAGING: "Clutch disengagement pending: plan mode starts when the agent settles.",
    DISENGAGED: "Clutch disengaged: plan mode, files are read-only.",
    ENGAGING: "Clutch engagement pending: plan mode ends when the agent settles.",
}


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


def blocked(tool: str, key: str, why: str = "") -> str:
    return (
        f"Plan mode is on, so {tool} did not run{why}. Go on planning. "
        f"The user can leave plan mode with {key.title()} or /clutch engage."
    )
