"""The `cc-steer` command."""

from cc_steer import __version__
from pi_extkit import cli

ABOUT = """Keep typing while pi works: messages wait in view and arrive at the next tool boundary.

In pi, while the agent works:
  Enter               hold the message for the next tool boundary
  Alt+Enter           hold it until the task is over
  Ctrl+Enter, Alt+S   interrupt and send now (Esc does too, while messages wait)
  Up                  take waiting messages back into the editor
  /queue              edit, delete or move one of them"""


def main() -> int:
    return cli.main(__package__, __version__, ABOUT)
