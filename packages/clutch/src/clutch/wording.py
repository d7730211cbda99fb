"""What the model and the user read."""

from clutch.state import DISENGAGED, DISENGAGING, ENGAGED, ENGAGING
from pi_extkit import Badge

DEFINITION = (
    "The user has a switch called the clutch. When a request ends with a "
    "<clutch disengaged>…</clutch> note, plan mode is on, for that request only. When it does not, "
    "the clutch is engaged and you work as usual. Nothing else tells you the state: not this "
    "message, older text, what you did before, or the list of tools. In plan mode, explore, "
    "explain, ask questions, compare options and write a plan, and change nothing."
)
REMINDER = "<clutch disengaged>Plan mode: read and plan, change nothing.</clutch>"
READ_ONLY = "[Plan mode is on: files are read-only.]"
IMPLEMENT = "The plan is approved. Implement it."
APPROVED = "The user approved this plan. It runs, word for word, to the end of this message.\n\n"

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


def blocked(tool: str, key: str, why: str = "") -> str:
    return (
        f"Plan mode is on, so {tool} did not run{why}. Go on planning. "
        f"The user can leave plan mode with {key.title()} or /clutch engage."
    )
