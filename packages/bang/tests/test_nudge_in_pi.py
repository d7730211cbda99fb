"""The model sees the output, and answers once."""

import pytest

from pi_extkit.testing import Keys, Reply

NUDGE = "The user ran"
ROUTER = """pi.on("user_bash", () => ({ operations: { exec: async (command, cwd, { onData }) => {
  onData(Buffer.from(`remote ran ${command.length} characters`));
  return { exitCode: 0 };
} } }));"""


def run(pi, command):
    """Run a command and wait until pi has finished with it."""
    pi.submit(command)
    pi.see(f"$ {command.lstrip('!')}")
    pi.see_no("Running...")
    pi.sync()


def next_request_is_the_users(pi, model):
    """Prove that no turn is pending: a prompt typed now makes the very next request."""
    pi.see_idle()
    # The command is answered in order, so bang has dealt with every earlier event by then.
    pi.command("/bang status")
    pi.see("bang is")
    before = len(model.requests)
    pi.submit("mine")
    request = model.request(before + 1)
    assert request.texts()[-1] == "mine"
    pi.see(f"reply {before + 1}")
    return request


def test_a_command_earns_one_turn_with_its_output_once(workspace, model):
    pi = workspace.start()
    for number, code in enumerate([0, 1, 127, 139], 1):
        pi.submit(f"!echo out''put-{number}; exit {code}")
        *_, output, nudge = (request := model.request(number)).texts()
        assert request.count(f"output-{number}") == output.count(f"output-{number}") == 1
        assert nudge.startswith(NUDGE)
        assert (f"code {code}" in nudge) == bool(code)
        pi.see(f"reply {number}")
        pi.see_idle()
        assert pi.screen.partition(f"output-{number}")[2].count("Output sent to the model") == 1
    assert NUDGE not in pi.screen
    assert [entry["type"] for entry in workspace.entries("bang")] == ["custom_message"] * 4
    assert next_request_is_the_users(pi, model).count(NUDGE) == 4


def test_large_output_is_in_the_request_twenty_times_out_of_twenty(workspace, model):
    pi = workspace.start()
    for number in range(1, 21):
        many = "seq 9000" if number % 2 else "head -c 200000 /dev/zero | tr '\\0' x | fold"
        pi.submit(f"!{many}; echo; echo end''-{number}.")
        request = model.request(number)
        assert f"end-{number}." in request.texts()[-2]
        assert "Output truncated" in request.texts()[-2]
        assert request.count(f"end-{number}.") == 1
        pi.see(f"reply {number}")
        pi.see_idle()
    assert len(model.requests) == 20


def test_a_double_bang_reaches_no_model(workspace, model):
    pi = workspace.start()
    run(pi, "!!echo secret")
    assert next_request_is_the_users(pi, model).texts() == ["mine"]


def test_a_command_stopped_by_a_signal_earns_nothing(workspace, model):
    pi = workspace.start()
    for signal in "HUP", "INT", "KILL", "TERM":
        run(pi, f"!kill -{signal} $$")
    assert next_request_is_the_users(pi, model).count(NUDGE) == 0


def test_a_cancelled_command_earns_nothing(workspace, model):
    pi = workspace.start()
    pi.submit("!sleep 60")
    pi.see("Running...")
    pi.press(Keys.ESCAPE)
    pi.see("cancelled")
    assert next_request_is_the_users(pi, model).count(NUDGE) == 0


def test_a_quiet_command_only_joins_the_context(workspace, model):
    pi = workspace.start()
    run(pi, "!echo hu''sh # quiet")
    request = next_request_is_the_users(pi, model)
    assert (request.count("hush"), request.count(NUDGE)) == (1, 0)


def test_commands_that_end_after_the_last_boundary_share_one_turn(workspace, model):
    model.script(workspace.gate(), last := Reply("task over", hold="finish"))
    workspace.open_gate()
    pi = workspace.start()
    pi.submit("task")
    pi.see("task over")
    run(pi, "!echo fir''st")
    run(pi, "!echo sec''ond; exit 3")
    last.release()
    request = model.request(3)
    assert [request.count(text) for text in ("first", "second", NUDGE, "codes: 3")] == [1] * 4
    pi.see("reply 3")
    assert next_request_is_the_users(pi, model) is model.requests[3]


@pytest.fixture
def compacting(workspace, model):
    pi = workspace.start()
    pi.submit("hello")
    pi.see("reply 1")
    pi.see_idle()
    model.summary.hold = "start"
    pi.command("/compact")
    pi.until(lambda: model.summaries)
    run(pi, "!echo mean''while")
    return pi


def test_a_command_run_during_compaction_is_answered_after_it(compacting, model):
    assert len(model.requests) == 1
    model.summary.release()
    request = model.request(2)
    assert request.count("story so far")
    assert request.count("meanwhile") == request.count(NUDGE) == 1


def test_a_prompt_that_carries_the_output_replaces_the_nudge(compacting, model):
    compacting.submit("explain")
    compacting.see("Queued message")
    model.summary.release()
    assert model.request(2).count("meanwhile") == 1
    compacting.see("reply 2")
    assert next_request_is_the_users(compacting, model).count(NUDGE) == 0


