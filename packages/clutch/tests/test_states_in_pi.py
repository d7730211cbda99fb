"""The four states, on screen, in the session and in the request."""

import json
import subprocess

import pytest

from clutch.wording import DEFINITION, RELEASE, REMINDER
from pi_extkit.testing import Call, Keys, Reply

ENGAGED, DISENGAGING, DISENGAGED, ENGAGING = "───────", "──┤⣿├──", "─┤   ├─", "─┤⣿⣿⣿├─"


def opening(text):
    """The first message in plan mode."""
    return f"{text}\n\n{DEFINITION}\n\n{REMINDER}"


def shows(pi, cells):
    pi.until(lambda: pi.border.endswith(cells), cells)


def stored(workspace):
    return [entry["data"] for entry in workspace.entries("edit-clutch")]


def test_the_key_toggles_and_each_message_keeps_the_tag_of_its_mode(workspace, model):
    pi = workspace.start()
    plain = workspace.ask(pi, "one")
    assert plain.texts() == ["one"]
    pi.press(Keys.ALT_E)
    shows(pi, DISENGAGED)
    planning = workspace.ask(pi, "two")
    assert planning.texts() == ["one", "reply 1", opening("two")]
    pi.press(Keys.ALT_E, Keys.ALT_E, Keys.ALT_E)
    shows(pi, ENGAGED)
    working = workspace.ask(pi, "three")
    assert working.texts() == [*planning.texts(), "reply 2", f"three\n\n{RELEASE}"]
    assert workspace.ask(pi, "four").texts() == [*working.texts(), "reply 3", "four"]
    for request in planning, working:
        assert request.body["tools"] == plain.body["tools"]
        assert request.body["messages"][0] == plain.body["messages"][0]
    assert stored(workspace) == [{"version": 1, "engaged": on} for on in (False, True) * 2]
    pi.press(Keys.UP * 3)
    pi.see_draft("two")
    pi.press("\x05", Keys.CTRL_U)
    pi.command("/fork")
    pi.see("Fork from")
    pi.press(Keys.UP * 2, Keys.ENTER)
    pi.see_draft("two")
    printed = b"".join(data for _, data in pi.output)
    assert b"switch called" not in printed and b"<clutch" not in printed


def test_the_command_does_the_same(workspace):
    pi = workspace.start()
    for line, cells in ("", DISENGAGED), ("engage", ENGAGED), ("disengage", DISENGAGED):
        pi.command(f"/clutch {line}")
        shows(pi, cells)
    pi.command("/clutch sideways")
    pi.see("Usage: /clutch")
    pi.command("/clutch status")
    pi.until(lambda: pi.screen.count("Plan mode on:") == 2)


def test_the_key_can_be_changed(workspace, results):
    workspace.configure(clutch={"key": "f6"})
    pi = workspace.start()
    pi.press(Keys.ALT_E, "\x1b[17~")
    pi.sync()
    assert pi.border.endswith(DISENGAGED)
    assert "F6" in results(Call("write", path="a", content=""))[0]


@pytest.mark.parametrize(
    ("theme", "mode"), [("dark", "regular"), ("light", "fullscreen"), ("system", "fullscreen")]
)
def test_the_indicator_takes_seven_cells_and_its_words_where_they_fit(
    workspace, model, theme, mode
):
    workspace.configure(theme=theme, tuiMode=mode)
    model.script(workspace.gate())
    pi = workspace.start("--disengaged")
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press("line\n" * 20)
    pi.until(lambda: "↑ 9 more" in pi.border)
    assert "Working" in pi.border
    assert pi.border.endswith(DISENGAGED)
    assert len(pi.border) == 100
    row = next(row for row in pi.cells if row[-2].data == "├")
    assert len({cell.fg for cell in row[-10:]}) == 1
    assert pi.border.endswith("─ plan mode ─┤   ├─") and "clutch: plan mode" not in pi.screen
    pi.resize(20, 12)
    pi.until(lambda: pi.border.endswith("──┤   ├─"), "the cells without the words")


def test_without_room_in_the_border_the_footer_shows_it(workspace):
    editor = """pi.on("session_start", (_, ctx) => ctx.ui.setEditorComponent(() => ({
      text: "", getText() { return this.text; }, setText(text) { this.text = text; },
      handleInput() {}, invalidate() {}, render: () => ["─ no room ─", "", "─"] })));"""
    workspace.load(workspace.javascript("cramped", editor))
    pi = workspace.start()
    pi.press(Keys.ALT_E)
    pi.see("clutch: plan mode on")
    pi.press(Keys.ALT_E)
    pi.see_no("clutch: plan mode")


def test_a_press_while_the_agent_works_waits_until_it_settles(workspace, model):
    model.script(workspace.gate(), Call("write", path="made", content="x"), "over")
    pi = workspace.start()
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press(Keys.ALT_E)
    shows(pi, DISENGAGING)
    pi.see("Plan mode on once")
    pi.press(Keys.ALT_E)
    pi.see("Pending change cancelled")
    shows(pi, ENGAGED)
    pi.press(Keys.ALT_E)
    shows(pi, DISENGAGING)
    assert stored(workspace) == []
    workspace.open_gate()
    shows(pi, DISENGAGED)
    pi.see("Plan mode on:")
    assert model.request(3).count("clutch") == 0
    assert (workspace.project / "made").exists()
    assert stored(workspace) == [{"version": 1, "engaged": False}]


