"""What the model reads about the mode, and what it and the user read about the guard."""

from collections.abc import Sequence

DEFINITION = (
    "The user has a switch called the clutch. A <clutch> tag, added to the end of a user message, "
    "gives its state. The newest tag holds until the next one, and nothing else tells you the "
    "state: not what you did before, nor the list of tools. This replaces any earlier account of "
    "the clutch. Disengaged means plan mode: explore, explain, ask questions, compare options and "
    "write a plan, and change nothing. Your shell then cannot write, except in $TMPDIR, or reach "
    "the network or this machine's servers. To ask the user for more, begin a command with the "
    'line "# needs network: reason" or "# needs write: reason". Put a finished plan between <plan> '
    "and </plan>, each on a line of its own, and send it whole again when you revise it. A new "
    "session may get the plan and nothing else, so give it a heading and all of the user's "
    "constraints. Engaged means that you work as usual."
)
TAGS = ("clutch disengaged", "clutch engaged")
REMINDER = "<clutch disengaged>Plan mode: read and plan, change nothing.</clutch>"
RELEASE = "<clutch engaged>Plan mode is over: you may make changes.</clutch>"
ELSEWHERE = (
    "Plan mode cannot confine this shell, which runs elsewhere, so the command did not run. To ask "
    'the user to run it with no sandbox, begin it with the line "# needs write: reason".'
)
NEEDS = {
    "network": "Plan mode: this command asks for the network. That opens no files.",
    "write": "Plan mode: this command asks to write any file. That opens no network.",
    "folders": "Plan mode: this command asks to write in:",
}
TRACKED = " (holds tracked files)"
OTHER_WAYS = 'Name another folder, or ask with "# needs write: reason"'
USAGE = (
    "Usage: /clutch [engage | disengage | status | review | go [notes] | fresh [notes] | "
    "save [path] | load [path] | forget [folder]]"
)


def refusal(
    folders: Sequence[str] = (), *, sure: bool = True, network: bool = False, write: bool = False
) -> str:
    """The line that ends a command's result. It leaves out what the user has allowed."""
    files = f"files are read-only, except in {', '.join(['$TMPDIR', *folders])}; "
    servers = "the network, this machine's servers and "
    asks = ['"# needs write to FOLDER, FOLDER: reason" (for caches and build folders)'] * (
        not write
    )
    asks += ['"# needs write: reason"', *['"# needs network: reason"'] * (not network)]
    return (
        f"[Plan mode {'refused part of' if sure else 'may have caused'} this: "
        f"{files * (not write)}{servers * (not network)}other processes are out of reach. "
        f"If you must, ask the user: begin the command with the line {' or '.join(asks)}.]"
    )


def blocked(tool: str, key: str | None, why: str = "") -> str:
    """Outside the terminal, no `key` is bound."""
    by_key = f"{key.title()} or " if key else ""
    return (
        f"Plan mode is on, so {tool} did not run{why}. Go on planning. "
        "Saying yes does not end plan mode: the user approves a plan in the review, which "
        f"/clutch review opens, or leaves plan mode with {by_key}/clutch engage."
    )