def test_a_prompt_that_another_extension_delays_is_not_overtaken(workspace, model):
    slow = """pi.on("input", async (_, ctx) => {
      require("node:fs").writeFileSync(`${process.env.HOME}/gate`, "");
      await new Promise((resolve) => setTimeout(resolve, 1000));
    });"""
    workspace.load(workspace.javascript("slow", slow))
    pi = workspace.start()
    pi.submit(f"!{workspace.gate().arguments['command']}")
    pi.see("gate is waiting")
    pi.submit("explain")
    assert model.request(1).texts()[-1] == "explain"
    assert model.request(1).count("gate is waiting") == 1
    pi.see("reply 1")
    assert next_request_is_the_users(pi, model).count(NUDGE) == 0


@pytest.mark.parametrize("held", ["tool", "retry"])
def test_a_waiting_nudge_does_not_restart_a_run_that_the_user_stopped(workspace, model, held):
    workspace.configure(retry={"baseDelayMs": 60_000, "provider": {"maxRetries": 0}})
    model.script(workspace.gate() if held == "tool" else Reply("overloaded", status=503))
    pi = workspace.start()
    pi.submit("task")
    pi.see("gate is waiting" if held == "tool" else "Retrying")
    run(pi, "!echo hello")
    pi.press(Keys.ESCAPE)
    assert next_request_is_the_users(pi, model).count(NUDGE) == 0


def test_reload_while_a_command_runs(workspace, model):
    pi = workspace.start()
    pi.submit(f"!{workspace.gate().arguments['command']}")
    pi.see("gate is waiting")
    pi.command("/reload")
    pi.see("Reloaded")
    workspace.open_gate()
    pi.see("reply 1")
    assert "rror" not in pi.screen
    assert next_request_is_the_users(pi, model).count(NUDGE) == 1


@pytest.mark.parametrize("how", ["--continue", "--fork", "/tree"])
def test_old_commands_never_nudge(workspace, model, how):
    pi = workspace.start()
    pi.submit("hello")
    pi.see("reply 1")
    pi.see_idle()
    pi.command("/bang off")
    run(pi, "!echo old")
    pi.command("/bang on")
    pi.see("bang is on")
    if how == "/tree":
        workspace.configure(branchSummary={"skipPrompt": True})
        pi.command("/reload")
        pi.see("Reloaded")
        for steps, arrived in (Keys.UP, False), (Keys.DOWN, True):
            pi.command("/tree")
            pi.see("Session Tree")
            pi.press(steps, Keys.ENTER)
            pi.see_no("Session Tree")
            pi.until(lambda arrived=arrived: ("$ echo old" in pi.screen) == arrived)
        pi.command("/bang on")
    else:
        pi.close()
        pi = workspace.start(how, *([str(workspace.sessions()[0])] if how == "--fork" else []))
    request = next_request_is_the_users(pi, model)
    assert (request.count("echo old"), request.count(NUDGE)) == (1, 0)


@pytest.mark.parametrize("order", ["before", "after"])
def test_a_routing_extension_keeps_its_backend_in_any_order(workspace, model, order):
    router = workspace.javascript("router", ROUTER)
    workspace.configure(packages=[])
    workspace.load(*([router, "bang"] if order == "before" else ["bang", router]))
    pi = workspace.start()
    pi.submit("!touch local")
    assert model.request(1).count("remote ran 11 characters") == 1
    assert model.request(1).count(NUDGE) == 1
    pi.see("reply 1")
    assert not (workspace.project / "local").exists()


def test_shell_settings_apply_as_usual(workspace, model):
    workspace.configure(shellPath="/bin/sh", shellCommandPrefix="greeting=hi")
    workspace.start().submit('!echo "$greeting from $0"')
    assert model.request(1).count("hi from /bin/sh") == 1


def test_without_a_model_a_command_is_just_a_command(workspace):
    (workspace.agent / "models.json").unlink()
    pi = workspace.start()
    run(pi, "!echo hello")
    pi.command("/bang status")
    pi.see("bang is on")
    assert "Output sent" not in pi.screen


def test_the_mode_is_chosen_by_command_and_survives_reload_and_resume(workspace, model):
    pi = workspace.start()
    pi.command("/bang sideways")
    pi.see("Usage: /bang on | off | failures | status")
    pi.press("/bang f")
    pi.see("→ failures")
    pi.press(Keys.TAB, Keys.ENTER)
    pi.see("bang is on for failures")
    run(pi, "!true")
    pi.submit("!false")
    assert model.request(1).count("code 1") == 2
    assert model.request(1).count("Ran `true`") == 1
    pi.see("reply 1")
    pi.see_idle()
    pi.command("/bang off")
    pi.command("/reload")
    pi.see("Reloaded")
    pi.close()
    pi = workspace.start("--continue")
    run(pi, "!exit 2")
    assert next_request_is_the_users(pi, model).count(NUDGE) == 1
    assert "bang is off" in pi.screen


def test_the_default_mode_is_a_setting(workspace, model):
    workspace.configure(bang={"mode": "off"})
    pi = workspace.start()
    run(pi, "!true")
    assert next_request_is_the_users(pi, model).count(NUDGE) == 0
