"""A request for plan mode is never lost, and a message runs in the mode that it was typed for."""

import shutil
import signal

import pytest

from clutch.wording import RELEASE, REMINDER
from pi_extkit.testing import Call, Keys

FEATURES = ("cc_steer", "bang", "clutch")
DISENGAGING, PLAN_MODE, ENGAGING = "──┤⣿├──", "─┤   ├─", "─┤⣿⣿⣿├─"
WRITE = Call("write", path="made", content="")
ALT_E_REPEAT, ALT_E_RELEASE = "\x1b[101;3:2u", "\x1b[101;3:3u"


def shows(pi, cells):
    pi.until(lambda: pi.border.endswith(cells), cells)


def assert_planned(workspace, number, text):
    """This request ended with `text` in plan mode, and the write that followed was refused."""
    last = workspace.model.request(number, timeout=40).texts()[-1]
    assert text in last and last.endswith(REMINDER)
    assert workspace.model.request(number + 1).texts("tool")[-1].startswith("Plan mode is on")
    assert not (workspace.project / "made").exists()


@pytest.fixture
def working(workspace, model):
    def start(*flags, features=FEATURES):
        workspace.load(*features)
        model.script(workspace.gate())
        pi = workspace.start(*flags)
        pi.submit("task")
        pi.see("gate is waiting")
        return pi

    return start


def test_the_key_works_under_any_completion_list_and_leaves_the_draft(workspace, start):
    workspace.load(*FEATURES)
    (workspace.project / "one.txt").touch(), (workspace.project / "other.txt").touch()
    pi = start()
    for typed, listed in ("/clutch ", "→ engage"), ("/mod", "→ model"), ("./o\t", "other.txt"):
        pi.press(typed)
        pi.see(listed)
        pi.press(Keys.ALT_E)
        shows(pi, PLAN_MODE)
        assert pi.draft == typed.strip()
        pi.press(Keys.ALT_E, Keys.ESCAPE, Keys.CTRL_U)
        pi.see_no(listed)
        shows(pi, "─" * 7)


@pytest.mark.parametrize(
    "keys", [Keys.ALT_E, "\x1b[200~/clutch\x1b[201~\r"], ids=["key", "command"]
)
def test_a_request_made_while_python_starts_slowly_comes_before_the_prompt(
    workspace, model, environment, keys
):
    (environment().site / "slow.pth").write_text("import time; time.sleep(4)")
    model.script(WRITE)
    workspace.start().press(keys, "prompt\r")
    assert_planned(workspace, 1, "prompt")


@pytest.mark.parametrize(
    "keys", [Keys.ALT_E, "\x1b[200~/clutch disengage\x1b[201~\r"], ids=["key", "command"]
)
def test_a_request_made_while_the_worker_stalls_comes_before_the_prompt(
    workspace, model, start, workers, keys
):
    workspace.load(*FEATURES)
    model.script(WRITE)
    pi = start()
    workers(pi)[0].send_signal(signal.SIGSTOP)
    pi.press(keys, "prompt\r", "draft")
    assert_planned(workspace, 1, "prompt")
    pi.see_draft("draft")


@pytest.mark.parametrize("asked_by", ["key", "own key", "command"])
def test_a_request_made_when_python_cannot_run_blocks_writes(
    workspace, model, environment, asked_by
):
    shutil.rmtree(environment().folder)
    workspace.configure(clutch={"key": "f6"} if asked_by == "own key" else {})
    model.script(WRITE)
    pi = workspace.start()
    keys = {"key": Keys.ALT_E, "own key": "\x1b[17~", "command": "\x1b[200~/clutch\x1b[201~\r"}
    pi.press(keys[asked_by], "prompt\r")
    assert "cannot check this call" in model.request(2).texts("tool")[0]
    pi.see("clutch has stopped; tools can only read")
    assert workspace.entries("edit-clutch")[-1]["data"] == {"version": 1, "engaged": False}


def test_keys_behind_a_change_of_session_go_to_the_new_one_in_order(workspace, model, start):
    workspace.load(*FEATURES)
    pi = start()
    for number, command in (1, "/reload"), (3, "/new"):
        model.script(WRITE, f"planned {number}")
        pi.press(f"\x1b[200~{command}\x1b[201~\r", Keys.ALT_E, f"prompt {number}\r")
        assert_planned(workspace, number, f"prompt {number}")
        pi.see(f"planned {number}")
        pi.see_idle()
    pi.press("\x1b[200~/clutch fresh\x1b[201~\r", "and quickly\r")
    pi.until(lambda: model.requests[-1].count("and quickly"))
    assert model.requests[-1].texts()[0].startswith("The plan is approved")


@pytest.mark.parametrize("ending", ["/quit", "kill"])
def test_a_pending_disengagement_outlasts_pi(workspace, model, working, ending):
    pi = working()
    pi.press(Keys.ALT_E, "only plan\r")
    pi.see("↳ only plan")
    pi.command(ending) if ending == "/quit" else pi.process.kill()
    pi.process.wait(30)
    model.script(WRITE)
    pi = workspace.start("--continue")
    pi.see("↳ (paused) only plan")
    shows(pi, PLAN_MODE)
    pi.press(Keys.ENTER)
    assert_planned(workspace, 2, "only plan")


