"""pi changes something that it never promised, or runs on a Node that is too old for us."""

import json
import re
import sys
from pathlib import Path

import pytest

from pi_extkit.pi.registration import BRIDGE
from pi_extkit.testing import Call, Keys, Reply

pytestmark = pytest.mark.slow

# For each seam, a word that pi's own source then spells differently, or a script that runs first.
CHANGES = {
    "the running session": "getActiveToolNames",
    "the tool boundary": "prepareNextTurnWithContext",
    "the agent's queues": "steeringQueue",
    "the expansion of prompts": "_preparePrompt",
    "the focus": "getFocusedComponent",
    "the running of tools": "_beforeToolCall",
    "the starting of agents": 'Object.freeze(require("node:child_process").ChildProcess.prototype)',
    "the starting of commands": (
        'Object.defineProperty(globalThis, "setTimeout", { writable: false, configurable: false })'
    ),
    "the interactive mode": "handleBashCommand",
    "the record of shell commands": "appendMessage",
    "the waiting shell results": "_flushPendingBashMessages",
    "the editor's actions": "actionHandlers",
    "the state of the screen": "requestImmediateRender",
    "the cards of tools": "updateResult",
    "the words for a stopped tool": "Operation aborted",
    "the words for a resized image": "Image: original",
    "the names of pi's commands": 'clone"',
}
RENAME = """require("node:module").registerHooks({ load(url, context, next) {
  const loaded = next(url, context);
  if (!url.includes("@earendil-works") || !loaded.source) return loaded;
  return { ...loaded, source: String(loaded.source).replaceAll(WORD, WORD.replace(/^../, "$&x")) };
} });"""
TABLE = (BRIDGE / "pi" / "seams.js").read_text(encoding="utf-8")
WITHOUT = dict(re.findall(r'name: "(.*)",\n +buys: .*\n +detect(?:.*\n)+? +without: "(.*)"', TABLE))


def take_away(workspace, seam):
    change = CHANGES[seam]
    script = change if "(" in change else RENAME.replace("WORD", json.dumps(change))
    (file := workspace.root / "change.cjs").write_text(script)
    workspace.env["NODE_OPTIONS"] = f"--require {file}"
    workspace.env.pop("NODE_COMPILE_CACHE", None)


def flat(pi):
    return " ".join(pi.screen.split())


def plan(pi, workspace):
    """Ask for plan mode, and have the model try to write. Return the result of its shell call."""
    calls = [Call("write", path="a", content=""), Call("bash", command="touch b; echo ran")]
    workspace.model.script(Reply(calls=calls))
    pi.press(Keys.ALT_E)
    pi.until(lambda: "┤   ├" in pi.screen or "tools can only read" in pi.screen, "plan mode")
    pi.submit("plan")
    results = workspace.model.request(2).texts("tool")
    assert list(workspace.project.iterdir()) == []
    return results[1]


def test_each_seam_that_can_be_detected_is_taken_away_below():
    assert list(CHANGES) == list(WITHOUT)


@pytest.mark.parametrize("seam", CHANGES)
def test_a_missing_seam_gets_one_notice_and_plan_mode_still_holds(workspace, seam):
    workspace.load("cc_steer", "bang", "clutch")
    take_away(workspace, seam)
    pi = workspace.start(rows=60)
    pi.until(lambda: f"{seam}, which gives" in flat(pi), "the notice")
    assert flat(pi).count("Upgrade pi-extkit") == 1
    assert ("cc-steer, bang, clutch: stopped" in flat(pi)) == (WITHOUT[seam] == "stop")
    expected = "ran" if WITHOUT[seam] == "go on" else "so only tools that read can run"
    assert expected in plan(pi, workspace)


def test_doctor_reports_the_seams(workspace):
    bang = str(Path(sys.executable).with_name("bang"))
    assert workspace.run(bang, "install").returncode == 0
    doctor = bang, "doctor"
    assert f"{len(WITHOUT)} are there" in workspace.run(*doctor).stdout
    take_away(workspace, "the cards of tools")
    done = workspace.run(*doctor)
    assert done.returncode and "the cards of tools" in done.stdout


def test_an_old_node_gets_one_notice_and_guards_stay_closed(workspace, model, old_node):
    workspace.load("cc_steer", "bang", "clutch")
    pi = workspace.start(program=[old_node, workspace.program])
    pi.until(lambda: "Install Node 26 or newer" in flat(pi), "the notice")
    assert flat(pi).count("pi runs on Node 22.") == 1
    assert "so only tools that read can run" in plan(pi, workspace)
    pi.see("reply 2")
    pi.close()
    for flag in "--continue", "--disengaged":
        model.script(Call("write", path="a", content=""))
        done = workspace.run(old_node, workspace.program, "-p", "write", flag)
        assert "Tools that can write stay blocked" in done.stderr
        assert "only tools that read" in model.requests[-1].texts("tool")[-1]
    model.script(Call("write", path="a", content=""))
    workspace.run(old_node, workspace.program, "-p", "write")
    assert (workspace.project / "a").exists()
