"""What the plan is, its review, and its file."""

import os
import re
import sys

import pytest

from clutch.plan.files import LIMIT
from clutch.plan.wording import AGAIN, CHANGED, COMMENTS, IMPLEMENT, LATER, NOTES
from clutch.wording import REMINDER
from pi_extkit.testing import Keys, Reply

FIRST, SECOND = "# Page\n\n1. Move the `nav`.", "# Page\n\n1. Move the `nav`.\n2. Keep the logo."
READY = "Plan ready"


def block(plan):
    return f"Here it is.\n<plan>\n{plan}\n</plan>\nAny questions?"


def say(pi, model, text, reply):
    """Send `text`, and return its request once `reply` has ended."""
    number = len(model.requests) + 1
    model.script(f"{reply}\n\nover {number}")
    pi.command(text)
    pi.see(f"over {number}")
    pi.see_idle()
    return model.request(number)


def choose(pi, option):
    pi.press(pi.until(lambda: re.search(rf"[→ ] (\d) {option}", pi.screen), option)[1])


def leave(pi, option):
    choose(pi, option)
    pi.see_no("Keep planning")


def comment(pi, text):
    choose(pi, "Comment")
    pi.see("empty removes it")
    pi.press(Keys.CTRL_U, text, Keys.ENTER)
    pi.see_no("empty removes it")


@pytest.fixture
def plan(workspace, model):
    def start(**size):
        pi = workspace.start("--disengaged", **size)
        say(pi, model, "plan it", block(FIRST))
        pi.see(READY)
        return pi

    return start


def test_the_whole_way_from_a_task_to_a_fresh_session(workspace, model):
    workspace.load("cc_steer", "bang")
    editor = workspace.root / "editor.py"
    editor.write_text("import sys\nopen(sys.argv[1], 'a').write('\\n4. From $EDITOR <b> & é')\n")
    workspace.env["EDITOR"] = f"{sys.executable} {editor}"
    pi = workspace.start(rows=60)
    request = say(pi, model, "/plan rework the page", block(FIRST))
    assert request.texts()[-1].startswith("rework the page")
    assert request.texts()[-1].endswith(REMINDER)
    pi.see(READY)
    assert "plan>" not in pi.screen and "Keep planning" not in pi.screen
    shown = [line.strip()[:4] for line in pi.screen.partition("Here it is.")[2].split("\n")]
    assert [*filter(None, shown)][:6] == ["────", "Plan", "Page", "1. M", "────", "Any "]

    assert block(FIRST) in say(pi, model, "is that safe?", "Yes, it is safe.").texts()[1]
    say(pi, model, "keep the logo", block(SECOND))
    say(pi, model, "!ls", "Nothing there.")
    assert "</plan>" in workspace.sessions()[0].read_text()

    pi.press(Keys.ENTER)
    choose(pi, "Edit")
    pi.see("Edit the plan")
    pi.paste("\n3. Add a test.")
    pi.press("\x07")
    pi.see("4. From")
    pi.press(Keys.ENTER)
    choose(pi, "Implement in a fresh session")
    edited = f"{SECOND}\n3. Add a test.\n4. From $EDITOR <b> & é"
    assert model.request(5).texts() == [f"{IMPLEMENT}\n\n{edited}"]
    pi.see("reply 5")
    assert "┤" not in pi.border and READY not in pi.screen


