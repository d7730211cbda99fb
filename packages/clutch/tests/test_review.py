"""Passages, changes, comments and files, on the in-memory host."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clutch
from clutch import alerts
from clutch.mode.planning_model import choose
from clutch.plan import changes, files, passages, wording
from pi_extkit import AgentStart, Compacting, Model, Reading, Spot
from pi_extkit.testing import FakeHost

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
lines = st.sampled_from(["", "# A", "1. b", "2. b", "  - c", "text", "```", "````sh", "~~~", "\td"])
plans = st.lists(lines, max_size=12).map("\n".join)


def propose(host, plan):
    host.submit("plan it")
    host.settle(reply=f"<plan>\n{plan}\n</plan>")


def planning(**chosen):
    host = FakeHost(clutch.setup, settings=chosen)
    host.press("alt+e")
    return host


def review(host, *moves):
    """Make each move, which is an option, a passage and a line. Return the last reader."""
    left, shown = list(moves), []

    def read(dialog):
        shown.append(dialog)
        if not left:
            return None
        label, passage, text = left.pop(0)
        option = [one.label for one in dialog.options].index(label)
        return Reading(option=option, pointer=Spot(passage=passage), text=text)

    host._do_read = read
    host.command("/clutch review")
    return shown[-1]


def test_a_plan_is_cut_at_steps_and_paragraphs_but_not_inside_code():
    parts = ["# A", "one\ntwo\n", "1. b\n   more", "   - c", "```\n# x\n\n- y\n```", "end"]
    assert list(passages.split("\n".join(parts))) == parts


@seeded
@given(plans, plans)
def test_no_line_is_hidden_from_the_review_or_from_its_changes(old, new):
    def filled(text):
        return [line for line in text.split("\n") if line]

    assert filled("\n".join(passages.split(new))) == filled(new)
    shown = filled("\n".join(change.text for change in changes.between(old, new)))
    for sign, mine, other in ("+", new, old), ("-", old, new):
        only = {line for line in filled(mine) if line[1:] not in other}
        assert {f"{sign} {line}" for line in only} <= set(shown)
    assert bool(shown) or filled(old) == filled(new)


def test_two_huge_plans_with_nothing_in_common_do_not_hang_the_comparison():
    old, new = ("\n".join(f"{n * step % 977}" for n in range(50_000)) for step in (3, 5))
    assert [change.sign for change in changes.between(old, new)] == [" ", "-", "+"]


steps = st.sampled_from(["comment", "remove", "revise", "restart", "open", "send"])


@seeded
@given(st.lists(st.tuples(steps, st.integers(0, 2)), max_size=12))
def test_each_comment_is_shown_until_it_is_removed_or_sent_once(script):
    host, plan, unsent = planning(), ["- a", "- b", "- c"], {}
    propose(host, "\n".join(plan))
    for number, (step, at) in enumerate(script):
        if step in ("comment", "remove"):
            unsent[plan[at]] = f"note {number}." * (step == "comment")
            review(host, ("Comment", at, unsent[plan[at]]))
        elif step == "revise":
            plan[at] = f"- step {number}"
            propose(host, "\n".join(plan))
        elif step == "send" and any(unsent.values()):
            review(host, ("Send comments", 0, ""))
            (sent,) = host.in_flight
            assert sent.text.count("note") == sum(map(bool, unsent.values()))
            assert all(f"> {on}\n\n{text}" in sent.text for on, text in unsent.items() if text)
            host.confirm()
            host.settle(reply="<plan>\n{}\n</plan>".format("\n".join(plan)))
            unsent = {}
        elif step != "send":
            host.restart() if step == "restart" else host.reopen()
        shown = {one.text.strip(): one.note for one in review(host).passages if one.note}
        assert shown == {on: text for on, text in unsent.items() if text}


def test_changes_are_those_since_the_last_review_and_never_from_an_earlier_round():
    host = planning()
    propose(host, "one")
    review(host)
    propose(host, "two")
    propose(host, "three")
    for _ in range(2):
        shown = review(host, ("Show changes", 0, "")).passages
        assert [one.text.strip() for one in shown] == ["- one", "+ three"]
    host.command("/clutch fresh")
    host.press("alt+e")
    propose(host, "four")
    assert "Show changes" not in [one.label for one in review(host).options]


def test_a_plan_is_kept_when_a_waiting_message_ends_plan_mode():
    host = planning()
    propose(host, "A")
    host.submit("one more look")
    host.press("alt+e")
    host.submit("go ahead")
    host.settle(reply="Working.")
    host.reopen()
    host.emit(Compacting())
    assert host.pins[-1].quote == "A" and "left plan mode" in host.pins[-1].text


def test_an_approval_of_the_first_format_opens():
    host = FakeHost(clutch.setup, entries={"edit-clutch-plan": [{"version": 1, "plan": "A"}]})
    assert host.pins[-1].text == wording.approved("A")
    assert [one.label for one in review(host).options] == ["Close", "Save"]


def test_a_file_in_a_folder_is_named_after_the_plan_and_is_never_another_plans(tmp_path):
    (tmp_path / "fix-été-2.md").write_text("Another's.")
    for body in "one", "two":
        host = planning()
        host.answer = lambda title, options: "Overwrite it"
        propose(host, f"```\n# code\n```\n## Fix ../`Été`!\n{body}")
        for _ in range(2):
            host.command(f"/clutch save {tmp_path}/")
    ends = {file.name: file.read_text().split()[-1] for file in tmp_path.iterdir()}
    assert ends == {"fix-été.md": "one", "fix-été-2.md": "Another's.", "fix-été-3.md": "two"}


def test_a_plan_that_is_too_large_is_refused_before_anything_is_written(tmp_path):
    host = planning()
    propose(host, "x" * files.LIMIT)
    host.command(f"/clutch save {tmp_path}/new/")
    assert "larger than" in host.notices[-1] and not any(tmp_path.iterdir())


@pytest.mark.parametrize(("after", "took", "count"), [(30, 29, 0), (30, 31, 1), (0, 999, 0)])
def test_only_a_new_plan_after_a_long_run_alerts(monkeypatch, after, took, count):
    now = [0]
    monkeypatch.setattr(alerts, "monotonic", lambda: now[0])
    host = planning(alertAfterSeconds=after)
    for reply in "<plan>\nA\n</plan>", "An answer.":
        now[0] += 100
        host.submit("hello")
        host.emit(AgentStart())
        now[0] += took
        host.settle(reply=reply)
    assert len(host.alerts) == count


def test_a_colon_in_a_models_name_is_no_thinking_level():
    own = Model(id="a/b", thinking="low")
    assert choose("local/llama:8b", own) == Model(id="local/llama:8b")
    assert choose("local/llama:8b:max", own) == Model(id="local/llama:8b", thinking="max")
