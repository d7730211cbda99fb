"""`# tty`: which commands get the terminal, and which are told that they could."""

import re

from bang.marks import marks
from pi_extkit import Host, OnTerminal, ShellCommand, ShellFailed

REFUSAL = (
    "not run. `# tty` needs a terminal on this machine, and another extension runs your commands "
    "elsewhere, or this system has none to give."
)
ADVICE = "That command seems to need a terminal. To give it one, end it with `# tty`."
WANTED_ONE = (
    r"\b(not|n't|no|without|requires?|needs?|from|to) (an? )?(interactive |controlling )?"
    r"(tty|terminal)\b|terminal is required|/dev/tty\b|inappropriate ioctl|opening terminal"
    r"|could not read (username|password)|terminal prompts disabled|terminal is dumb"
    r"|stdin is not interactive|can not control echo|problem with the editor"
)


def grant(line: ShellCommand, host: Host) -> OnTerminal | None:
    return OnTerminal(refusal=REFUSAL) if "tty" in marks(line.command) else None


def advise(failed: ShellFailed, host: Host) -> None:
    if re.search(WANTED_ONE, failed.tail, re.IGNORECASE) and "tty" not in marks(failed.command):
        host.notify(ADVICE, "warning")
