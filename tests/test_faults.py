"""Whatever goes wrong: pi stays up, text is kept, the guard holds, and a notice says why."""

import json
import shutil

import psutil
import pytest

from clutch.wording import REMINDER
from pi_extkit.testing import Call, Keys, Reply

pytestmark = pytest.mark.slow

FEATURES = ("cc_steer", "bang", "clutch")
PLAN_MODE = "─┤   ├─"
SABOTEUR = """
import os, subprocess, sys, time
from pathlib import Path

def setup(api):
    def strike(event, host):
        order = Path.home() / "sabotage"
        if order.exists():
            exec(order.read_text())

    for hook in api.on.user_input, api.on.boundary, api.on.idle, api.on.user_message:
        hook(strike)
    api.command("strike", "")(strike)
"""


def flat(pi):
    return " ".join(pi.screen.split())


def see(pi, words):
    """Wait for a notice, wherever its lines wrap."""
    pi.until(lambda: words in flat(pi), words, timeout=40)


def hold_in_a_tool(pi, workspace, *then):
    workspace.model.script(workspace.gate(), *then)
    pi.submit("task")
    pi.see("gate is waiting")
    pi.submit("keep me")
    pi.see("↳ keep me")


def assert_guarded(pi, workspace):
    """The next turn tries to write and to read."""
    model = workspace.model
    (workspace.project / "a.txt").write_text("alpha")
    calls = [Call("write", path="made", content=""), Call("bash", command="touch made")]
    model.script(Reply(calls=[*calls, Call("read", path="a.txt")]), "tried it all")
    pi.submit("try")
    pi.see("tried it all", timeout=40)
    assert model.requests[-1].texts("tool")[-1] == "alpha"
    assert not (workspace.project / "made").exists()


@pytest.fixture
def sabotage(workspace):
    """Load a fourth extension, first in the worker, whose handlers run the given code."""
    (workspace.root / "saboteur.py").write_text(SABOTEUR)
    workspace.load(workspace.root / "saboteur.py", *FEATURES)
    return (workspace.agent.parent / "sabotage").write_text


@pytest.fixture(params=["idle", "mid-run"])
def moment(request):
    return request.param


@pytest.mark.parametrize(
    ("moment", "fault", "session"),
    [
        ("idle", "kill", []),
        ("idle", "suspend", ["--no-session"]),
        ("mid-run", "kill", ["--no-session"]),
        ("mid-run", "suspend", []),
    ],
)
def test_a_killed_or_hung_worker_is_restarted_with_its_state(
    workspace, model, start, workers, moment, fault, session
):
    workspace.load(*FEATURES)
    pi = start("--disengaged", *session)
    if moment == "mid-run":
        hold_in_a_tool(pi, workspace)
    (worker,) = workers(pi)
    getattr(worker, fault)()
    pi.press("typed on\r" if moment == "mid-run" else "!typed on")
    see(pi, "was killed by SIGKILL" if fault == "kill" else "did not answer within 3 s")
    if moment == "mid-run":
        workspace.open_gate()
        assert model.request(2).count("\nkeep me\ntyped on\n") == 1
        assert model.request(2).texts()[-1].endswith(REMINDER)
        pi.see("reply 2")
        pi.see_idle()
    else:
        pi.see_draft("! typed on")
        pi.press(Keys.CTRL_U)
    assert flat(pi).count("was restarted") == 1
    assert PLAN_MODE in pi.border
    assert_guarded(pi, workspace)


def test_a_pending_toggle_and_a_waiting_nudge_survive_a_restart(workspace, model, start, workers):
    workspace.load(*FEATURES)
    model.script(reply := Reply("working", hold="text"))
    pi = start()
    pi.submit("task")
    pi.see("working")
    pi.press(Keys.ALT_E, "!echo out''put-1\r")
    pi.see("output-1")
    pi.see_no("Running...")
    (worker,) = workers(pi)
    worker.suspend()  # The idle moment's calls are lost with it, and have to be repeated.
    reply.release()
    pi.see_idle()
    worker.kill()
    nudge = model.request(2).texts()[-1]
    assert nudge.startswith("The user ran") and nudge.endswith(REMINDER)