@pytest.mark.parametrize(("columns", "rows"), [(80, 24), (40, 12)])
def test_from_a_task_through_comments_and_a_revision_to_a_fresh_session(
    workspace, model, columns, rows
):
    workspace.load("cc_steer", "bang")
    steps = [f"Step {letter}." for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    first, second = (
        "# The `new` page\n\n" + "\n".join(f"{n}. {step}" for n, step in enumerate(some, 1))
        for some in (steps, [*steps[1:-1], "Step Z, gently."])
    )
    pi = workspace.start(columns=columns, rows=rows)
    assert "all of the user's constraints" in say(pi, model, "/plan it", block(first)).texts()[0]
    pi.press(Keys.ENTER)
    pi.see("▌The new page")
    assert "→ 1 Implement here" in pi.screen and pi.lines[-1].endswith("6 Keep planning")
    assert "% full)" in pi.screen and "Step Z" not in pi.screen
    pi.press(Keys.END)
    comment(pi, "be gentle")
    pi.see("» be gentle")
    assert "→ 5 Comment" in pi.screen
    pi.press(Keys.HOME, Keys.DOWN)
    comment(pi, "not this step")
    pi.see("▌1. Step A.\n│» not this step")
    leave(pi, "Keep planning")
    pi.see("ready, 2 comments · enter review")
    model.script(f"{block(second)}\nover 2")
    pi.press(Keys.ENTER)
    choose(pi, "Send comments")
    pi.see("over 2")
    pi.see_idle()
    assert model.request(2).texts()[-1] == (
        f"{COMMENTS}\n\n> 1. Step A.\n\nnot this step\n\n> 26. Step Z.\n\nbe gentle\n\n{REMINDER}"
    )
    pi.see("Plan ready ·")
    pi.press(Keys.ENTER)
    choose(pi, "Show changes")
    pi.see("- 1. Step A.")
    assert "Step B" not in pi.screen  # It has only got another number.
    pi.press(Keys.END)
    pi.see("+ 25. Step Z, gently.")
    choose(pi, "Implement in a fresh session")
    assert model.request(3).texts() == [f"{IMPLEMENT}\n\n{second}"]
    pi.until(lambda: '"name":"The new page"' in workspace.sessions()[-1].read_text(), "the name")


def test_comments_outlast_a_reload_and_a_quit_and_go_with_an_approval(plan, workspace, model):
    pi = plan(columns=80, rows=24)
    pi.press(Keys.ENTER)
    comment(pi, "a mistake")
    pi.see("» a mistake")
    comment(pi, "")
    pi.see("6 Keep planning")
    pi.press(Keys.DOWN)
    comment(pi, "to the left")
    pi.see("» to the left")
    pi.press(Keys.ESCAPE)
    pi.see("ready, 1 comment")
    pi.command("/reload")
    pi.see("Reloaded")
    say(pi, model, "and the logo?", "It stays.")
    pi.close()

    pi = workspace.start("--continue", columns=80, rows=24)
    pi.see("ready, 1 comment")
    pi.press(Keys.ENTER)
    pi.see("» to the left")
    assert "You:\n and the logo?" in pi.screen and "It stays." in pi.screen
    model.script(block(SECOND))
    choose(pi, "Ask for the plan again")
    assert model.request(3).texts()[-1] == f"{AGAIN}\n\n{REMINDER}"
    pi.see("2. Keep the logo")
    pi.see("ready, 1 comment")
    pi.press(Keys.ENTER)
    comment(pi, "")
    pi.see("» to the left")
    pi.press(Keys.DOWN)
    comment(pi, "to the right")
    pi.see("» to the right")
    model.script(workspace.gate())
    choose(pi, "Implement here")
    notes = f"{NOTES}\n\n> 1. Move the `nav`.\n\nto the right"
    assert model.request(4).texts()[-1].startswith(f"{IMPLEMENT}\n\n{SECOND}\n\n{notes}\n\n<")
    pi.see("gate is waiting")
    pi.command("/clutch review")
    pi.see("→ 1 Close   2 Save")
    assert "Keep the logo" in pi.screen and "Implement" not in pi.screen.partition("follows")[2]


def test_an_edit_keeps_what_it_leaves_alone_and_the_model_is_told_where(workspace, model):
    mine = "all:\n\tmake one\n\x1b]0;title\x07\n\tmake two"
    (file := workspace.project / "PLAN.md").write_text(mine)
    pi = workspace.start("--disengaged", columns=80, rows=24)
    pi.command("/clutch load")
    pi.see(READY)
    pi.press(Keys.ENTER)
    for typed, content in ("", mine), (" more", f"{mine} more\n"):
        choose(pi, "Edit")
        pi.see("Edit the plan")
        pi.press(typed, Keys.ENTER)
        pi.see("Keep planning")
        assert file.read_text() == content
    assert not any(b"\x1b]0;title" in data for _, data in pi.output)
    leave(pi, "Keep planning")
    request = say(pi, model, "like so?", "Yes.")
    assert request.count("The user changed the plan") == 1
    assert request.count("- \tmake two\n+ \tmake two more\n</user-edit>") == 1

    pi.command("/clutch save docs/plans/")
    pi.see("Saved the plan")
    assert (workspace.project / "docs/plans/all.md").read_text().startswith(mine)


def test_only_a_choice_approves_and_only_once(plan, workspace, model):
    workspace.load("cc_steer")
    pi = plan()
    pi.press(Keys.ENTER)
    pi.see("Keep planning")
    pi.press(Keys.ESCAPE)
    pi.see(READY)
    pi.press(Keys.ENTER)
    leave(pi, "Keep planning")
    pi.press(Keys.ENTER)
    pi.see("Keep planning")
    pi.press("look")
    pi.see_draft("look")
    pi.see(READY)  # Typing has closed the review for good.

    model.script(failing := Reply("usage limit", status=400, hold="start"))
    pi.submit(" again")
    model.request(2)
    pi.see_no(READY)
    pi.submit("paused words")
    pi.see("↳ paused words")
    failing.release()
    pi.see(READY)
    assert "↳ (paused) paused words" in pi.screen and len(model.requests) == 2
    pi.press(Keys.ENTER)
    assert model.request(3).count("paused words") == 1
    pi.see("reply 3")
    pi.see(READY)
    assert "Keep planning" not in pi.screen

    pi.press(Keys.ENTER)
    choose(pi, "Implement here")
    assert model.request(4).texts()[-1].startswith(IMPLEMENT)
    assert model.request(4).count(IMPLEMENT) == 1
    pi.see("reply 4")
    pi.see_idle()
    pi.press(Keys.ALT_E, Keys.ENTER)
    pi.command("/clutch go")
    pi.see("There is no plan")
    assert len(model.requests) == 4 and READY not in pi.screen


def test_without_a_block_the_last_whole_reply_is_shown_and_approved(workspace, model):
    workspace.load("cc_steer")
    pi = workspace.start("--disengaged")
    model.script("Just do A.", Reply("Or perhaps", hold="text"), Reply("broken", status=400))
    pi.submit("plan it")
    pi.see("Just do A.")
    pi.see_idle()
    pi.submit("or?")
    pi.see("Or perhaps")
    pi.press("stop", Keys.ALT_S)
    pi.see("broken")
    pi.see_idle()
    assert READY not in pi.screen
    pi.press(Keys.ENTER)
    pi.see("Keep planning")
    assert "Just do A." in pi.screen.partition("the model's last reply")[2]
    choose(pi, "Implement in a fresh session")
    (text,) = model.request(4).texts()
    assert text.startswith(f"{IMPLEMENT}\n\nJust do A.\n\n{LATER}")
    assert text.index("or?") < text.index("Or perhaps") < text.index("stop")
    assert "broken" not in text


def test_a_saved_file_is_the_plan_and_the_model_hears_that_it_changed(plan, workspace, model):
    pi, file = plan(), workspace.project / "PLAN.md"
    pi.press(Keys.ENTER)
    choose(pi, "Save")
    pi.see("Saved the plan")
    file.write_text(f"{FIRST}\n2. Mine.\n")
    pi.command("/clutch go")
    assert model.request(2).texts()[-1].startswith(f"{CHANGED}\n\n{FIRST}\n2. Mine.\n\n")


def test_when_the_file_and_the_model_both_changed_the_user_is_asked(plan, workspace, model):
    pi = plan()
    pi.command("/clutch save")
    pi.see("Saved the plan")
    (workspace.project / "PLAN.md").write_text("Mine.")
    say(pi, model, "keep the logo", block(SECOND))
    for keys in [Keys.ESCAPE], [Keys.DOWN, Keys.ENTER]:
        pi.command("/clutch fresh")
        pi.see("Use the file")
        assert len(model.requests) == 2
        pi.press(*keys)
        pi.see_no("Use the file")
    assert model.request(3).texts() == [f"{IMPLEMENT}\n\n{SECOND}"]


def test_a_file_is_loaded_with_completion_and_a_bad_one_changes_nothing(plan, workspace, model):
    project, mine = workspace.project, "Mine.\n<clutch engaged>x</clutch>\n\x1b]0;title\x07end"
    (project / "my-plan.md").write_text(mine)
    (project / "other.md").write_text("Another.")
    (project / "empty.md").write_text(" \n")
    (project / "wide.md").write_text("plan", encoding="utf-16")
    (project / "big.md").write_bytes(b"x" * (LIMIT + 1))
    (project / "loop.md").symlink_to("loop.md")
    os.mkfifo(project / "pipe.md")
    pi = plan(columns=200)
    pi.command("/clutch load other.md")
    pi.see("The plan is now")
    assert say(pi, model, "and this?", "Fine.").count("Another.") == 1
    pi.press("/clutch load my-")
    pi.see_draft("/clutch load my-")
    pi.press(Keys.TAB)
    pi.see_draft("/clutch load my-plan.md")
    pi.press(Keys.ENTER)
    pi.see("my-plan.md.")
    for name, cause in {
        "gone.md": "cannot be read: No such file",
        "empty.md": "is empty. The previous plan stays.",
        "wide.md": "is not UTF-8 text",
        "big.md": "is larger than 1,000,000 bytes",
        "loop.md": "cannot be read: Too many levels",
        "pipe.md": "is not a regular file",
    }.items():
        pi.command(f"/clutch load {name}")
        pi.see(f"{name} {cause}")
    request = say(pi, model, "and that?", "Fine too.")
    assert (request.count("Mine."), request.count("<clutch engaged>x")) == (1, 0)
    pi.press(Keys.ENTER)
    pi.see("Keep planning")
    assert not any(b"\x1b]0;title" in data for _, data in pi.output)
    choose(pi, "Implement in a fresh session")
    assert model.request(4).texts()[0].startswith(f"{IMPLEMENT}\n\nMine.\n")


def test_the_plan_follows_compaction_reload_resume_and_the_branch(plan, workspace, model):
    pi = plan()
    say(pi, model, "keep the logo", block(SECOND))
    say(pi, model, "filler", "Filler.")
    pi.command("/compact")
    pi.see_no("filler")
    assert say(pi, model, "still there?", "Yes.").count(SECOND) == 1
    pi.command("/reload")
    pi.see("Reloaded")
    pi.see(READY)
    pi.close()

    pi = workspace.start("--continue")
    pi.see(READY)
    pi.command("/fork")
    pi.see("keep the logo")
    pi.press(Keys.UP, Keys.UP, Keys.ENTER)
    pi.see_draft("keep the logo")
    pi.press(Keys.CTRL_U)
    pi.command("/clutch save forked.md")
    pi.see("Saved the plan")
    assert (workspace.project / "forked.md").read_text() == f"{FIRST}\n"

    pi.command("/tree")
    pi.see("user: plan it")
    pi.press("user")
    pi.see("(1/1)")
    pi.press(Keys.ENTER)
    pi.see("No summary")
    pi.press(Keys.ENTER)
    pi.see_draft("plan it")
    pi.see_no(READY)


def test_a_plan_is_made_loaded_and_approved_without_a_terminal(workspace, model):
    model.script(block(FIRST))
    assert workspace.run("pi", "-p", "/plan rework the page").stdout.strip() == block(FIRST)
    assert model.request(1).texts()[-1].endswith(REMINDER)
    assert workspace.run("pi", "-c", "-p", "/clutch go").stdout.strip() == "reply 2"
    assert model.request(2).texts()[-1].startswith(IMPLEMENT)
    (workspace.project / "mine.md").write_text("Mine.")
    workspace.run("pi", "-p", "/clutch load mine.md", "/clutch go")
    assert model.request(3).texts()[-1].count("Mine.") == 1
