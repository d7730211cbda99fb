"""What is approved after the user has objected to a plan, with all three features."""

import pytest

from clutch.plan.wording import IMPLEMENT
from pi_extkit.testing import Call, Keys, Reply

CTRL_B = "\x02"
FIRST = "1. Drop the table."
OBJECTION, REVISION = "no, keep the data", "Then I will rename the table."
NOTE = "with 2 later messages that win over it"


@pytest.fixture
def pi(workspace, model, start):
    """pi at 80x24, with a plan ready."""
    workspace.load("cc_steer", "bang", "clutch")
    pi = start("--disengaged", columns=80, rows=24)
    say(pi, model, "plan it", f"<plan>\n{FIRST}\n</plan>", "Drop the table")
    pi.see("Plan ready")
    return pi


def say(pi, model, text, reply, shown=None):
    """Send `text`, and return its request once `reply` has ended."""
    number = len(model.requests) + 1
    model.script(reply)
    pi.command(text)
    pi.see(shown or reply)
    pi.see_idle()
    return model.request(number)


def fresh(pi, model):
    """Return the only message of the session that `/clutch fresh` opens."""
    (text,) = say(pi, model, "/clutch fresh", "Work has begun.").texts()
    return text


def compact(pi, model):
    """Return the first request after a compaction that keeps only the newest turn."""
    number = len(model.summaries)
    say(pi, model, f"filler {number}", f"Filled {number}.")
    pi.command("/compact")
    pi.until(lambda: len(model.summaries) > number)
    pi.see_no(f"filler {number}")
    pi.see_idle()
    return say(pi, model, "and now?", f"Still here {number}.")


def test_a_revision_in_a_loose_form_is_the_plan_on_screen_and_in_the_request(pi, model):
    revision = "1. Rename it:\n```sql\nALTER TABLE a RENAME TO b\n```\n2. Check."
    reply = f"Revised.\n```xml\n<Revised_Plan>\n{revision}\n</Revised_Plan>\n```\nAgreed?"
    say(pi, model, OBJECTION, reply, "Agreed?")
    shown = [line.strip()[:4] for line in pi.screen.partition("Revised.")[2].split("\n")]
    expected = ["────", "Plan", "1. R", "```s", "ALTE", "```", "2. C", "────", "Agre"]
    assert [*filter(None, shown)][:9] == expected
    assert fresh(pi, model) == f"{IMPLEMENT}\n\n{revision}"


def test_a_revision_in_prose_goes_with_the_plan_to_the_review_a_file_and_a_session(
    pi, workspace, model
):
    say(pi, model, OBJECTION, REVISION)
    pi.press(Keys.ENTER)
    pi.see("Keep planning")
    assert NOTE in pi.screen
    pi.press("4")
    pi.see("Saved the plan")
    saved = (workspace.project / "PLAN.md").read_text()
    assert saved.index(FIRST) < saved.index(OBJECTION) < saved.index(REVISION)
    assert fresh(pi, model) == f"{IMPLEMENT}\n\n{saved.strip()}"


def test_the_review_of_a_plan_with_long_steps_fits_on_the_screen(pi, model):
    steps = "".join(f"{number}. {'word ' * 40}\n" for number in range(1, 10))
    say(pi, model, "more detail", f"<plan>\n{steps}</plan>\nAgreed?", "Agreed?")
    pi.press(Keys.ENTER)
    pi.see("Keep planning")
    assert "Review: the model's plan" in pi.screen


def test_an_objection_counts_although_its_reply_was_cut_short_or_stopped(pi, model):
    model.script(Reply("<plan>\n1. Rename half", hold="text"), Reply("Never seen", hold="text"))
    pi.submit(OBJECTION)
    pi.see("Rename half")
    pi.press("and be quick", Keys.ALT_S)
    pi.see("Never seen")
    pi.press(Keys.ESCAPE)
    pi.see_idle()
    text = fresh(pi, model)
    order = [text.index(one) for one in (FIRST, OBJECTION, "Rename half", "cut short", "be quick")]
    assert order == sorted(order)
    assert "Never seen" not in text and "user-message" not in text


def test_later_words_survive_compactions_and_are_not_sent_again_each_turn(pi, workspace, model):
    say(pi, model, OBJECTION, REVISION)
    first = compact(pi, model)
    assert all(one in first.texts()[0] for one in (FIRST, OBJECTION, REVISION))
    later = say(pi, model, "one more thing", "Noted.")
    assert later.texts()[: len(first.texts())] == first.texts()
    assert later.count(OBJECTION) == 1
    pi.close()
    pi = workspace.start("--continue")
    pi.see("Plan ready")
    assert say(pi, model, "/clutch go", "Work has begun.").texts()[-1].count(OBJECTION) == 1
    summary = compact(pi, model).texts()[0]
    assert all(one in summary for one in (FIRST, OBJECTION, REVISION, "one more thing"))


def test_only_the_users_own_turns_make_a_plan_or_go_with_it(pi, workspace, model):
    def background(gate):
        pi.see(f"{gate} is waiting")
        pi.press(CTRL_B)

    pi.submit("!!echo pri''vate")
    pi.see("private")
    pi.see_no("Running...")
    say(pi, model, "!echo sha''red", "<plan>\nFrom the nudge.\n</plan>", "From the nudge.")

    # One job's report arrives in the middle of the user's turn, and the other's after it.
    held = Reply(calls=[Call("bash", command="true")], hold="start")
    model.script(workspace.gate("early"), workspace.gate("late"), held, REVISION)
    pi.submit(OBJECTION)
    background("early")
    background("late")
    pi.see("2 jobs run")
    model.request(5)
    workspace.open_gate("early")
    pi.see_no("2 jobs run")
    held.release()
    assert "background command has ended" in model.request(6).texts()[-1]
    pi.see(REVISION)
    pi.see_idle()
    model.script("<plan>\nFrom the report.\n</plan>")
    workspace.open_gate("late")
    pi.see("From the report.")
    pi.see_idle()

    text = fresh(pi, model)
    assert text.index(FIRST) < text.index(OBJECTION) < text.index(REVISION)
    for stray in "From the", "private", "shared", "has ended", "<clutch":
        assert stray not in text
