"""pi's folder is as an earlier release left it, and the packages are today's."""

import hashlib
import json
import re
import shutil
import sqlite3
import sys
import sysconfig
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from pi_extkit.testing import Call, Keys
from tests.released.record import DRAFT, PLAN

pytestmark = pytest.mark.slow

NOTICE = r"(Warning|Error): (cc-steer|bang|clutch)|extkit"


def restore(workspace, release, python, site):
    """Put the files of `release` in place, as if it had run from `python` and `site`."""
    home = Path(__file__).parent / "released" / f"home-{release}"
    shutil.rmtree(workspace.agent / "extkit", ignore_errors=True)
    places = {"@PYTHON@": python, "@SITE@": site, "@ROOT@": workspace.root}
    for file in filter(Path.is_file, home.rglob("*")):
        text = file.read_text(encoding="utf-8")
        for mark, place in places.items():
            text = text.replace(mark, json.dumps(str(place))[1:-1])
        copy = workspace.agent / file.relative_to(home)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text, encoding="utf-8")
    # The rest names files as the release would have at this path.
    for waiting in list(workspace.agent.glob("extkit/state/cc-steer/*")):
        key = hashlib.sha256(json.loads(waiting.read_bytes())["session"].encode()).hexdigest()[:32]
        waiting.rename(waiting.with_name(key + waiting.name[len(key) :]))
    for dump in workspace.agent.glob("history.sql"):
        (folder := workspace.agent / "extkit" / "data" / "bang").mkdir(parents=True)
        file = folder / f"history-{zlib.crc32(bytes(workspace.project)):08x}.sqlite"
        with closing(sqlite3.connect(file)) as database:
            database.executescript(dump.read_text(encoding="utf-8"))


def upgrade(workspace, release):
    """The old environment has gone with its Python, and the user runs `install` from a new one."""
    gone = workspace.root / "old"
    restore(workspace, release, gone / "bin/python", gone / "lib/python3.11/site-packages")
    settings = workspace.settings
    done = workspace.run("pi-extkit", "install")
    assert done.returncode == 0, done.stderr
    assert workspace.settings == settings


@pytest.mark.parametrize("release", ["0.1.0", "0.3.1"])
def test_work_that_was_left_in_the_middle_goes_on(workspace, model, release):
    upgrade(workspace, release)
    session, _ = workspace.sessions()
    stored = session.read_bytes()
    pi = workspace.start("--session", str(session), rows=80)
    pi.see("(paused) first line")
    pi.see("(later, paused) then commit")
    pi.see("Output sent to the model (exit 1)")
    assert "┤" not in pi.border
    assert not re.search(NOTICE, pi.screen)

    pi.press(Keys.ENTER)
    pi.see("reply 2")
    pi.see_idle()
    first = model.request(1)
    for text in "broken\n", "The user ran a shell", "<user-message>\nbe brief\n", PLAN:
        assert first.count(text) == 1, text
    assert first.texts()[-1].startswith("first line\nzweite Zeile ✓")
    assert model.request(2).texts()[-1].startswith("then commit")
    pi.see_no("paused")

    pi.command("/compact")
    pi.see("Compacted from")
    compacted = workspace.ask(pi)
    assert (compacted.count("be brief"), compacted.count(PLAN)) == (0, 1)

    pi.command("/bang status")
    pi.see("bang is on for failures")
    pi.submit("!exit 3")
    assert "code 3" in model.request(4).texts()[-1]
    pi.see("reply 4")
    pi.see_idle()

    model.script(Call("bash", command="touch made"), "planned")
    pi.press("\x1bp", "plan again\r")  # The key is from the settings.
    pi.see("planned")
    assert "─┤   ├─" in pi.border
    assert not (workspace.project / "made").exists()
    assert session.read_bytes().startswith(stored)


@pytest.mark.parametrize("release", ["0.1.0", "0.3.1"])
def test_a_session_in_plan_mode_keeps_its_mode_its_plan_and_its_message(workspace, model, release):
    upgrade(workspace, release)
    model.script(Call("bash", command="touch made"), "looked")
    pi = workspace.start("--session", str(workspace.sessions()[1]), rows=80)
    pi.see("and the lexer")
    pi.see("─┤   ├─")
    assert not re.search(NOTICE, pi.screen)
    pi.press(Keys.ENTER)
    pi.see("looked")
    pi.see_idle()
    assert model.request(1).texts()[-1].startswith("and the lexer")
    assert not (workspace.project / "made").exists()
    pi.command("/clutch fresh")
    assert model.request(3).count(DRAFT) >= 1
    assert model.request(3).count("plan the parser") == 0


def test_doctor_passes_the_oldest_registrations_over_todays_packages(workspace, environment):
    env = environment()
    restore(workspace, "0.1.0", env.python, env.site)
    done = workspace.run("pi-extkit", "doctor")
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("ok    worker") == 3


def test_registrations_renew_themselves_when_their_environment_moves_to_another_python(workspace):
    """`uv tool upgrade --python` and `pipx reinstall` keep `bin/python` and change `lib/`."""
    site = Path(sysconfig.get_path("data"), "lib/python3.11/site-packages")
    restore(workspace, "0.3.1", sys.executable, site)
    pi = workspace.start("--session", str(workspace.sessions()[1]), rows=80)
    pi.see("and the lexer")
    pi.see("─┤   ├─")
    pi.press("!echo br", Keys.TAB)
    pi.see("! echo bro''ken; false")
    assert not re.search(NOTICE, pi.screen)
    records = list(workspace.agent.glob("extkit/packages/*/registration.json"))
    assert [str(site) in record.read_text() for record in records] == [False] * 3


@pytest.mark.parametrize("file", ["pi_extkit/pi/bridge/index.js", "bang/declaration.json"])
def test_a_half_upgraded_environment_runs_on_the_spare_copy_and_says_so(
    workspace, environment, start, file
):
    env = environment("bang")
    assert workspace.run("pi", "-p", "hello").stderr == ""
    (env.site / file).write_text("{")
    notice = f"bang uses a spare copy that may be out of date, because {env.site / file} cannot"
    assert notice in workspace.run("pi", "-p", "hello").stderr
    start(columns=300).see(notice)
