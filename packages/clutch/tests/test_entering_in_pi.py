"""The ways into plan mode, and the model that plans."""

import json

import pytest

from clutch.wording import REMINDER
from pi_extkit.testing import Keys

PLANNING = "─┤   ├─"


@pytest.fixture
def models(workspace):
    """Offer three more models, and return a function that asks which one answers."""
    file = workspace.agent / "models.json"
    described = json.loads(file.read_text())
    listed = described["providers"]["scripted"]["models"]
    listed += [{**listed[0], "id": id, "reasoning": True} for id in ("own", "planner", "picked")]
    file.write_text(json.dumps(described))
    workspace.configure(clutch={"planModel": "scripted/planner"})
    workspace.append_only = False  # A conversation that changes its model starts a new cache.
    return lambda pi: workspace.ask(pi).body["model"]


def test_the_planning_model_is_undone_on_engaging_go_and_fresh(workspace, models):
    pi = workspace.start("--model", "scripted/own", "--thinking", "high")
    pi.press(Keys.ALT_E)
    assert models(pi) == "planner"
    pi.press(Keys.ALT_E)
    assert models(pi) == "own"
    for verb in "go", "fresh":
        pi.press(Keys.ALT_E)
        assert models(pi) == "planner"
        if verb == "fresh":
            pi.close()
            pi = workspace.start("--continue")
            assert models(pi) == "planner"
        body = workspace.ask(pi, f"/clutch {verb}").body
        assert (body["model"], body["reasoning_effort"]) == ("own", "high")
    assert workspace.settings["defaultModel"] == "model"
    assert "defaultThinkingLevel" not in workspace.settings


@pytest.mark.parametrize(
    ("setting", "name"), [("scripted/planner:high", "planner"), (":high", "own")]
)
def test_the_planning_model_takes_a_thinking_level(workspace, models, setting, name):
    workspace.configure(clutch={"planModel": setting})
    pi = workspace.start("--model", "scripted/own", "--thinking", "low")
    for expected in (name, "high"), ("own", "low"):
        pi.press(Keys.ALT_E)
        body = workspace.ask(pi).body
        assert (body["model"], body["reasoning_effort"]) == expected
    assert "defaultThinkingLevel" not in workspace.settings


def test_a_model_that_is_picked_by_hand_wins(workspace, models):
    pi = workspace.start("--disengaged")
    assert models(pi) == "planner"
    pi.command("/model scripted/picked")
    pi.see("Model: picked")
    pi.command("/reload")
    pi.see("Reloaded")
    assert models(pi) == "picked"
    assert workspace.ask(pi, "/clutch fresh").body["model"] == "picked"


def test_an_unknown_planning_model_gets_a_notice(workspace):
    workspace.configure(clutch={"planModel": "scripted/typo"})
    pi = workspace.start()
    request = workspace.ask(pi, "/plan the task")
    pi.see("there is no model scripted/typo")
    assert (request.body["model"], request.count(REMINDER)) == ("model", 1)


@pytest.mark.parametrize("others", [[], ["cc_steer"]], ids=["alone", "cc-steer"])
def test_a_task_that_is_given_while_the_agent_works_waits(workspace, model, others):
    workspace.load(*others)
    model.script(workspace.gate())
    pi = workspace.start()
    pi.submit("work")
    pi.see("gate is waiting")
    pi.command("/plan rework the page")
    pi.see("↳ rework the page" if others else "Steering: rework the page")
    workspace.open_gate()
    assert model.request(2).count("rework the page") == 1
    assert model.request(2).texts()[-1].endswith(REMINDER)


def test_another_extension_keeps_its_plan_command(workspace):
    body = "pi.registerCommand('plan', {handler: async (_, ctx) => ctx.ui.notify('theirs ran')});"
    workspace.load(workspace.javascript("theirs", body))
    pi = workspace.start()
    pi.command("/plan")
    pi.see("theirs ran")
    assert workspace.ask(pi).count(REMINDER) == 0


def test_every_new_session_starts_in_plan_mode_but_not_that_of_fresh(workspace):
    workspace.configure(clutch={"start": "disengaged"})
    pi = workspace.start()
    assert workspace.ask(pi).count(REMINDER) == 1
    assert workspace.ask(pi, "/clutch fresh").count(REMINDER) == 0
    pi.command("/reload")
    pi.see("Reloaded")
    assert workspace.ask(pi).count(REMINDER) == 0
    pi.command("/new")
    pi.see(PLANNING)
    pi.press(Keys.ALT_E)
    assert workspace.ask(pi).count(REMINDER) == 0
    pi.command("/new")
    pi.see(PLANNING)
    pi.close()
    assert workspace.ask(workspace.start("--continue")).count(REMINDER) == 0