def test_a_pending_engagement_still_guards(workspace, model):
    model.script(reply := Reply(calls=[Call("write", path="made", content="x")], hold="start"))
    pi = workspace.start("--disengaged")
    pi.submit("task")
    model.request(1)
    pi.press(Keys.ALT_E)
    shows(pi, ENGAGING)
    reply.release()
    assert model.request(2).texts("user") == [opening("task")]
    shows(pi, ENGAGED)
    assert not (workspace.project / "made").exists()


@pytest.mark.parametrize("key", [Keys.ENTER, Keys.ALT_ENTER], ids=["steer", "follow-up"])
def test_a_pending_toggle_settles_before_the_next_user_message(workspace, model, key):
    model.script(workspace.gate())
    pi = workspace.start()
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press(Keys.ALT_E, "just plan", key)
    pi.see(": just plan")
    workspace.open_gate()
    request = model.request(2 if key == Keys.ENTER else 3)
    assert request.texts("user") == ["task", opening("just plan")]
    shows(pi, DISENGAGED)


def test_a_toggle_settles_after_compaction_and_the_definition_is_there_once(workspace, model):
    pi = workspace.start("--disengaged")
    workspace.ask(pi)
    workspace.ask(pi)
    model.summary.hold = "start"
    pi.command("/compact")
    pi.until(lambda: model.summaries)
    pi.press(Keys.ALT_E)
    shows(pi, ENGAGING)
    model.summary.release()
    shows(pi, ENGAGED)
    pi.see("Plan mode off:")
    first = workspace.ask(pi)
    pi.press(Keys.ALT_E)
    second = workspace.ask(pi)
    assert first.count(DEFINITION) == second.count(DEFINITION) == 1
    assert second.messages[: len(first.messages)] == first.messages
    assert all(summary.count(REMINDER) == 0 for summary in model.summaries)


def test_state_follows_reload_resume_fork_and_tree(workspace, model):
    workspace.configure(branchSummary={"skipPrompt": True})
    pi = workspace.start()
    workspace.ask(pi, "one")
    pi.press(Keys.ALT_E)
    workspace.ask(pi, "two")
    pi.command("/reload")
    pi.see("Reloaded")
    shows(pi, DISENGAGED)
    pi.close()
    for arguments in ["--continue"], ["--fork", str(workspace.sessions()[0])]:
        pi = workspace.start(*arguments)
        assert workspace.ask(pi).texts()[-1] == f"prompt\n\n{REMINDER}"
        shows(pi, DISENGAGED)
    pi.command("/tree")
    pi.see("Session Tree")
    pi.press("reply 1")
    pi.see("(1/1)")
    pi.press(Keys.ENTER)
    pi.see("Navigated")
    shows(pi, ENGAGED)
    assert workspace.ask(pi, "other way").texts() == ["one", "reply 1", "other way"]


def test_the_flag_applies_once_not_to_reload_or_a_new_session(workspace):
    pi = workspace.start("--disengaged")
    shows(pi, DISENGAGED)
    pi.press(Keys.ALT_E)
    for command, done in ("/reload", "Reloaded"), ("/new", "New session"):
        pi.command(command)
        pi.see(done)
        pi.command("/clutch status")
        pi.see("Plan mode off:")


def test_a_session_of_the_typescript_extension_opens_disengaged(workspace, model):
    theirs = """pi.on("session_start", () => {
      pi.sendMessage({ customType: "edit-clutch-definition", content: "their words" });
      pi.appendEntry("edit-clutch", { version: 1, engaged: false });
    });"""
    workspace.run("pi", "-ne", "-e", str(workspace.javascript("theirs", theirs)), "-p", "one")
    pi = workspace.start("--continue")
    shows(pi, DISENGAGED)
    assert workspace.ask(pi, "two").texts() == ["their words", "one", "reply 1", opening("two")]


def test_the_flag_works_in_print_mode(workspace, model):
    model.script(Call("bash", command="touch made"), "the plan")
    done = workspace.run("pi", "-p", "plan it", "--disengaged")
    assert (done.stdout, done.stderr) == ("the plan\n", "")
    assert model.request(1).texts() == [opening("plan it")]
    assert not (workspace.project / "made").exists()


def test_starting_in_plan_mode_leaves_the_system_prompt_first_and_whole(workspace, model):
    workspace.set_model(compat={"supportsMidConvoSystemMessages": True})
    for flags in [], ["--disengaged"]:
        workspace.run("pi", "-p", "hello", *flags)
    plain, planning = (request.body for request in model.requests)
    assert planning["messages"][0] == plain["messages"][0]
    assert planning["tools"] == plain["tools"]


def test_the_flag_works_in_rpc_mode(workspace, model):
    model.script(Call("write", path="made", content=""))
    command = ["pi", "--mode", "rpc", "--disengaged"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=workspace.project, env=workspace.env, **pipes) as pi:
        pi.stdin.write(b'{"type": "prompt", "message": "plan it"}\n')
        pi.stdin.flush()
        assert any(json.loads(line)["type"] == "agent_settled" for line in pi.stdout)
        pi.communicate(timeout=30)
    assert model.request(2).texts("tool")[0].startswith("Plan mode is on")
    assert model.request(2).texts("user") == [opening("plan it")]


def test_a_prompt_behind_the_flag_is_delivered_in_the_terminal(workspace, model):
    workspace.start("--disengaged", "plan it").see("reply 1")
    assert model.request(1).texts() == [opening("plan it")]


def test_a_prompt_behind_the_flag_is_refused_in_print_mode(workspace, model):
    done = workspace.run("pi", "-p", "--disengaged", "plan it")
    assert done.returncode == 2
    assert 'pi "PROMPT" --disengaged' in done.stderr
    assert model.requests == []
