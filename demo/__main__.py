"""Open real pi on a scratch project. Without a terminal, play every feature and check it."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from demo import guide, picture
from pi_extkit.testing import Keys, Pi, Workspace

OPENING = "Run the tests."
TERMINAL = ("TERM", "COLORTERM", "TMUX", "LANG", "LC_", "KITTY_", "WT_", "WEZTERM_", "ITERM_")


def show(title: str, pi: Pi, space: Workspace, last: int, check: bool) -> None:
    """Print the screen and the end of the latest request."""
    print(f"\n{'=' * 12} {title} {'=' * 12}")
    print("\n".join([line for line in pi.lines if line][-18:]))
    request = space.model.requests[-1]
    for message, text in list(zip(request.messages, request.texts(), strict=True))[::-1][:last][
        ::-1
    ]:
        print(f"  the model received [{message['role']}]: {text!r}")
    if not check:
        sys.exit(f"The step failed: {title}")


def play(space: Workspace, picture_file: Path | None) -> None:
    model, hurry, hello = space.model, space.agent.parent / "hurry", space.project / "hello.txt"
    pi = space.start(OPENING, columns=96, rows=50)
    pi.see("test 2 passed")
    pi.press("skip the slow ones\r", "and use -x\r", Keys.ALT_E, "then update the docs")
    pi.see_draft("then update the docs")
    pi.see("──┤⣿├──")
    top = next(row for row, line in enumerate(pi.lines) if OPENING in line)
    borders = [row for row, line in enumerate(pi.lines) if line.startswith("─")]
    steering = pi.cells[top - 1 : borders[-1] + 1]
    show("cc-steer: messages wait in view", pi, space, 0, "↳ and use -x" in pi.screen)
    pi.press(Keys.CTRL_U, Keys.ALT_E)
    pi.see("Pending change cancelled")
    hurry.touch()
    pi.see("While I worked, you said")
    together = model.request(2).count("\nskip the slow ones\nand use -x\n") == 1
    show("cc-steer: they arrive with the tool result", pi, space, 2, together)

    hurry.unlink()
    pi.see_idle()
    pi.submit("Once more.")
    pi.until(lambda: "test 1 passed" in pi.screen.partition("Once more.")[2])
    pi.press("stop, wrong branch", Keys.ALT_S)
    pi.see("You stopped me to say")
    show("cc-steer: send now", pi, space, 2, " Interrupted" in pi.lines)

    pi.see_idle()
    pi.submit("And again.")
    pi.until(lambda: "test 1 passed" in pi.screen.partition("And again.")[2])
    pi.press("\x02")
    pi.see("I am free")
    show("cc-steer: Ctrl+B", pi, space, 1, "1 job runs in the background" in pi.screen)
    hurry.touch()
    pi.see("background tests have ended")
    show("cc-steer: the job ends", pi, space, 1, model.requests[-1].count("exit code is 0") == 1)

    pi.see_idle()
    pi.submit("!ls")
    pi.see("I saw your command")
    show("bang: the model reacts to !ls", pi, space, 2, model.requests[-1].count("README.md") == 1)

    pi.see_idle()
    pi.press(Keys.ALT_E, "Add a greeting.\r")
    pi.see("Plan ready")
    show("clutch: nothing can write", pi, space, 3, "─┤   ├─" in pi.border and not hello.exists())

    pi.press(Keys.ENTER)
    pi.see("Keep planning")
    pi.press(Keys.DOWN * 3, "5", "English is enough.", Keys.ENTER)
    pi.see("» English is enough.")
    if picture_file:
        top = next(row for row, line in enumerate(pi.lines) if line.startswith("─ Review"))
        picture_file.write_text(picture.render(steering, pi.cells[top:]), encoding="utf-8")
    show("clutch: a comment in the review", pi, space, 0, "▌2. Translate" in pi.screen)

    pi.press("6")
    pi.see("to see what has changed")
    pi.see("Plan ready")
    pi.press(Keys.ENTER)
    pi.see("6 Show changes")
    pi.press("6")
    pi.see("Show the plan")
    show("clutch: what the revision changed", pi, space, 1, "- 2. Translate" in pi.screen)

    pi.press("1")
    pi.see("I can write again")
    show("clutch: from plan to work", pi, space, 1, hello.exists())
    print("\nAll three features worked.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="nox -s demo --", description=__doc__)
    parser.add_argument(
        "--picture", type=Path, help="play it even on a terminal, and save a screen here as SVG"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, closing(Workspace(Path(scratch))) as space:
        space.model.improvise = guide.improvise
        (space.project / "README.md").write_text("# A scratch project\n")
        done = space.run("pi-extkit", "install", "cc-steer", "bang", "clutch")
        if done.returncode:
            sys.exit(done.stderr)
        if options.picture or not (sys.stdin.isatty() and sys.stdout.isatty()):
            play(space, options.picture)
            return 0
        del space.env["COLORTERM"]
        env = space.env | {k: v for k, v in os.environ.items() if k.startswith(TERMINAL)}
        space.configure(theme="system")
        return subprocess.run(["pi", OPENING], cwd=space.project, env=env, check=False).returncode


sys.exit(main())
