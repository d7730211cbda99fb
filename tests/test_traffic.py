"""What crosses the bridge. The counts are deterministic; timings are in `benchmarks`."""

import pytest

from benchmarks.fixtures import Tap, write_session
from pi_extkit.testing import Call, Keys, Reply


@pytest.fixture
def tap(workspace):
    workspace.load("cc_steer", "bang", "clutch")
    return Tap(workspace)


def calls_since(pi, tap, before):
    """Return the calls since `before`. A command marks the end, since calls keep their order."""
    pi.command("/bang status")
    pi.until(lambda: [c["type"] for c in tap.calls()[len(before) :]][-1:] == ["command"])
    return tap.calls()[len(before) : -1]


@pytest.mark.parametrize("flags", [[], ["--disengaged"]], ids=["engaged", "disengaged"])
def test_typing_streaming_and_repainting_send_nothing(workspace, model, start, tap, flags):
    pi = start(*flags)
    before = pi.until(lambda: len(tap.calls()) == 2 and tap.calls())
    model.script(Reply("streamed\n" * 300 + "the end"))
    pi.press("ordinary keys, a ! too", Keys.BACKSPACE, Keys.UP, Keys.DOWN, Keys.ENTER)
    pi.see("the end")
    pi.resize(80, 30)
    pi.until(lambda: len(pi.border) == 80)
    pi.see_idle()
    assert calls_since(pi, tap, before) == []


def test_tools_send_nothing_while_engaged(workspace, model, start, tap):
    pi = start()
    before = pi.until(lambda: len(tap.calls()) == 2 and tap.calls())
    model.script(Call("bash", command="true"), Call("write", path="a", content="b"), "the end")
    pi.submit("task")
    pi.see("the end")
    assert calls_since(pi, tap, before) == []


def test_a_turn_costs_the_same_bytes_at_any_session_length_and_output_size(
    workspace, model, start, tap
):
    def turn(messages, lines):
        for file in workspace.agent.parent.glob("gate"):
            file.unlink()
        model.script(Call("bash", command=f"seq {lines:07}"), workspace.gate(), "the end")
        pi = start("--session", str(write_session(workspace, messages)), "--disengaged")
        before = pi.until(lambda: len(tap.calls()) == 2 and tap.calls())
        pi.submit("task")
        pi.see("gate is waiting", timeout=120)
        pi.submit("steer")
        pi.see("↳ steer")
        workspace.open_gate()
        pi.see("the end", timeout=120)
        pi.see_idle()
        calls = calls_since(pi, tap, before)
        pi.close()
        return [call.get("event") for call in calls], tap.size(calls)

    small = turn(10, 1)
    assert small[0] == ["tool_call", "tool_call", "user_input", "boundary", "receipt"]
    assert turn(20_000, 1) == small
    assert turn(10, 1_000_000) == small
