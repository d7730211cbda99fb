"""Text that comes back to the editor keeps its mode, and is never joined to a command."""

import pytest

from clutch.wording import REMINDER
from pi_extkit.testing import Keys, Reply

STILL = "This draft still runs in plan mode"
PRIVATE = "!! echo TOKEN"
FILTER = """
from pi_extkit import Reword, Taken

def setup(api):
    @api.on.prompt
    def censor(prompt, host):
        return Taken() if "drop" in prompt.text else Reword(prompt.text.replace("secret", "***"))
"""
SLOW_AT_REST = """
def setup(api):
    api.decide(api.on.idle)

    @api.on.idle
    def wait(idle, host):
        host.execute("sh", "-c", "until [ -e pressed ]; do sleep 0.05; done", read_only=True)
"""


@pytest.fixture
def working(workspace, model):
    """Start pi with its agent held in a tool. The model's next replies are the arguments."""

    def start(*replies, flags=(), features=("cc_steer", "bang", "clutch")):
        workspace.load(*features)
        model.script(workspace.gate(), *replies)
        pi = workspace.start(*flags, columns=80, rows=24)
        pi.submit("task")
        pi.see("gate is waiting")
        return pi

    return start


def never_sent(model, text="TOKEN"):
    return not any(text.encode() in request.raw for request in model.requests)


@pytest.mark.parametrize(("first", "rest"), [(PRIVATE, ""), ("!!", "echo TOKEN")])
def test_a_waiting_message_is_not_joined_to_a_shell_line(working, workspace, model, first, rest):
    pi = working()
    pi.submit("waiting")
    pi.see("↳ waiting")
    pi.press(first, Keys.UP, "\x05", rest, Keys.ENTER)
    pi.see("$ echo TOKEN")
    workspace.open_gate()
    assert model.request(2).count("waiting\n</user-message>") == 1 and never_sent(model)


def test_a_list_that_returns_keeps_its_shell_line_apart(working, workspace, model, workers):
    pi = working(flags=["--no-session"])
    pi.press("one", Keys.ALT_ENTER, PRIVATE, Keys.ALT_ENTER, "two", Keys.ALT_ENTER)
    pi.see("↳ (later) two")
    pi.command("/new")
    pi.see_draft("one\ntwo")
    pi.see(f"Set aside: {PRIVATE}")
    pi.press(Keys.ENTER)
    assert model.request(2).texts() == ["one\ntwo"]
    pi.press(Keys.UP)
    pi.see_draft(PRIVATE)
    pi.press(Keys.ENTER)
    pi.see("$ echo TOKEN")
    assert "Set aside" not in pi.screen
    workspace.ask(pi)
    assert never_sent(model)


def test_text_that_returns_while_a_shell_line_is_typed_is_set_aside(working, workspace, model):
    pi = working(Reply("no quota", status=400), flags=["--no-session"])
    pi.press("afterwards", Keys.ALT_ENTER, PRIVATE)
    pi.sync()
    workspace.open_gate()
    pi.see("Set aside: afterwards")
    pi.press(Keys.ENTER, Keys.UP, Keys.ENTER)
    assert model.request(3).texts()[-1] == "afterwards" and never_sent(model)


def test_pis_own_queue_takes_no_shell_line_and_keeps_its_mode(working, workspace, model):
    pi = working(flags=["--disengaged"], features=["clutch"])
    pi.press("queued\r", Keys.ALT_E, PRIVATE, Keys.ALT_ENTER)
    pi.see("This line cannot wait")
    pi.press(Keys.ESCAPE)
    pi.see("Set aside: queued")
    pi.see_idle()
    assert pi.draft == PRIVATE
    pi.press(Keys.ENTER, Keys.UP)
    pi.see(STILL)
    pi.press(Keys.ENTER)
    assert model.request(2).texts()[-1] == f"queued\n\n{REMINDER}" and never_sent(model)


def test_recalled_messages_stay_in_plan_mode(working, workspace, model):
    pi = working(flags=["--disengaged"])
    pi.press("one", Keys.ALT_ENTER, "two", Keys.ALT_ENTER, Keys.ALT_E, Keys.UP, Keys.UP)
    pi.see_draft("one")
    pi.press(Keys.ENTER)
    pi.see("↳ (later) one")
    workspace.open_gate()
    assert [model.request(n).texts()[-1] for n in (3, 4)] == [
        f"{word}\n\n{REMINDER}" for word in ("one", "two")
    ]


