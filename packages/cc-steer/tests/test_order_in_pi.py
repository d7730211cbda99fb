"""Templates, commands and `!` lines keep their places among waiting messages."""

import pytest

from cc_steer.wording import FRAMES
from pi_extkit.testing import Keys, Reply

COMMANDS = """pi.registerCommand("pick", { handler: async (_, { ui }) => {
  ui.notify(`chose ${await ui.select("Pick one", ["this"])}`);
} });
pi.registerCommand("slow", { handler: (_, { ui }) => new Promise((resolve) => {
  ui.notify("slow has begun");
  ui.onTerminalInput((key) => key === "\\x1b[17~" ? (resolve(), { consume: true }) : undefined);
}) });
pi.registerCommand("broken", { handler: () => { throw new Error("it broke"); } });"""


def later(pi, *lines):
    for line in lines:
        pi.paste(line)
        pi.press(Keys.ALT_ENTER)
    pi.see(f"(later) {lines[-1][:40]}")


def test_templates_and_skills_keep_their_places_in_both_lanes(working, workspace, model):
    (workspace.agent / "prompts").mkdir()
    (workspace.agent / "prompts" / "ship.md").write_text("Ship $1 now")
    (skill := workspace.agent / "skills" / "lint").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: lint\ndescription: Lints\n---\nRun the linter.")
    pi = working()
    for line in "fix the tests", "/ship v1", "then rest", "/ship v0":
        pi.command(line)
    pi.press(Keys.UP)
    pi.see_draft("/ship v0")
    pi.press(Keys.CTRL_U)
    later(pi, "tidy up", "/skill:lint src", "/ship v2")
    workspace.open_gate()
    _, steering, first, second, third = model.request(5).texts("user")
    assert "\nfix the tests\n\nShip v1 now\n\nthen rest\n" in steering
    assert (first, third) == ("tidy up", "Ship v2 now")
    assert second.startswith('<skill name="lint"') and second.endswith("linter.\n</skill>\n\nsrc")


def test_commands_and_shell_lines_run_in_their_turn_and_leave_the_draft(working, workspace, model):
    workspace.load(workspace.javascript("commands", COMMANDS))
    pi = working()
    later(
        pi, "one", "/compact", "!!echo sec''ret > s", "/name later", "/pick", "!echo o''ut", "two"
    )
    pi.paste("a long\n" * 20)
    workspace.open_gate()
    pi.see("Pick one")
    assert (len(model.requests), len(model.summaries) > 0) == (3, True)
    assert (workspace.project / "s").exists()
    pi.press(Keys.ENTER)
    request = model.request(4)
    assert request.texts()[-2:] == ["Ran `echo o''ut`\n```\nout\n\n```", "two"]
    assert request.count("The story so far") > 0
    assert not any(word in one.raw for one in model.requests for word in (b"sec''", b"/name"))
    pi.see("• later")
    assert pi.draft.startswith("[paste #1")


def test_nothing_overtakes_the_list_while_its_command_runs(working, workspace, model):
    workspace.load(workspace.javascript("commands", COMMANDS))
    pi = working()
    later(pi, "/slow", "one")
    workspace.open_gate()
    pi.see("slow has begun")
    later(pi, "two")
    pi.press("\x1b[17~")
    assert model.request(4).texts("user") == ["the task", "one", "two"]


def test_a_failure_pauses_the_rest(working, workspace, model):
    workspace.load(workspace.javascript("commands", COMMANDS))
    model.summary = Reply("no summary", status=400)
    pi = working()
    later(pi, "!exit 7", "/broken", "/compact", "last")
    workspace.open_gate()
    for cause in (
        "!exit 7 failed: it exited with code 7",
        "/broken failed: it broke",
        "/compact fai",
    ):
        pi.see(f"Paused: {cause}")
        assert len(model.requests) == 2
        pi.press(Keys.ENTER)
    assert model.request(3).texts()[-1] == "last"


def test_the_list_follows_a_waiting_command_into_the_next_session(working, workspace, model):
    pi = working()
    later(pi, "/reload", "same session", "/new", "fresh")
    pi.press(Keys.UP)
    workspace.open_gate()
    pi.see("New session")
    pi.see("put back")
    pi.submit(" task")
    assert model.request(3).texts("user") == ["the task", "same session"]
    assert model.request(4).texts() == ["fresh task"]
    pi.see("reply 4")
    pi.see_no("↳")
    assert not list(workspace.agent.glob("extkit/state/*/*"))


@pytest.mark.parametrize("busy", [False, True], ids=["at rest", "mid-run"])
def test_a_message_waits_for_the_users_command_unless_it_is_sent_now(workspace, model, busy):
    model.script(*[workspace.gate("tool"), workspace.gate("next")] * busy)
    pi = workspace.start()
    if busy:
        pi.submit("task")
        pi.see("tool is waiting")
    pi.press(f"!{workspace.gate().arguments['command']}; echo the e''nd\rlook at that\r")
    pi.see("↳ look at that")
    if busy:
        workspace.open_gate("tool")
        assert model.request(2).count("look at that") == 0
    workspace.open_gate()
    pi.see("the end")
    pi.see_no("Running...")
    workspace.open_gate("next")
    number = 3 if busy else 1
    output, message = model.request(number).texts()[-2:]
    assert "the end" in output and "look at that" in message
    pi.see(f"reply {number}")
    pi.see_idle()

    pi.press("!sleep 600\rnever mind\r")
    pi.see("↳ never mind")
    pi.press("that", Keys.CTRL_ENTER)
    assert model.request(number + 1).texts()[-1] == "never mind\nthat"
    pi.see(f"reply {number + 1}")
    assert "Running..." in pi.screen


def test_a_message_is_no_answer_to_a_question_that_came_after_it(workspace, model):
    replies = [Reply("Drop the table?", hold=hold) for hold in ("start", "finish")]
    model.script(*replies)
    pi = workspace.start()
    pi.submit("task")
    model.request(1)
    pi.submit("yes, unseen")
    pi.see("↳ yes, unseen")
    replies[0].release()
    note = FRAMES["unseen question"].note
    assert model.request(2).texts()[-1] == f"{note}\n<user-message>\nyes, unseen\n</user-message>"
    pi.until(lambda: pi.screen.count("Drop the table?") == 2)
    pi.submit("yes, seen")
    pi.see("↳ yes, seen")
    replies[1].release()
    assert model.request(3).texts()[-1] == "yes, seen"
    assert note[:30] not in pi.screen
