"""What becomes of the list when the run, the session or pi ends."""

import json
import stat

import pytest

from pi_extkit.testing import Keys, Reply


def files_holding(workspace, text):
    files = [path for path in workspace.root.rglob("*") if path.is_file()]
    return [path for path in files if text.encode() in path.read_bytes()]


def hold_two(pi):
    pi.press("steer-me\r", "after-that", Keys.ALT_ENTER)
    pi.see("↳ (later) after-that")


@pytest.mark.parametrize("command", ["/halt", "/compact"])
def test_another_abort_returns_steering_text_and_pauses_the_rest(
    working, workspace, model, command
):
    stop = 'pi.registerCommand("halt", { handler: async (_, ctx) => ctx.abort() });'
    workspace.load(workspace.javascript("halt", stop))
    pi = working()
    hold_two(pi)
    pi.command(command)
    pi.see_draft("steer-me")
    pi.see("↳ (later, paused) after-that")
    assert len(model.requests) == 1


def test_an_error_pauses_the_list_and_only_enter_on_nothing_resumes_it(workspace, model):
    model.script(failure := Reply("usage limit reached", status=400, hold="start"))
    pi = workspace.start()
    pi.submit("task")
    model.request(1)
    hold_two(pi)
    failure.release()
    pi.see("↳ (paused) steer-me")
    assert any("Paused:" in line and "usage limit reached" in line for line in pi.lines)
    model.script(workspace.gate())
    workspace.open_gate()
    pi.submit("alone")
    pi.see("reply 3")
    pi.see_idle()
    assert model.request(3).texts("user") == ["task", "alone"]
    pi.press(Keys.ENTER)
    assert model.request(4).texts()[-1] == "steer-me"
    assert model.request(5).texts()[-1] == "after-that"


def test_escape_does_not_send_what_is_paused(working, workspace, model):
    pi = working()
    hold_two(pi)
    pi.close()
    model.script(workspace.gate("second"))
    pi = workspace.start("--continue")
    pi.see("↳ (paused) steer-me")
    pi.submit("new task")
    pi.see("second is waiting")
    pi.press(Keys.ESCAPE)
    pi.see_idle()
    pi.command("/queue")
    pi.see("2. (later, paused) after-that")
    assert "↳ (paused) steer-me" in pi.screen
    assert len(model.requests) == 2


def test_a_refused_prompt_stays_in_the_list_with_the_reason(working, workspace, model):
    pi = working()
    hold_two(pi)
    pi.close()
    (workspace.agent / "models.json").unlink()
    pi = workspace.start("--continue")
    pi.see("↳ (paused) steer-me")
    pi.press(Keys.ENTER)
    pi.see("Paused: No ")
    assert "↳ (paused) steer-me" in pi.screen
    assert "↳ (later, paused) after-that" in pi.screen


def test_without_a_session_an_error_returns_the_text_and_nothing_is_written(workspace, model):
    model.script(failure := Reply("usage limit reached", status=400, hold="start"))
    pi = workspace.start("--no-session")
    pi.submit("task")
    model.request(1)
    hold_two(pi)
    assert files_holding(workspace, "steer-me") == []
    failure.release()
    pi.see_draft("steer-me\nafter-that")


@pytest.mark.parametrize("command", ["/reload", "/new"])
def test_without_a_session_the_list_outlives_its_end_in_the_editor(working, command):
    pi = working(arguments=["--no-session"])
    pi.press("after-that", Keys.ALT_ENTER, Keys.ESCAPE)
    pi.see("↳ (later, paused) after-that")
    pi.see_idle()
    pi.command(command)
    pi.see_draft("after-that")


@pytest.mark.parametrize("ending", ["/quit", "terminate", "kill", "/new", "/fork", "/clone"])
def test_the_list_is_there_paused_in_its_own_session_only(working, workspace, model, ending):
    pi = working("first answer")
    hold_two(pi)
    (own,) = workspace.sessions()
    if ending in ("terminate", "kill"):
        getattr(pi.process, ending)()
    else:
        pi.command(ending)
    if ending == "/fork":
        pi.see("Fork from")
        pi.press(Keys.ENTER)
    if ending in ("/new", "/fork", "/clone"):
        pi.see({"/new": "New session", "/fork": "Forked", "/clone": "Cloned"}[ending])
        pi.sync()
        assert "steer-me" not in pi.screen
        assert "after-that" not in pi.screen
    else:
        pi.process.wait(30)
    pi = workspace.start("--session", str(own))
    pi.see("↳ (later, paused) after-that")
    assert "↳ (paused) steer-me" in pi.screen
    assert len(model.requests) == 1
    pi.press(Keys.ENTER)
    assert model.request(2).texts()[-1] == "steer-me"


def test_the_list_is_there_after_reload_and_resume(working, workspace):
    pi = working()
    pi.press("after-that", Keys.ALT_ENTER, Keys.ESCAPE)
    pi.see("↳ (later, paused) after-that")
    pi.see_idle()
    pi.command("/reload")
    pi.see("Reloaded")
    pi.see("↳ (later, paused) after-that")
    pi.command("/new")
    pi.see_no("after-that")
    pi.see("New session")
    pi.command("/resume")
    pi.see("the task")
    pi.press(Keys.ENTER)
    pi.see("↳ (later, paused) after-that")


def test_a_withdrawn_message_leaves_no_trace(working, workspace):
    pi = working()
    pi.submit("hunter2")
    pi.see("↳ hunter2")
    (file,) = files_holding(workspace, "hunter2")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert json.loads(file.read_text())["version"] == 1
    pi.press(Keys.UP, Keys.CTRL_U)
    pi.see_no("hunter2")
    assert list(file.parent.iterdir()) == []
    pi.close()
    assert files_holding(workspace, "hunter2") == []


def test_the_file_goes_when_its_session_is_deleted(working, workspace):
    pi = working()
    hold_two(pi)
    pi.close()
    assert files_holding(workspace, "steer-me")
    workspace.sessions()[0].unlink()
    pi = workspace.start()
    pi.until(lambda: not list(workspace.agent.glob("extkit/state/*/*")))


def test_a_message_that_arrived_just_before_a_crash_does_not_come_back(working, workspace):
    pi = working()
    pi.press("steer-me\r", "after-that", Keys.ALT_ENTER)
    pi.see("↳ (later) after-that")
    (file,) = files_holding(workspace, "steer-me")
    before = file.read_bytes()
    workspace.model.script(Reply(hold="start"))
    workspace.open_gate()
    workspace.model.request(2)
    pi.close()
    file.write_bytes(before)
    pi = workspace.start("--continue")
    pi.see("↳ (later, paused) after-that")
    assert "↳ (paused) steer-me" not in pi.screen
