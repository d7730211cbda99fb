"""From plan to work."""

import pytest

from clutch.plan.wording import IMPLEMENT
from clutch.wording import RELEASE, REMINDER
from pi_extkit.testing import Call, Keys

PLAN = "# Plan\n\n1. Write `made` – carefully.\n2. Stop."


@pytest.fixture
def planned(workspace, model):
    model.script(Call("bash", command="ls"), PLAN)
    pi = workspace.start("--disengaged")
    pi.submit("plan it")
    pi.see("2. Stop.")
    pi.see_idle()
    return pi


def compact_and_ask(pi, model):
    for step in "filler", "/compact", "and now?":
        pi.see_idle()
        number, summaries = len(model.requests) + 1, len(model.summaries)
        pi.command(step)
        if step == "/compact":
            pi.until(lambda summaries=summaries: len(model.summaries) > summaries)
            pi.see_no("filler")
        else:
            pi.see(f"reply {number}")
    pi.see_idle()
    return model.requests[-1]


@pytest.mark.parametrize("verb", ["go", "fresh", "save"])
def test_a_reply_from_before_plan_mode_is_no_plan(workspace, model, verb):
    pi = workspace.start()
    pi.submit("hello")
    pi.see("reply 1")
    pi.see_idle()
    if verb == "go":
        pi.close()
        pi = workspace.start("--continue", "--disengaged")
    else:
        pi.press(Keys.ALT_E)
    pi.command(f"/clutch {verb}")
    pi.see("There is no plan")
    assert len(model.requests) == 1


def test_go_engages_and_implements(planned, workspace, model):
    model.script(Call("write", path="made", content="x"))
    planned.command("/clutch go keep it small")
    request = model.request(3)
    assert request.texts()[-2:] == [PLAN, f"{IMPLEMENT}\n\nkeep it small\n\n{RELEASE}"]
    assert (request.count(PLAN), request.count(REMINDER)) == (1, 1)
    planned.see("reply 4")
    assert (workspace.project / "made").exists()
    assert "┤" not in planned.border


def test_fresh_implements_in_a_session_that_holds_only_the_plan(planned, workspace, model):
    planned.command("/clutch fresh be quick")
    assert model.request(3).texts() == [f"{IMPLEMENT}\n\n{PLAN}\n\nNotes: be quick"]
    planned.see("reply 3")
    assert "┤" not in planned.border
    assert len(workspace.sessions()) == 2


@pytest.mark.parametrize("verb", ["go", "fresh"])
def test_an_approved_plan_survives_compaction_until_the_user_plans_again(planned, model, verb):
    planned.command(f"/clutch {verb}")
    planned.see("reply 3")
    assert PLAN in compact_and_ask(planned, model).texts()[0]
    planned.press(Keys.ALT_E, Keys.ALT_E)
    assert compact_and_ask(planned, model).count(PLAN) == 1
    planned.press(Keys.ALT_E)
    assert compact_and_ask(planned, model).count(PLAN) == 0


def test_a_plan_that_was_approved_in_the_users_own_words_survives_compaction(workspace, model):
    model.script(f"<plan>\n{PLAN}\n</plan>", Call("write", path="made", content="x"))
    workspace.configure(clutch={"key": "alt+p"})
    pi = workspace.start("plan it", "--disengaged")
    pi.see("Plan ready")
    pi.submit("yes, go ahead")
    (refusal,) = model.request(3).texts("tool")
    assert "/clutch review" in refusal and "Alt+P" in refusal
    pi.see("reply 3")
    pi.see_idle()
    pi.press("\x1bp", "go ahead", Keys.ENTER)
    assert model.request(4).count(PLAN) == 1
    pi.see("reply 4")
    request = compact_and_ask(pi, model)
    assert PLAN in request.texts()[0] and request.count(PLAN) == 1
    pi.command("/keys")
    pi.see("alt+p  turn plan mode on or off")


def test_save_writes_markdown_and_never_overwrites_unasked(planned, workspace):
    planned.command("/clutch save")
    planned.see("Saved the plan")
    assert (workspace.project / "PLAN.md").read_text(encoding="utf-8") == PLAN + "\n"
    target = workspace.project / "my plan.md"
    target.write_text("mine")
    for keys, content in ("\r", "mine"), (Keys.DOWN + "\r", PLAN + "\n"):
        planned.command("/clutch save my plan.md")
        planned.see("Overwrite it")
        planned.press(keys)
        planned.see_no("Overwrite it")
        planned.until(lambda content=content: target.read_text(encoding="utf-8") == content)
    planned.command("/clutch save PLAN.md/below")
    planned.see("The plan was not saved to")


def test_go_waits_for_a_finished_plan(planned, workspace, model):
    model.script(workspace.gate())
    planned.submit("refine it")
    planned.see("gate is waiting")
    planned.command("/clutch go")
    planned.see("still working")
    assert planned.border.endswith("─┤   ├─")
