"""The `clutch` command."""

from clutch import __version__, sandbox
from pi_extkit import cli

ABOUT = """A plan mode for pi in which neither the model's tools nor its shell can write.

In pi:
  Alt+E, /clutch          toggle plan mode (pi --disengaged starts in it)
  /clutch go [notes]      leave plan mode and implement the plan
  /clutch fresh [notes]   the same, in a new session that holds only the plan
  /clutch save [path]     write the plan as Markdown"""


def check_shell(shell: str | None) -> cli.Finding:
    if problem := sandbox.probe(shell):
        fix = (
            "Use Linux 6.2 or newer with Landlock enabled, or macOS, and a POSIX shell as "
            "shellPath. Until then, plan mode asks before each shell command."
        )
        return cli.Finding("shell guard", f"not enforced: {problem}", fix)
    return cli.Finding("shell guard", f"{sandbox.MECHANISM} blocked the test writes")


def main() -> int:
    return cli.main(__package__, __version__, ABOUT, (check_shell,))