@pytest.mark.parametrize(
    ("code", "cause"),
    [("os._exit(7)", "exited with code 7"), ("time.sleep(600)", "did not answer")],
    ids=["crashes", "hangs"],
)
def test_a_worker_that_keeps_failing_is_given_up(
    workspace, model, start, workers, sabotage, moment, code, cause
):
    pi = start("--disengaged")
    if moment == "mid-run":
        hold_in_a_tool(pi, workspace)
    sabotage(code)
    pi.submit("falls through")
    see(pi, f"stopped: Python {cause}")
    assert flat(pi).count("stopped: ") == 1
    assert "restarted" not in flat(pi)
    workspace.open_gate()
    last = model.request(2 if moment == "mid-run" else 1)
    assert last.count("falls through") == 1
    pi.see(f"reply {len(model.requests)}")
    pi.see_idle()
    if moment == "mid-run":
        assert last.count("keep me") == 0
        pi.see_draft("keep me")
        assert list(workspace.agent.glob("extkit/state/*/*")) == []
        pi.press(Keys.CTRL_U)
    assert "clutch has stopped; tools can only read" in pi.screen
    assert_guarded(pi, workspace)
    assert workers(pi) == []
    sabotage("")
    pi.command("/reload")
    pi.see(PLAN_MODE)


@pytest.mark.parametrize(
    "code",
    [
        """print('{"type":"result"} NOISE')
sys.__stdout__.write("NOISE"); sys.__stdout__.flush()
os.write(2, b"NOISE"); subprocess.run(["sh", "-c", "echo NOISE; cat"])""",
        "raise ValueError('NOISE ' + 'keep me')",
    ],
    ids=["prints", "raises"],
)
def test_a_noisy_or_failing_handler_does_not_disturb_the_others(
    workspace, model, start, sabotage, moment, code
):
    pi = start("--disengaged")
    sabotage(code)
    raises = code.startswith("raise")
    if moment == "mid-run":
        hold_in_a_tool(pi, workspace)
        pi.submit("and me")
        pi.see("↳ and me")
        assert flat(pi).count("saboteur failed in user_input: ValueError: NOISE") == raises
        workspace.open_gate()
        assert model.request(2).count("\nkeep me\nand me\n") == 1
        pi.see("reply 2")
        pi.see_idle()
    assert_guarded(pi, workspace)
    assert (b"NOISE" in b"".join(data for _, data in pi.output)) == raises
    log = workspace.agent / "extkit" / "worker.log"
    assert log.exists() == raises
    if raises:
        assert "ValueError in user_message" in log.read_text()
        assert "keep me" not in log.read_text()


def test_a_guard_whose_handler_raises_blocks(workspace, model):
    file = workspace.root / "broken.py"
    file.write_text("def setup(api):\n    api.on.tool_call(lambda call, host: 1 / 0)\n")
    workspace.load(file)
    model.script(Call("bash", command="touch made"))
    pi = workspace.start()
    pi.submit("go")
    assert model.request(2).texts("tool") == ["broken failed while checking this call."]
    see(pi, "ZeroDivisionError")


def test_a_guard_that_fails_to_start_stays_closed(workspace):
    file = workspace.root / "broken.py"
    file.write_text("""from pi_extkit import Entry
class State(Entry):
    on: bool = False
def setup(api):
    api.flag("safe", "")
    api.guard(api.entries("s", State), "on", armed_when=True, read_only=["read"], flag="safe")
    api.on.session_start(lambda event, host: 1 / 0)""")
    workspace.load(file)
    pi = workspace.start("--safe")
    see(pi, "broken: stopped: ZeroDivisionError")
    assert_guarded(pi, workspace)


def saved_in_plan_mode(workspace):
    assert workspace.run("pi", "-p", "hello", "--disengaged").returncode == 0


def test_the_environment_is_deleted_while_pi_runs(workspace, start, environment, workers, moment):
    env = environment()
    pi = start("--disengaged")
    pi.command("/clutch status")  # Until the sandbox is proven, Python adds bytecode to the folder.
    pi.see("Closed by")
    if moment == "mid-run":
        hold_in_a_tool(pi, workspace)
    shutil.rmtree(env.folder)
    workers(pi)[0].kill()
    see(pi, "no longer exists")
    if moment == "mid-run":
        pi.see_draft("keep me")
        pi.press(Keys.CTRL_U)
        workspace.open_gate()
        pi.see("reply 2")
        pi.see_idle()
    assert flat(pi).count("stopped: ") == 1
    assert_guarded(pi, workspace)


