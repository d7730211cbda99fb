"""A provider keeps its reasoning and its cache through all that the three packages do."""

import json
from contextlib import closing
from itertools import count, pairwise
from pathlib import Path

import pytest

from benchmarks.cost import plan_costs
from clutch.plan.wording import approved
from clutch.wording import DEFINITION, RELEASE, REMINDER
from pi_extkit.testing import Call, Keys, Reply, ScriptedModel, Workspace, stale_reasoning

FEATURES = ("cc_steer", "bang", "clutch")
PLAN = "1. Make the file."


@pytest.fixture
def speaking(tmp_path):
    def make(api, name="ours"):
        workspace = Workspace(tmp_path / name, ScriptedModel(api))
        workspace.set_model(reasoning=True)
        workspace.load(*FEATURES * (name == "ours"))
        return closing(workspace)

    return make


def whole_session(workspace, *, plain):
    """Plan, steer, interrupt, run a command, compact, resume and implement."""
    model, thoughts = workspace.model, count(1)

    def say(text="", *calls, hold=None):
        model.script(Reply(text, calls, hold, reasoning=f"thought {next(thoughts)}"))

    def rest(text):
        pi.see(text)
        pi.see_idle()

    say("looking", Call("bash", command="ls"))
    say("", workspace.gate())
    say("half a th", hold="text")
    pi = workspace.start(*["--disengaged"] * (not plain))
    pi.submit("plan it")
    pi.see("gate is waiting")
    pi.submit("steer")
    pi.see("steer")
    workspace.open_gate()
    pi.see("half a th")
    say("changed course")
    if plain:
        pi.press(Keys.ESCAPE)
        pi.see_idle()
    pi.press("stop", Keys.ENTER if plain else Keys.ALT_S)
    rest("changed course")
    say(PLAN)
    pi.submit("!echo out''put")
    if plain:
        pi.until(lambda: workspace.entries()[-1]["message"]["role"] == "bashExecution")
        pi.submit("look")
    rest(PLAN)
    pi.command("/compact")
    rest("ompacted")
    say(f"Still: {PLAN}")
    pi.submit("sure?")
    rest("Still:")
    pi.close()
    say("", Call("write", path="made", content=""))
    say("all made")
    pi = workspace.start("--continue")
    pi.command("do it" if plain else "/clutch go")
    rest("all made")
    assert (workspace.project / "made").exists()
    return model.requests


@pytest.mark.parametrize("api", ["openai-completions", "anthropic-messages", "openai-responses"])
def test_no_reasoning_is_replayed_under_a_changed_prefix_unless_plain_pi_does_it(speaking, api):
    with speaking(api, "plain") as workspace:
        plain = whole_session(workspace, plain=True)
    with speaking(api) as workspace:
        ours = whole_session(workspace, plain=False)
    # pi's compaction keeps the newest reply, reasoning and all, behind the new summary.
    assert stale_reasoning(ours) == stale_reasoning(plain) == [(n, "thought 5") for n in (6, 7, 8)]

    def outline(request):
        parts = [part for part in request.parts if part.text != "half a th"]
        parts = [part for part in parts if '"name": "jobs"' not in part.text]  # cc-steer's tool.
        return [(part.role, part.kind, part.kind == "reasoning" and part.text) for part in parts]

    assert list(map(outline, ours)) == list(map(outline, plain))
    assert [request.count(DEFINITION) for request in ours] == [1] * 8
    prompt, steered, urgent, _, nudge = ours[4].texts("user")
    assert all(text.endswith(REMINDER) for text in (prompt, steered, urgent, nudge))
    assert ours[-1].texts("user")[-1].endswith(RELEASE)
    for earlier, later in pairwise(ours):
        assert later.body["tools"] == earlier.body["tools"]


@pytest.mark.parametrize(
    ("hold", "calls", "phase"),
    [
        ("reasoning", 1, None),
        ("text", 0, "final_answer"),
        ("text", 1, "commentary"),
        ("arguments", 1, "commentary"),
    ],
)
def test_a_cut_reply_keeps_its_phase_and_no_id_outlives_its_reasoning(speaking, hold, calls, phase):
    with speaking("openai-responses") as workspace:
        model = workspace.model
        never = [Call("bash", command="echo never-run")] * calls
        model.script(Reply("so far", never, hold, reasoning="musing"))
        pi = workspace.start()
        pi.submit("task")
        pi.see({"reasoning": "musing", "text": "so far", "arguments": "never-run"}[hold])
        pi.press("stop", Keys.ALT_S)
        pi.see("reply 2")
    kept = model.request(2).messages[1:-1]
    assert [(item["type"], item["phase"]) for item in kept] == [("message", phase)] * bool(phase)
    assert "msg_1" not in [item["id"] for item in kept]


def test_a_thirty_step_plan_costs_what_it_does_in_plain_pi_under_both_cache_rules(speaking):
    with speaking("openai-completions", "base") as workspace:
        plain = plan_costs(workspace, plain=True)
    with speaking("openai-completions") as workspace:
        ours = plan_costs(workspace, plain=False)
    assert len(ours) == 2
    for rule, cost in ours.items():
        assert plain[rule] < cost <= plain[rule] * 1.05, rule


def open_released(workspace, name):
    """Open a session that version 0.1.0 of the three packages wrote."""
    text = (Path(__file__).parent / "released" / f"{name}.jsonl").read_text(encoding="utf-8")
    file = workspace.root / "old.jsonl"
    file.write_text(text.replace('"/project"', json.dumps(str(workspace.project))), "utf-8")
    workspace.load(*FEATURES)
    return workspace.start("--session", str(file))


def test_a_released_session_in_plan_mode_opens_whole_under_the_new_definition(workspace, model):
    model.script(Call("write", path="made", content=""))
    pi = open_released(workspace, "planning")
    pi.submit("go on")
    pi.see("reply 2")
    assert "─┤   ├─" in pi.border
    assert model.request(1).body["messages"][0]["role"] == "system"
    old, prompt, steered, new = model.request(1).texts("user")
    assert "for that request only" in old
    assert prompt == "plan it"
    assert steered.endswith("<user-message>\nand be brief\n</user-message>")
    assert new == f"go on\n\n{DEFINITION}\n\n{REMINDER}"
    assert not (workspace.project / "made").exists()


def test_a_released_session_keeps_its_approved_plan_through_its_compaction(workspace, model):
    pi = open_released(workspace, "approved")
    pi.submit("go on")
    pi.see("reply 1")
    summary, *_, prompt = model.request(1).texts()
    assert approved("1. The old plan.") in summary
    assert prompt == "go on"
    assert "┤" not in pi.border
