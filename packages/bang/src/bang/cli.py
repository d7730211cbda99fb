"""The `bang` command."""

from bang import __version__
from pi_extkit import cli

ABOUT = """Have pi's model react to your !command as soon as it finishes.

In pi:
  !command            run it; the model then takes one turn on the output
  !command # quiet    add the output to the context, with no turn
  !command # tty      give it the terminal, for an editor or a password
  !!command           run it and keep it from the model
  /bang on | off | failures | status"""


def main() -> int:
    return cli.main(__package__, __version__, ABOUT)