def test_the_shell_is_blocked_when_a_live_worker_has_lost_its_environment(
    workspace, start, environment
):
    env = environment()
    pi = start("--disengaged")
    assert_guarded(pi, workspace)
    pi.command("/new")
    pi.see("New session")
    pi.press(Keys.ALT_E)
    pi.see(PLAN_MODE)
    workspace.model.script(Call("bash", command="true"), "ran once")
    pi.submit("go")
    pi.see("ran once")
    pi.see_idle()
    shutil.rmtree(env.folder)
    assert_guarded(pi, workspace)
    see(pi, "its Python environment has gone")


@pytest.mark.parametrize(
    ("fault", "cause", "armed_by"),
    [
        ("deleted", "no longer exists", "--continue"),
        ("broken", "ImportError: half upgraded", "--disengaged"),
        ("feature broken", "ImportError: half upgraded", "--continue"),
        ("torn", "ImportError: half upgraded", "--disengaged"),
        ("mismatched", "mismatched versions", "--disengaged"),
    ],
)
def test_plan_mode_holds_from_the_first_call_though_python_never_starts(
    workspace, environment, fault, cause, armed_by
):
    env = environment()
    if armed_by == "--continue":
        saved_in_plan_mode(workspace)
    if fault == "deleted":
        shutil.rmtree(env.folder)
    elif fault == "mismatched":
        file = env.site / "clutch" / "declaration.json"
        file.write_text(json.dumps({**json.loads(file.read_text()), "protocol": 99}))
    else:
        if fault == "torn":
            for file in "clutch/declaration.json", "pi_extkit/pi/bridge/bridge.js":
                (env.site / file).write_text("{")
        package = "pi_extkit" if fault == "broken" else "clutch"
        (env.site / package / "__init__.py").write_text("raise ImportError('half upgraded')")
    pi = workspace.start(armed_by)
    see(pi, cause)
    assert flat(pi).count("stopped: ") == 1
    assert "Tools that can write stay blocked" in flat(pi)
    pi.command("/reload")
    pi.see("Reloaded")
    assert_guarded(pi, workspace)


def test_without_python_an_engaged_clutch_blocks_nothing(workspace, model, environment):
    shutil.rmtree(environment().folder)
    model.script(Call("bash", command="touch made"))
    pi = workspace.start()
    pi.submit("go")
    pi.see("reply 2")
    assert (workspace.project / "made").exists()


def test_a_python_that_hangs_at_start_does_not_hold_pi_up(workspace, environment):
    env = environment()
    saved_in_plan_mode(workspace)
    (env.site / "hang.pth").write_text("import time; time.sleep(600)")
    pi = workspace.start("--continue")
    pi.press("!", Keys.ALT_E, "typed")
    pi.see_draft("!typed")
    pi.press(Keys.CTRL_U)
    assert_guarded(pi, workspace)
    see(pi, "did not answer within 10 s")


def test_the_environment_is_upgraded_while_pi_runs(workspace, start, environment, workers, moment):
    env = environment()
    pi = start("--disengaged")
    if moment == "mid-run":
        hold_in_a_tool(pi, workspace)
    wire = env.site / "pi_extkit" / "pi" / "protocol.py"
    wire.write_text(wire.read_text().replace("PROTOCOL = ", "PROTOCOL = 99"))
    workers(pi)[0].kill()
    see(pi, "replaced while pi was running; restart pi")
    assert "was restarted" not in flat(pi)
    if moment == "mid-run":
        pi.see_draft("keep me")
        pi.press(Keys.CTRL_U)
        workspace.open_gate()
        pi.see("reply 2")
        pi.see_idle()
    assert_guarded(pi, workspace)


def test_an_unwritable_state_folder_loses_nothing(workspace, start):
    workspace.load(*FEATURES)
    (workspace.agent / "extkit").mkdir(exist_ok=True)
    (workspace.agent / "extkit" / "state").write_text("")  # Unlike a mode, this stops root too.
    pi = start()
    hold_in_a_tool(pi, workspace)
    pi.submit("and me")
    pi.see("↳ and me")
    assert flat(pi).count("cannot save its state") == 1
    pi.command("/new")
    pi.see_draft("keep me\nand me")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-10], "is damaged"),
        (lambda text: text.replace('"version":1', '"version":2', 1), "from a later release"),
    ],
    ids=["torn", "later"],
)
def test_an_unreadable_state_file_is_named_and_kept(workspace, model, start, damage, cause):
    workspace.load(*FEATURES)
    pi = start()
    hold_in_a_tool(pi, workspace)
    pi.close()
    (file,) = workspace.agent.glob("extkit/state/*/*")
    file.write_text(damage(file.read_text()))
    pi = start("--continue")
    see(pi, cause)
    assert flat(pi).count(cause) == 1
    pi.submit("still works")
    pi.see("reply 2")
    (kept,) = file.parent.iterdir()
    assert "keep me" in kept.read_text()


