"""Only the packages are upgraded: pi's folder is as an earlier release left it."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

from pi_extkit.testing import Call, Keys
from tests.released.record import PLAN

RELEASED = Path(__file__).parent / "released" / "home-0.1.0"


@pytest.fixture
def session(workspace, environment):
    """Put the files of 0.1.0 in place, over today's packages, and return its session."""
    env = environment()
    shutil.rmtree(workspace.agent / "extkit")
    places = {"@PYTHON@": env.python, "@SITE@": env.site, "@ROOT@": workspace.root}
    for file in filter(Path.is_file, RELEASED.rglob("*")):
        text = file.read_text(encoding="utf-8")
        for mark, place in places.items():
            text = text.replace(mark, json.dumps(str(place))[1:-1])
        copy = workspace.agent / file.relative_to(RELEASED)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text, encoding="utf-8")
    (session,) = workspace.sessions()
    (waiting,) = workspace.agent.glob("extkit/state/cc-steer/*")
    key = hashlib.sha256(bytes(session)).hexdigest()[:32]  # As 0.1.0 names it at this path.
    waiting.rename(waiting.with_name(key + waiting.name[len(key) :]))
    return session


def test_work_that_was_left_in_the_middle_goes_on(workspace, model, session):
    stored = session.read_bytes()
    pi = workspace.start("--session", str(session), rows=80)
    pi.see("(paused) first line")
    pi.see("(later, paused) then commit")
    pi.see("Output sent to the model (exit 1)")
    assert "┤" not in pi.border
    assert not re.search(r"(Warning|Error): (cc-steer|bang|clutch)|extkit", pi.screen)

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


def test_doctor_passes_the_registrations(workspace, session):
    done = workspace.run("pi-extkit", "doctor")
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("ok    worker") == 3


def test_a_registration_renews_itself_when_its_environment_moves_to_another_python(
    workspace, environment
):
    """`uv tool install --python` and `pipx reinstall` keep `bin/python` and change `lib/`."""
    env = environment("bang")
    folder = workspace.agent / "extkit" / "packages" / "bang"
    current = (folder / "registration.json").read_text()
    earlier = current.replace(f"/lib/{env.site.parent.name}/", "/lib/python3.0/")
    assert earlier != current
    (folder / "registration.json").write_text(earlier)
    (folder / "spare" / "index.js").write_text('throw new Error("an older bridge")')
    pi = workspace.start()
    pi.command("/bang status")
    pi.see("bang is on")
    assert (folder / "registration.json").read_text() == current
