"""What the user reads about each state."""

from clutch.mode.state import DISENGAGED, DISENGAGING, ENGAGED, ENGAGING
from pi_extkit import Badge

BADGES = {
    DISENGAGING: Badge("──┤⣿├──", "clutch: plan mode starting", "plan mode starting"),
    DISENGAGED: Badge("─┤   ├─", "clutch: plan mode on", "plan mode"),
    ENGAGING: Badge("─┤⣿⣿⣿├─", "clutch: plan mode ending", "plan mode ending"),
}
STATUS = {
    ENGAGED: "Plan mode off: the model can write.",
    DISENGAGING: "Plan mode on once the agent stops, or with your next message.",
    DISENGAGED: "Plan mode on: files are read-only.",
    ENGAGING: "Plan mode off once the agent stops, or with your next message.",
}
TYPED_IN_PLAN_MODE = "Plan mode on for one more turn: that message was typed in plan mode."
