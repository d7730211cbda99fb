"""The states and the plan on the in-memory host."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clutch
from clutch import wording
from pi_extkit import Block
from pi_extkit.testing import FakeHost

steps = st.sampled_from(
    ["key", "key", "engage", "disengage", "prompt", "settle", "restart", "open"]
)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(steps, max_size=30))
def test_entry_reminder_guard_and_indicator_always_agree(script):
    host = FakeHost(clutch.setup)
    engaged = wanted = True
    for step in script:
        if step == "key":
            wanted = not wanted
            host.press("alt+e")
        elif step in ("engage", "disengage"):
            wanted = step == "engage"
            host.command(f"/clutch {step}")
        elif step == "prompt":
            host.submit("hello")
        elif step == "settle":
            host.settle()
        elif step == "restart":
            host.restart()
        else:
            wanted = engaged and wanted
            host.reopen()
        if step == "prompt" or not host.busy:
            engaged = wanted

        assert host.entries.get("edit-clutch", [{"engaged": True}])[-1]["engaged"] == engaged
        assert host.request_note == (None if engaged else wording.REMINDER)
        assert isinstance(host.call_tool("write"), Block) != engaged
        assert host.badge == [["─┤   ├─", "─┤⣿⣿⣿├─"], ["──┤⣿├──", ""]][engaged][wanted]
        assert [pin.text for pin in host.pins] == [wording.DEFINITION]


def test_a_refused_go_ahead_returns_the_notes():
    host = FakeHost(clutch.setup)
    host.press("alt+e")
    host.settle(reply="the plan")
    host.command("/clutch go my notes")
    host.confirm("refused", "No key.")
    assert host.draft.endswith("my notes")


@pytest.mark.parametrize(
    ("before", "data", "cause"),
    [
        (False, {"version": 1, "engaged": "yes"}, "is malformed"),
        (False, {"version": 1}, "is malformed"),
        (False, None, "is malformed"),
        (False, {"version": 2, "engaged": True}, "comes from a later release"),
        (True, {"version": 2, "engaged": False}, "comes from a later release"),
    ],
)
def test_an_unreadable_entry_never_opens_the_guard(before, data, cause):
    host = FakeHost(
        clutch.setup, entries={"edit-clutch": [{"version": 1, "engaged": before}, data]}
    )
    assert cause in host.notices[0]
    assert isinstance(host.call_tool("write"), Block)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.sampled_from(["key", "type", "deliver", "settle", "restart"]), max_size=30))
def test_a_message_typed_for_plan_mode_arrives_in_it_and_an_engagement_comes_in_the_end(script):
    host, wanted, for_plan = FakeHost(clutch.setup), True, []
    for step in [*script, "deliver", "settle"]:
        if step == "key":
            wanted = not wanted
            host.press("alt+e")
        elif step == "type":
            for_plan.append(not wanted)
            host.send("typed", labels=host.labels)
        elif step == "restart":
            host.restart()
        else:
            queue, host.in_flight = host.in_flight, []
            for position, planned in enumerate(for_plan):
                host.in_flight = queue[position + 1 :]
                host.arrive(queue[position])
                assert host.request_note or not (planned or not wanted)
            for_plan = []
            if step == "settle":
                host.settle()
    assert (host.request_note is None) == wanted


def test_the_first_stored_formats_open():
    entries = {
        "edit-clutch": [{"version": 1, "engaged": False}, {"version": 1, "engaged": True}],
        "edit-clutch-plan": [{"version": 1, "plan": "the plan"}],
    }
    assert [pin.quote for pin in FakeHost(clutch.setup, entries=entries).pins] == [None, "the plan"]