def test_a_paused_message_brings_its_plan_mode_back_for_its_own_turn(workspace, model, working):
    pi = working("--disengaged")
    pi.submit("only think")
    pi.see("↳ only think")
    pi.close()
    model.script("engaged", WRITE, "thought")
    pi = workspace.start("--continue")
    pi.press(Keys.ALT_E, "do this\r")
    assert model.request(2).texts()[-1].endswith(RELEASE)
    pi.see(" engaged\n")
    pi.see_idle()
    pi.press(Keys.ENTER)
    assert_planned(workspace, 3, "only think")
    shows(pi, "─" * 7)


@pytest.mark.parametrize(
    ("features", "keys"),
    [
        (FEATURES, Keys.ENTER),
        (FEATURES, Keys.ALT_ENTER),
        (["clutch"], Keys.ENTER),
        (["clutch"], Keys.ALT_ENTER),
    ],
    ids=["steer", "later", "pi's steer", "pi's follow-up"],
)
def test_a_message_typed_in_plan_mode_keeps_it_and_the_engagement_waits(
    workspace, model, working, features, keys
):
    pi = working("--disengaged", features=features)
    later = keys == Keys.ALT_ENTER
    model.script(*["task over"] * later, WRITE, workspace.gate("second"))
    pi.press("only think", keys, Keys.ALT_E)
    shows(pi, ENGAGING)
    workspace.open_gate()
    assert_planned(workspace, 2 + later, "only think")
    pi.see("second is waiting")
    assert pi.border.endswith(ENGAGING) and "Plan mode off:" not in pi.screen
    pi.submit("now do it")
    pi.see("now do it")
    workspace.open_gate("second")
    assert model.request(4 + later).texts()[-1].endswith(RELEASE)


def test_a_template_typed_in_plan_mode_keeps_it_and_so_does_a_prompt_just_before_the_key(
    workspace, model
):
    (workspace.agent / "prompts").mkdir()
    (workspace.agent / "prompts" / "think.md").write_text("Think about $1")
    slow = 'pi.on("input", () => new Promise((resolve) => setTimeout(resolve, 400)));'
    workspace.load(workspace.javascript("slow", slow), *FEATURES)
    model.script(workspace.gate(), WRITE)
    pi = workspace.start("--disengaged")
    pi.press("task\r", Keys.ALT_E)
    assert model.request(1).texts()[-1].endswith(REMINDER)
    pi.see("gate is waiting")
    pi.press(Keys.ALT_E, "\x1b[200~/think this\x1b[201~\r", Keys.ALT_E)
    pi.see("↳ /think this")
    workspace.open_gate()
    assert_planned(workspace, 2, "Think about this")


@pytest.mark.parametrize(
    "keys",
    [f"message\r{Keys.ALT_E}", f"{Keys.ALT_E}message\r{Keys.ALT_E}{Keys.ESCAPE}"],
    ids=["typed before the key", "typed between two presses, and sent now"],
)
def test_a_message_near_a_disengagement_gets_the_safer_mode(workspace, model, working, keys):
    pi = working()
    model.script(WRITE)
    pi.press(keys)
    pi.sync()
    workspace.open_gate()
    assert_planned(workspace, 2, "message")


def test_a_held_key_acts_once_and_two_presses_are_two(workspace, model, working):
    pi = working()
    pi.press(Keys.ALT_E, ALT_E_REPEAT * 3, ALT_E_RELEASE)
    pi.sync()
    assert pi.border.endswith(DISENGAGING)
    pi.press(Keys.ALT_E, ALT_E_RELEASE, Keys.ALT_E, ALT_E_REPEAT, Keys.ALT_E)
    pi.sync()
    assert "┤" not in pi.border

    # A held ↑ takes one lane back, and a held Esc does not stop the turn that it started.
    pi.press("afterwards", Keys.ALT_ENTER, "now\r", Keys.UP, "\x1b[1;1:2A" * 3)
    pi.sync()
    assert (pi.draft, "↳ (later) afterwards" in pi.screen) == ("now", True)
    model.script(workspace.gate("second"))
    pi.press(Keys.ENTER, Keys.ESCAPE)
    pi.see("second is waiting")
    pi.press("\x1b[27;1:2u" * 3)
    pi.sync()
    workspace.open_gate("second")
    assert model.request(3).texts("tool")[-1] == "second is waiting\n"

    pi.see("reply 4")
    pi.press("\x1b[120;1:2u" * 3)
    pi.see_draft("xxx")  # Ordinary keys still repeat.


SLOW = """import time
def setup(api):
    @api.on.labelled_message
    def wait(_, host):
        (host.session.cwd / "arriving").touch()
        while not (host.session.cwd / "go on").exists():
            time.sleep(0.01)
"""


def test_a_key_pressed_as_a_message_arrives_does_not_take_its_plan_mode(workspace, model, working):
    (slow := workspace.root / "slow.py").write_text(SLOW)
    pi = working(features=("clutch", slow))
    model.script(WRITE)
    pi.press(Keys.ALT_E, "only plan\r")
    pi.see("Steering: only plan")
    workspace.open_gate()
    pi.until((workspace.project / "arriving").exists)
    pi.press(Keys.ALT_E)
    pi.sync()
    (workspace.project / "go on").touch()
    assert_planned(workspace, 2, "only plan")
