"""A job's report belongs to the conversations that hold its call."""

import pytest

from pi_extkit.testing import Call, Keys, Reply

ENDED = "background command has ended"


def go_to(pi, text):
    pi.command("/tree")
    pi.see("Session Tree")
    pi.press(text)
    pi.see("(1/1)")
    pi.press(Keys.ENTER)
    pi.see("Navigated")


@pytest.fixture
def pi(workspace, start):
    workspace.load("cc_steer", "bang", "clutch")
    workspace.configure(branchSummary={"skipPrompt": True})
    pi = start()
    workspace.ask(pi, "first")
    return pi


def detach(pi, workspace, model):
    model.script(workspace.gate(), "detached")
    pi.press(Keys.ALT_E, "plan\r")
    pi.see("gate is waiting")
    pi.press("\x02")
    pi.see("detached")
    pi.see_idle()


def end_job(pi, workspace):
    pi.see("1 job runs")
    workspace.open_gate()
    pi.see_no("1 job runs")


def test_a_branch_from_before_the_call_hears_nothing(pi, workspace, model):
    detach(pi, workspace, model)
    go_to(pi, "reply 1")
    end_job(pi, workspace)
    assert workspace.ask(pi, "other way").texts() == ["first", "reply 1", "other way"]
    go_to(pi, "detached")
    assert model.request(5).count(ENDED) == 1


def test_the_users_own_job_stays_on_its_branch(pi, workspace, model):
    workspace.ask(pi, "second")
    pi.command(f"!{workspace.gate().arguments['command']}")
    pi.see("gate is waiting")
    pi.press("\x02")
    pi.see("1 job runs")
    go_to(pi, "reply 1")
    end_job(pi, workspace)
    assert workspace.ask(pi, "other way").texts() == ["first", "reply 1", "other way"]


def test_a_copy_and_its_original_both_hear_and_only_one_takes_a_turn(pi, workspace, model):
    detach(pi, workspace, model)
    pi.command("/clone")
    pi.see("Cloned")
    workspace.ask(pi, "in the copy")
    end_job(pi, workspace)
    assert model.request(5).count(ENDED) == 1
    pi.see("reply 5")
    pi.see_idle()
    go_to(pi, "detached")
    pi.see("Background job ended")
    assert workspace.ask(pi, "again").count(ENDED) == 1 and len(model.requests) == 6


def test_what_the_tool_has_shown_counts_only_on_its_own_branch(pi, workspace, model):
    gate = workspace.gate().arguments["command"]
    model.script(Call("bash", command=f"# background\n{gate}; echo la''st", timeout=1), "detached")
    pi.submit("task")
    pi.see("detached")
    pi.see_idle()
    both = Reply(calls=[Call("bash", command="touch ~/gate"), Call("jobs", action="wait", id=1)])
    model.script(both, "waited")
    pi.submit("wait")
    pi.see("waited")
    pi.see_idle()
    assert (model.request(5).count("New output:\nlast"), model.request(5).count(ENDED)) == (1, 0)
    go_to(pi, "detached")
    pi.see("Background job ended")
    model.script(Call("jobs", action="output", id=1))
    pi.submit("again")
    assert (model.request(7).count("New output:\nlast"), model.request(7).count(ENDED)) == (1, 1)
