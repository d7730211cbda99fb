"""The main job of all three packages, beside other people's extensions. Run `nox -s neighbours`."""

import json
import shutil
from pathlib import Path

import pytest

from clutch.wording import REMINDER, refusal
from pi_extkit.testing import Call, Keys, Reply

FEATURES = ("cc_steer", "bang", "clutch")
HERE = Path(__file__).parent
PACKAGES = json.loads((HERE / "package.json").read_bytes())["dependencies"]
EXAMPLES = ["modal-editor.ts", "border-status-editor.ts", "custom-footer.ts"]
EXAMPLES += ["built-in-tool-renderer.ts", "permission-gate.ts"]
# An allow-list, which would ask about our launcher if it saw it.
PERMISSIONS = {
    "permission": {"*": "allow", "bash": {"*": "ask", "echo *": "allow", "sh *": "allow"}}
}


def find(name):
    if name in PACKAGES:
        return HERE.parent / ".cache" / "neighbours" / "node_modules" / name
    program = Path(shutil.which("pi")).resolve()
    return (
        next(up for up in program.parents if (up / "examples").is_dir())
        / "examples/extensions"
        / name
    )


@pytest.fixture(params=["before", "after"])
def beside(request, workspace):
    def load(name):
        workspace.load(*FEATURES)
        ours, other = workspace.settings["packages"], [str(find(name))]
        workspace.configure(packages=other + ours if request.param == "before" else ours + other)
        config = workspace.agent / "extensions" / "pi-permission-system" / "config.json"
        config.parent.mkdir(parents=True)
        config.write_text(json.dumps(PERMISSIONS))

    return load


@pytest.mark.parametrize("name", [*PACKAGES, *EXAMPLES])
def test_steering_a_command_and_a_plan(workspace, model, beside, name):
    beside(name)
    (workspace.project / "a.txt").write_text("alpha")
    (script := workspace.root / "wait.sh").write_text(workspace.gate().arguments["command"])
    wait = Call("bash", command=f"sh {script}")
    model.script(wait, wait, "stopped")
    pi = workspace.start(rows=60)
    pi.submit("task")
    model.request(1, timeout=60)
    pi.submit("steer")
    pi.see("↳ steer")
    workspace.open_gate()
    assert model.request(2).count("<user-message>\nsteer\n") == 1
    pi.see("stopped")

    model.script(Reply("thinking aloud", hold="text"), "handed over")
    pi.submit("more")
    pi.see("thinking aloud")
    pi.press("now", Keys.ALT_S)
    pi.see("handed over")
    assert model.requests[-1].count("<user-message>\nnow\n") == 1

    model.script("saw it")
    pi.submit("!echo out''put")
    pi.see("saw it")
    assert model.requests[-1].count("The user ran a shell command") == 1

    script.write_text(workspace.gate("job").arguments["command"])
    model.script(wait, "left running", "heard of it")
    pi.submit("build")
    pi.see("run in the background")
    pi.press("\x02")
    pi.see("left running")
    workspace.open_gate("job")
    pi.see("heard of it")
    assert model.requests[-1].count("Its exit code is 0") == 1

    pi.press("!sha256s", Keys.TAB)
    pi.see("sha256sum")
    pi.press(Keys.CTRL_U)

    calls = [Call("write", path="made", content=""), Call("read", path="a.txt")]
    model.script(Reply(calls=[*calls, Call("bash", command="echo x > made")]), "the plan")
    pi.press(Keys.ALT_E, "plan it\r")
    pi.see("the plan")
    written, read, ran = model.requests[-1].texts("tool")[-3:]
    assert written.startswith("Plan mode is on") and "alpha" in read and refusal() in ran
    assert model.requests[-1].count("plan it\n\n") == 1 and model.requests[-1].count(REMINDER)
    assert not (workspace.project / "made").exists()
    pi.until(
        lambda: "─┤   ├─" in pi.screen or "clutch: plan mode on" in pi.screen, "the mode to show"
    )

    model.script(Call("write", path="made", content=""), "all made")
    pi.command("/clutch go")
    pi.see("all made")
    assert (workspace.project / "made").exists()


QUESTION = {"question": "Which way?", "header": "Way"}
QUESTION["options"] = [{"label": side, "description": side} for side in ("Left", "Right")]


@pytest.mark.parametrize(
    ("name", "call", "shown"),
    [
        ("pi-mcp-adapter", Call("mcp", search="x"), "went on"),
        ("pi-mcp-adapter", Call("mcp", tool="x"), 'Allow {"tool": "x"} for this session'),
        ("@aliou/pi-processes", Call("process", action="list"), "went on"),
        ("@aliou/pi-processes", Call("process", action="start", command="x"), "process may write"),
        ("@juicesharp/rpiv-todo", Call("todo", action="list"), "went on"),
        (
            "@juicesharp/rpiv-ask-user-question",
            Call("ask_user_question", questions=[QUESTION]),
            "1. Left",
        ),
    ],
)
def test_their_tools_ask_only_when_they_may_write(workspace, model, beside, name, call, shown):
    beside(name)
    model.script(call, "went on")
    workspace.start("plan", "--disengaged").see(shown)
    assert not any(request.count("Plan mode is on") for request in model.requests)
    assert not any(
        request.count("Validation failed") + request.count("not found")
        for request in model.requests
    )


TASK = "child task"


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("pi-subagents", Call("subagent", agent="worker", task=TASK, **{"async": False})),
        ("pi-subagents", Call("subagent", agent="worker", task=TASK, **{"async": True})),
        (
            "@tintinweb/pi-subagents",
            Call(
                "Agent",
                subagent_type="general-purpose",
                prompt=TASK,
                description="d",
                isolated=True,
            ),
        ),
    ],
    ids=["foreground", "background", "isolated"],
)
@pytest.mark.parametrize("planning", [True, False], ids=["disengaged", "engaged"])
def test_a_subagent_writes_only_outside_plan_mode(workspace, model, beside, name, call, planning):
    beside(name)
    workspace.configure(clutch={"allow": [call.name]})
    workspace.append_only = False  # Two conversations share the model.
    attempts, finished = [Call("write", path="a", content=""), Call("bash", command="touch b")], []

    def improvise(request):
        answered = bool(request.texts("tool"))
        if not any(TASK in text for text in request.texts("user")[:2]) or request.count(
            "delegate it"
        ):
            return Reply("over") if answered else Reply(calls=[call])
        finished.extend(request.texts("tool"))
        return Reply("child done") if answered else Reply(calls=attempts)

    model.improvise = improvise
    pi = workspace.start("delegate it", *["--disengaged"] * planning)
    pi.until(lambda: finished, "the child's calls", timeout=60)
    written = [file for file in "ab" if (workspace.project / file).exists()]
    assert written == ([] if planning else ["a", "b"]), finished
