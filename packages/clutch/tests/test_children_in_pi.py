"""An agent that is started from plan mode cannot write either."""

import pytest

from pi_extkit.testing import Call, Keys, Reply

DELEGATE = """import { execFile } from "node:child_process";
import * as agent from "@earendil-works/pi-coding-agent";
const spawn = (file, ...args) => new Promise((done) => execFile(file, args, done).stdin.end());
async function inProcess(noExtensions) {
  const [cwd, agentDir] = [process.cwd(), agent.getAgentDir()];
  const resourceLoader = new agent.DefaultResourceLoader({ cwd, agentDir, noExtensions });
  await resourceLoader.reload();
  const sessionManager = agent.SessionManager.inMemory();
  const { session } = await agent.createAgentSession({ resourceLoader, sessionManager });
  await session.bindExtensions({});
  await session.prompt("child task");
}
const ways = {
  "through a shell": () => spawn("sh", "-c", "pi --no-session -p 'child task'"),
  "without extensions": () => spawn("pi", "--no-session", "-ne", "-p", "child task"),
  "in process": () => inProcess(false),
  "in process, without extensions": () => inProcess(true),
};
export default (pi) => pi.registerTool({
  name: "delegate", label: "", description: "", parameters: { type: "object" },
  execute: async (_, { way }) => (await ways[way](), { content: [] }),
});"""


@pytest.mark.parametrize(
    "way", ["through a shell", "without extensions", "in process", "in process, without extensions"]
)
def test_a_child_cannot_write_until_the_user_engages(workspace, model, way):
    (other := workspace.root / "delegate.js").write_text(DELEGATE)
    workspace.load(other)
    workspace.configure(clutch={"allow": ["delegate"]})
    workspace.append_only = False  # Two conversations share the model.
    calls = [Call("write", path="a", content=""), Call("bash", command="touch b; echo ran")]
    for word in "planned", "worked":
        model.script(Call("delegate", way=way), Reply(calls=calls), "child done", word)
    pi = workspace.start("--disengaged", "plan")
    pi.see("planned")
    blocked, confined = model.request(3).texts("tool")
    assert blocked.startswith("Plan mode is on") and "ran" in confined
    assert list(workspace.project.iterdir()) == []
    pi.see_idle()
    pi.press(Keys.ALT_E, "work\r")
    pi.see("worked")
    assert sorted(path.name for path in workspace.project.iterdir()) == ["a", "b"]
