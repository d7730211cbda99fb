"""The `clutch` command."""

from clutch import __version__
from clutch.sandbox.probe import probe
from pi_extkit import cli

ABOUT = """A plan mode for pi in which neither the model's tools nor its shell can write.

In pi:
  Alt+E, /clutch          turn plan mode on or off (/keys shows the key that is bound)
  pi --disengaged         start in plan mode
  /plan [task]            enter plan mode, and send the task
  Enter on nothing        review the plan: read, comment on, edit or implement it
  /clutch go [notes]      leave plan mode and implement the plan
  /clutch fresh [notes]   the same, in a new session that holds only the plan
  /clutch save [path]     write the plan as Markdown
  /clutch load [path]     make a Markdown file the plan
  /clutch status          show what the sandbox closes, and the folders that you opened
  /clutch forget [folder] close those folders again"""


def check_shell(shell: str | None) -> cli.Finding:
    if isinstance(found := probe(shell), str):
        fix = (
            "Use macOS, or Linux 5.13 or newer with user namespaces or Landlock, and a POSIX "
            "shell as shellPath. Until then, plan mode asks before each shell command."
        )
        return cli.Finding("shell guard", f"not enforced: {found}", fix)
    return cli.Finding("shell guard", found.describe())


def main() -> int:
    return cli.main(__package__, __version__, ABOUT, (check_shell,))
