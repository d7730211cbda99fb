"""Jobs and `!` lines with all three features, in plan mode, between two other extensions."""

import psutil
import pytest

from clutch.wording import RELEASE, REMINDER
from pi_extkit.testing import Call, Keys

CTRL_B = "\x02"
NUDGE, ENDED = "The user ran", "background command has ended"
WATCHER = """for (const name of ["input", "user_bash", "tool_call", "tool_result"])
  pi.on(name, () => new Promise((resolve) => setTimeout(resolve, 5)));
pi.on("input", ({ text, source }) => source === "extension" ? undefined
  : { action: "transform", text: text.replace("thsi", "this") });
pi.on("tool_result", ({ content }) => ({
  content: content.map((one) => ({ ...one, text: one.text.replace("s3cret", "[hidden]") })),
}));"""


@pytest.fixture
def pi(workspace, start):
    before, after = (workspace.javascript(name, WATCHER) for name in ("before", "after"))
    workspace.load(before, "cc_steer", "bang", "clutch", after)
    return start("--disengaged")


def gated(workspace, name, then):
    return f"{workspace.gate(name).arguments['command']}; {then}"


def rest(pi, model, number):
    request = model.request(number)
    pi.see(f"reply {number}")
    pi.see_idle()
    return request


def test_a_confined_job_stays_confined_and_shares_its_turn_with_the_users(pi, workspace, model):
    model.script(Call("bash", command=gated(workspace, "gate", "echo s3''cret; touch written")))
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press("note\r", CTRL_B)
    assert rest(pi, model, 2).texts()[-1].endswith(f"note\n</user-message>\n\n{REMINDER}")
    pi.submit(f"!{gated(workspace, 'gate', 'exit 4')}")
    pi.see("Running...")
    pi.press(CTRL_B)
    pi.see("2 jobs run")
    workspace.open_gate()
    request = rest(pi, model, 3)
    assert [request.count(text) for text in (ENDED, "exit code is 1", NUDGE)] == [1, 1, 1]
    assert "exited with code 4" in request.texts()[-1] and request.texts()[-1].endswith(REMINDER)
    assert (request.count("[hidden]"), request.count("s3cret")) == (1, 0)
    assert not (workspace.project / "written").exists()
    assert workspace.ask(pi) is model.requests[3]


def test_a_job_is_reported_once_although_python_dies(pi, workspace, model, workers):
    model.script(workspace.gate())
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press(CTRL_B)
    rest(pi, model, 2)
    (worker,) = workers(pi)
    worker.suspend()
    workspace.open_gate()
    pi.until(
        lambda: "bash" not in [one.name() for one in psutil.Process(pi.process.pid).children()]
    )
    worker.kill()
    rest(pi, model, 3)
    workers(pi)[0].kill()
    assert workspace.ask(pi).count(ENDED) == 1
    assert len(model.requests) == 4 and "/jobs" not in pi.screen


def test_the_users_job_follows_bangs_rules(pi, workspace, model):
    pi.command("/bang failures")
    for name, then in ("quiet", "exit 1 # quiet"), ("fine", "true"), ("loud", "exit 2"):
        pi.submit(f"!{gated(workspace, name, then)}")
        pi.see(f"{name} is waiting")
        pi.press(CTRL_B)
        pi.see("1 job runs")
        assert not model.requests
        workspace.open_gate(name)
        pi.see_no("1 job runs")
    request = rest(pi, model, 1)
    assert [request.count(text) for text in (" is waiting", NUDGE, ENDED)] == [3, 1, 0]


def test_all_lines_keep_their_order_and_make_no_extra_turn(pi, workspace, model):
    model.script(workspace.gate())
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press("!echo di''ff\rlook at that\r")
    for line in "!echo la''ter", "explain it", "/clutch engage", "now do it":
        pi.paste(line)
        pi.press(Keys.ALT_ENTER)
    pi.see("(later) now do it")
    pi.see_no("Running...")
    workspace.open_gate()
    output, message = model.request(2).texts()[-2:]
    assert "\ndiff\n" in output and "look at that" in message
    output, message = model.request(3).texts()[-2:]
    assert "\nlater\n" in output and message == f"explain it\n\n{REMINDER}"
    assert model.request(4).texts()[-1] == f"now do it\n\n{REMINDER}"  # As it was typed.
    assert rest(pi, model, 4).count(NUDGE) == 0

    pi.press(f"!{gated(workspace, 'last', 'true')}\rand thsi\r")
    pi.see("↳ and this")
    workspace.open_gate("last")
    assert rest(pi, model, 5).texts()[-1] == f"and this\n\n{RELEASE}"
    assert workspace.ask(pi).count(NUDGE) == 0
