"""What crosses the bridge. The counts are deterministic; timings are in `benchmarks`."""

import pytest

from benchmarks.fixtures import Tap
from pi_extkit.testing import Call, Keys, Reply

pytestmark = pytest.mark.slow


@pytest.fixture
def tap(workspace):
    workspace.load("cc_steer", "bang", "clutch")
    return Tap(workspace)


@pytest.mark.parametrize(
    ("flags", "events"),
    [([], []), (["--disengaged"], ["agent_start", "idle"])],
    ids=["engaged", "disengaged"],
)
def test_typing_streaming_and_repainting_send_nothing(model, tap, flags, events):
    pi = tap.start(*flags)
    model.script(Reply("streamed\n" * 300 + "the end"))
    pi.press("ordinary keys, a ! too", Keys.BACKSPACE, Keys.UP, Keys.DOWN, Keys.ENTER)
    pi.see("the end")
    pi.resize(80, 30)
    pi.until(lambda: len(pi.border) == 80)
    pi.see_idle()
    assert [call["call"]["name"] for call in tap.calls(pi)] == events


def test_only_tab_asks_for_completions(tap):
    pi = tap.start()
    pi.press("!sha", Keys.TAB)
    pi.see("sha1sum")
    pi.press("5", Keys.DOWN, "1")
    pi.see_no("sha1sum")
    pi.press(Keys.ESCAPE, Keys.CTRL_U, "text", Keys.TAB, Keys.CTRL_U)
    assert [call["call"].get("name", "key") for call in tap.calls(pi)] == ["key", "completing"]


def test_tools_send_nothing_while_engaged(model, tap):
    pi = tap.start()
    model.script(Call("bash", command="true"), Call("write", path="a", content="b"), "the end")
    pi.submit("task")
    pi.see("the end")
    assert tap.calls(pi) == []


def test_a_turn_costs_the_same_bytes_at_any_session_length_and_little_more_for_much_output(tap):
    events, size = tap.steered_turn(messages=12, lines=1)
    call = ["tool_call", "tool_run", "tool_ran"]
    assert sorted(events) == sorted(
        ["agent_start", *call, *call, "user_input", "boundary", "receipt", "idle"]
    )
    assert tap.steered_turn(messages=20_000, lines=1) == (events, size)
    # clutch reads a confined command's result for refusals, and pi cuts each of the two to 50 kB.
    assert tap.steered_turn(messages=12, lines=1_000_000)[1] < size + 2 * 51_200