@pytest.mark.parametrize(
    ("keys", "planning"),
    [("", True), (Keys.ALT_E * 2, False), (f"{Keys.CTRL_U}one", False)],
    ids=["sent", "toggled", "emptied"],
)
def test_a_draft_from_a_failed_run_keeps_plan_mode(working, workspace, model, keys, planning):
    pi = working(Reply("no quota", status=400), flags=["--no-session", "--disengaged"])
    pi.press("one", Keys.ALT_ENTER, Keys.ALT_E)
    pi.see("Plan mode off once")
    workspace.open_gate()
    pi.see_draft("one")
    pi.see(STILL)
    pi.press(keys, Keys.ENTER)
    assert model.request(3).texts()[-1].endswith(REMINDER) is planning
    pi.see_no(STILL)


def test_a_toggle_on_returned_text_counts_while_a_slow_extension_holds_keys(
    working, workspace, model
):
    (slow := workspace.root / "slow.py").write_text(SLOW_AT_REST)
    features = "cc_steer", "clutch", slow
    flags = "--no-session", "--disengaged"
    pi = working(Reply("no quota", status=400), flags=flags, features=features)
    pi.press("one", Keys.ALT_ENTER, Keys.ALT_E)
    pi.see("Plan mode off once")
    workspace.open_gate()
    pi.see(STILL)
    pi.press(Keys.ALT_E * 2, Keys.ENTER)
    (workspace.project / "pressed").touch()
    assert not model.request(3).texts()[-1].endswith(REMINDER)


def test_a_toggle_that_was_pressed_before_the_text_came_back_leaves_it(working, workspace, model):
    pi = working(flags=["--disengaged"])
    pi.submit("one")
    pi.see("↳ one")
    pi.press(Keys.UP, Keys.ALT_E)
    pi.see(STILL)
    pi.press(Keys.ENTER)
    pi.see("↳ one")
    workspace.open_gate()
    assert model.request(2).texts()[-1].endswith(REMINDER)


@pytest.mark.parametrize("line", ["/clutch go", "/clutch load missing.md", "/bang nonsense"])
def test_a_waiting_command_that_warns_pauses_the_rest(working, workspace, model, line):
    pi = working()
    pi.paste(line)
    pi.press(Keys.ALT_ENTER, "then deploy it", Keys.ALT_ENTER)
    pi.see("↳ (later) then deploy it")
    workspace.open_gate()
    pi.see(f"Paused: {line} failed")
    assert never_sent(model, "deploy it")


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_a_waiting_line_that_had_begun_is_not_offered_again(working, workspace, model, end):
    pi = working()
    pi.paste(f"!echo x >> ran; {workspace.gate('line').arguments['command']}")
    pi.press(Keys.ALT_ENTER, "! echo second", Keys.ALT_ENTER)
    pi.see("↳ (later) ! echo second")
    workspace.open_gate()
    pi.see("line is waiting")
    getattr(pi.process, end)()
    pi.process.wait()
    pi = workspace.start("--continue")
    pi.see("↳ (later, paused) ! echo second")
    assert pi.screen.count("↳") == 1
    if end == "kill":
        pi.see("had begun")
    pi.press(Keys.ENTER)
    pi.see("$ echo second")
    assert (workspace.project / "ran").read_text() == "x\n"


@pytest.fixture
def censor(workspace):
    (file := workspace.root / "censor.py").write_text(FILTER)
    return file


def test_a_filter_sees_what_is_typed_during_a_compaction(workspace, model, censor):
    workspace.load("cc_steer", censor)
    pi = workspace.start()
    for _ in range(2):
        workspace.ask(pi)
    model.summary.hold = "start"
    pi.command("/compact")
    pi.until(lambda: model.summaries)
    pi.press("drop this\r", "my secret\r")
    pi.see("↳ my secret")
    model.summary.release()
    assert model.request(3).texts()[-1] == "my ***"


def test_a_filter_sees_a_draft_that_is_sent_now_and_an_edit(working, workspace, model, censor):
    pi = working(features=["cc_steer", censor])
    pi.press("later", Keys.ALT_ENTER, Keys.UP, " secret\r", "first\r", "a secret", Keys.ALT_S)
    assert model.request(2).count("first\na ***") == 1
    assert model.request(3).texts()[-1] == "later ***"