# `arming.test.mjs` and clutch's `test_state.py` have every kind of unreadable entry.
@pytest.mark.parametrize("python", ["up", "down"])
@pytest.mark.parametrize(
    ("before", "data", "cause"),
    [(False, None, "is malformed"), (True, {"version": 2, "engaged": False}, "a later release")],
)
def test_an_unreadable_entry_never_opens_the_guard(
    workspace, environment, before, data, cause, python
):
    entries = json.dumps([{"version": 1, "engaged": before}, data])
    write = f'pi.on("session_start", () => {entries}.map((d) => pi.appendEntry("edit-clutch", d)));'
    workspace.run("pi", "-e", str(workspace.javascript("write", write)), "-p", "hello")
    if python == "up":
        workspace.load(*FEATURES)
    else:
        shutil.rmtree(environment("clutch").folder)
    pi = workspace.start("--continue")
    see(pi, cause if python == "up" else "stay blocked")
    assert_guarded(pi, workspace)


def test_a_bad_setting_is_named_and_the_good_ones_apply(workspace, start):
    workspace.load(*FEATURES)
    workspace.configure(
        {"cc-steer": "yes"}, bang={"mode": 3, "autoSpace": False}, clutch={"key": "e", "alow": []}
    )
    pi = start()
    for notice in (
        "cc-steer: its settings must be an object",
        'bang: setting "mode" is ignored',
        "'e' is needed for typing",
        'setting "alow" is ignored (unknown; the settings are key, allow, writable, planModel,',
    ):
        see(pi, notice)
        assert flat(pi).count(notice) == 1
    pi.press(Keys.ALT_E, "!x")
    pi.see_draft("!x")
    pi.see(PLAN_MODE)


def test_the_session_is_replaced_while_a_call_is_under_way(workspace, model, start, sabotage):
    replace = """pi.registerCommand("soon", { handler: async (_, ctx) => {
      const watcher = require("node:fs").watch(process.env.HOME, (_, name) => {
        if (name === "began") watcher.close(), ctx.newSession();
      });
      ctx.ui.notify("watching");
    } });"""
    workspace.load(workspace.javascript("replace", replace))
    pi = start()
    hold_in_a_tool(pi, workspace)
    (first,) = workspace.sessions()
    pi.command("/soon")
    pi.see("watching")
    sabotage("order.unlink(); order.with_name('began').touch(); time.sleep(0.5)")
    pi.submit("in the air")
    pi.see_no("gate is waiting")
    pi.press(Keys.ALT_E)
    pi.see(PLAN_MODE)
    assert "↳" not in pi.screen
    assert "rror" not in pi.screen
    pi = start("--session", str(first))
    pi.see("↳ (paused) keep me")
    pi.see("↳ (paused) in the air")
    assert len(model.requests) == 1


@pytest.mark.parametrize("fault", ["replaced", "killed"])
def test_a_dialog_that_loses_its_session_or_worker_closes(workspace, start, workers, fault):
    replace = """pi.registerCommand("soon", { handler: async (_, ctx) =>
      void pi.on("ui_prompt_start", () => void setImmediate(() => ctx.newSession())) });"""
    workspace.load(*FEATURES, workspace.javascript("replace", replace))
    pi = start()
    hold_in_a_tool(pi, workspace)
    if fault == "replaced":
        pi.command("/soon")
    pi.command("/queue")
    if fault == "killed":
        pi.see("Waiting messages")
        workers(pi)[0].kill()
        see(pi, "was restarted")
    pi.see_no("Waiting messages" if fault == "killed" else "gate is waiting")
    pi.press(Keys.ALT_E)
    pi.see("├─")
    assert ("↳ keep me" in pi.screen) == (fault == "killed")


@pytest.mark.parametrize("stuck", [False, True], ids=["idle", "stuck"])
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_process_outlives_pi(workspace, start, workers, sabotage, ending, stuck):
    pi = start()
    (worker,) = workers(pi)
    if stuck:
        sabotage("order.with_name('began').touch(); time.sleep(600)")
        pi.command("/strike")
        pi.until((workspace.agent.parent / "began").exists)
    getattr(pi.process, ending)()
    pi.process.wait(30)

    def gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    pi.until(gone, "the worker to end")
