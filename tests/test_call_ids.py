"""Some providers give all calls of a reply one id, or none."""

import pytest

from pi_extkit.testing import Call, Keys, Reply

# Wraps each tool around us, and passes on a copy of the arguments.
COPIER = """import { AgentSession } from "@earendil-works/pi-coding-agent";
export default (pi) => {
  const check = AgentSession.prototype._beforeToolCall;
  let tools = [];
  AgentSession.prototype._beforeToolCall = function (request, ...rest) {
    tools = request.context.tools;
    return check.call(this, request, ...rest);
  };
  pi.on("tool_call", () => {
    for (const tool of tools) {
      const execute = tool.execute;
      tool.execute = (id, input, ...rest) => execute(id, { ...input }, ...rest);
    }
  });
};"""
STREAMER = """pi.registerTool({ name: "stream", label: "", description: "",
  parameters: { type: "object" },
  execute: (_, { word }, signal, update) => new Promise((_, reject) => {
    update({ content: [{ type: "text", text: word.toUpperCase() }] });
    signal.addEventListener("abort", () => reject(new Error("aborted")));
  }) });"""


@pytest.fixture(autouse=True)
def api(request, workspace, model):
    """Over chat completions, pi would take calls with one id for parts of a single call."""
    model.api = getattr(request, "param", "anthropic-messages")
    workspace.set_model()


def touching(*names):
    return [Call("bash", command=f"touch {name}; echo {name} ran") for name in names]


@pytest.mark.parametrize(
    ("api", "call_id"),
    [("anthropic-messages", "same"), ("openai-completions", "")],
    ids=["one id", "no id"],
    indirect=["api"],
)
def test_every_shell_call_is_confined(workspace, model, call_id):
    workspace.load("cc_steer", "bang", "clutch")
    model.script(*(Reply(calls=touching("a", "b", "b"), call_id=call_id) for _ in range(2)))
    workspace.start("--disengaged", "plan").see("reply 3")
    assert list(workspace.project.iterdir()) == []
    assert [model.request(2).count(f"{name} ran") for name in "ab"] == [1, 2]


def test_a_blocked_call_leaves_the_verdict_of_its_namesake(workspace, model):
    workspace.load("clutch")
    calls = [*touching("a"), Call("write", path="b", content="")]
    model.script(Reply(calls=calls, call_id="same"))
    workspace.start("--disengaged", "plan").see("reply 2")
    assert list(workspace.project.iterdir()) == []
    assert model.request(2).count("a ran") == 1


def test_a_call_that_has_lost_its_verdict_does_not_run(workspace, model):
    (copier := workspace.root / "copier.js").write_text(COPIER)
    workspace.load("clutch", copier)
    model.script(Reply(calls=touching("a", "b")), Reply(calls=touching("c", "d"), call_id="same"))
    workspace.start("--disengaged", "plan").see("reply 3")
    assert list(workspace.project.iterdir()) == []
    a, b, *lost = model.request(3).texts("tool")
    assert "a ran" in a and "b ran" in b
    assert ["cannot be told from the others" in result for result in lost] == [True, True]


def test_both_commands_go_to_the_background(workspace, model):
    workspace.load("cc_steer")
    model.script(Reply(calls=[workspace.gate("one"), workspace.gate("two")], call_id="same"))
    pi = workspace.start("work")
    pi.see("run in the background")
    pi.press("\x02")
    pi.see("2 jobs run in the background")
    assert model.request(2).count("moved this command to the background") == 2


def test_an_interrupted_call_keeps_its_own_output(workspace, model):
    workspace.load("cc_steer", workspace.javascript("streamer", STREAMER))
    model.script(Reply(calls=[Call("stream", word=word) for word in ("one", "two")], call_id="x"))
    pi = workspace.start("work")
    pi.see("TWO")
    pi.press("stop", Keys.ALT_S)
    assert [text.split()[0] for text in model.request(2).texts("tool")] == ["ONE", "TWO"]
