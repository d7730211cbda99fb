"""Use all three packages of this environment, and keep pi's folder as they leave it.

Usage: PYTHON record.py FOLDER   (PYTHON has the release and pyte installed; pi is on PATH)

`home-0.1.0/` was made this way from commit b001351, and `home-0.3.1/` from 7cee160, both on
Python 3.11. Paths become `@PYTHON@`, `@SITE@`, `@ROOT@` and `@PI@`. The spare bridges are left out,
so that only an upgraded one can pass the tests. bang's history is kept as `history.sql`.
"""

import re
import shutil
import sqlite3
import sys
import sysconfig
import tempfile
from contextlib import closing
from pathlib import Path

from pi_extkit.testing import Call, Keys, Workspace

PLAN = "1. Rename `größe`.\n2. Run the tests."
DRAFT = "1. Split the parser."


def use(workspace):
    for feature in "cc-steer", "bang", "clutch":
        workspace.run(str(Path(sys.executable).with_name(feature)), "install").check_returncode()
    workspace.configure({"clutch": {"key": "alt+p"}})
    model, pi = workspace.model, workspace.start()

    model.script("It failed.")
    pi.command("/bang failures")
    pi.submit("!echo bro''ken; false")
    pi.see("It failed.")
    pi.see_idle()

    model.script(workspace.gate("reading"), PLAN)
    pi.press("\x1bp", "plan it\r")
    pi.see("reading is waiting")
    pi.submit("be brief")
    pi.see("↳ be brief")
    workspace.open_gate("reading")
    pi.see("Run the tests.")
    pi.see_idle()

    model.script(Call("write", path="begun", content=""), workspace.gate("working"))
    pi.command("/clutch go")
    pi.see("working is waiting")
    pi.paste("first line\nzweite Zeile ✓")
    pi.press(Keys.ENTER, "then commit", Keys.ALT_ENTER)
    pi.see("↳ (later) then commit")
    pi.command("/quit")
    pi.process.wait(30)

    pi = workspace.start()  # The second session is left in plan mode, with a plan to review.
    model.script(f"<plan>\n{DRAFT}\n</plan>", workspace.gate("thinking"))
    pi.press("\x1bp", "plan the parser\r")
    pi.see(DRAFT)
    pi.see_idle()
    pi.submit("look again")
    pi.see("thinking is waiting")
    pi.submit("and the lexer")
    pi.see("↳ and the lexer")
    pi.command("/quit")
    pi.process.wait(30)


def keep(workspace, folder):
    program = Path(shutil.which("pi")).resolve()
    places = {
        "@SITE@": sysconfig.get_path("purelib"),
        "@ROOT@": workspace.root,
        "@PI@": next(up for up in program.parents if (up / "examples").is_dir()),
    }
    for pattern in (
        "settings.json",
        "sessions/*/*",
        "extkit/state/*/*",
        "extkit/packages/*/*.js*",
        "extkit/packages/*/spare/declaration.json",
    ):
        for file in workspace.agent.glob(pattern):
            name, text = str(file.relative_to(workspace.agent)), file.read_text("utf-8")
            own = workspace.sessions()[0].parent.name  # pi names it after the project's path.
            name, text = name.replace(own, "project"), text.replace(own, "project")
            text = re.sub(re.escape(sys.executable) + r"[\d.]*", "@PYTHON@", text)
            for mark, place in places.items():
                text = text.replace(str(place), mark)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
    for file in workspace.agent.glob("extkit/data/bang/*.sqlite"):
        with closing(sqlite3.connect(file)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            dump = "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};\n"])
        project = f"X'{bytes(workspace.project).hex().upper()}'"
        dump = dump.replace(project, "CAST('@ROOT@/project' AS BLOB)")
        (folder / "history.sql").write_text(dump, "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root, closing(Workspace(Path(root))) as workspace:
        use(workspace)
        keep(workspace, Path(sys.argv[1]))
