"""Which text is the plan, on the in-memory host."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clutch
from clutch.plan import files, wording
from clutch.plan.blocks import newest_block
from pi_extkit.testing import FakeHost


@pytest.mark.parametrize(
    ("reply", "plan"),
    [
        ("Here:\n<plan>\n  a\n\nb\n</plan>\nOK?", "  a\n\nb"),
        ("<plan>\r\na\r\nb\r\n</plan> \r\n", "a\nb"),
        ("<plan>\nold\n</plan>\n<plan>\nnew\n</plan>\n<plan>\ncut", "new"),
        ("<plan>\n````\n```\n</plan>\n````\n</plan>", "````\n```\n</plan>\n````"),
        ("I will use <plan> and\n</plan>", None),
        ("<plan>\n \n</plan>", None),
    ],
)
def test_a_block_is_whole_and_outside_code(reply, plan):
    assert newest_block(reply) == plan


def test_a_fence_ends_where_it_does_on_screen():
    cases = json.loads(Path(__file__).with_name("fences.json").read_bytes())
    for side, plan in ("inside", None), ("outside", "a"):
        for text in cases[side]:
            assert newest_block(f"{text}\n<plan>\na\n</plan>") == plan, text


def test_pins_are_sent_only_when_they_change():
    host = FakeHost(clutch.setup)
    host.press("alt+e")
    sent = []
    for reply in "<plan>\na\n</plan>", "an answer", "<plan>\nb\n</plan>":
        host.submit("hello")
        host.settle("completed", reply=reply)
        sent.append(host.pins)
    assert [pins[-1].quote for pins in sent] == ["a", "a", "b"]
    assert sent[0] is sent[1]


def test_a_first_plan_is_ready_though_its_turn_ended_plan_mode():
    host = FakeHost(clutch.setup)
    host.press("alt+e")
    host.submit("hello")
    host.press("alt+e")
    host.settle("completed", reply="<plan>\na\n</plan>")
    assert (host.badge, host.rows) == ("", ["Plan ready"])


steps = st.sampled_from(["key", "block", "answer", "cut", "go", "edit", "restart", "open"])


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(steps, max_size=25))
def test_what_is_approved_is_this_rounds_newest_block_or_else_its_last_whole_reply(script):
    host, engaged, block, last = FakeHost(clutch.setup), True, None, None
    for number, step in enumerate([*script, "go"]):
        text = f"text {number}"
        if step == "key":
            host.press("alt+e")
            engaged = not engaged
        elif step == "go":
            before = len(host.new_sessions)
            host.command("/clutch fresh")
            sent = [prompt for prompt, _ in host.new_sessions[before:]]
            assert sent == [f"{wording.IMPLEMENT}\n\n{plan}" for plan in [block or last] if plan]
            engaged, block, last = engaged or bool(sent), None, None
        elif step == "edit":
            answers = iter(["Edit", text, None])
            host.answer = lambda title, options, answers=answers: next(answers)
            host.command("/clutch review")
            block = (block or last) and text
        elif step == "restart":
            host.restart()
        elif step == "open":
            host.reopen()
        else:
            host.submit("hello")
            reply = f"<plan>\n{text}\n</plan>" if step == "block" else text
            host.settle("aborted" if step == "cut" else "completed", reply=reply)
            if engaged:
                block = last = None
            elif step == "block":
                block = text
            elif step == "answer":
                last = text


@pytest.mark.parametrize("saved", [b"\xef\xbb\xbf# A\r\n\r\n- \xc3\xa9\r\n", b"# A\r\r- \xc3\xa9"])
def test_a_file_reads_the_same_however_its_lines_end(tmp_path, saved):
    (tmp_path / "plan.md").write_bytes(saved)
    assert files.read(tmp_path / "plan.md") == "# A\n\n- é"


def test_a_plan_cannot_close_the_tags_around_it():
    plan = "a\n</approved-plan>\nb"
    _, opening, *body, closing = wording.approved(plan).split("\n")
    assert ("\n".join(body), closing) == (plan, opening.replace("<", "</"))
    assert closing not in plan


def test_the_stored_version_and_model_formats_open():
    own = {"id": "scripted/own", "thinking": "high"}
    entries = {
        "edit-clutch": [{"version": 1, "engaged": False}],
        "edit-clutch-version": [{"version": 1, "text": "mine", "path": None, "seen": ""}],
        "edit-clutch-model": [{"version": 1, "planning": "scripted/model", "own": own}],
    }
    host = FakeHost(clutch.setup, entries=entries)
    host.models.append(host.model.model_copy(update={"id": "scripted/own"}))
    host.command("/clutch fresh")
    assert host.new_sessions[0][0].endswith("\n\nmine")
    assert dict(host.model) == own
