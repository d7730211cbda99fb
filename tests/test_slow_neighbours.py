"""Other extensions are slow, queue messages of their own, start programs, or route models."""

import json

from pi_extkit.testing import Call, Keys, Reply

SLOW_SELECT = 'pi.on("model_select", () => new Promise((done) => setTimeout(done, 5000)));'
ROUTER = """pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto",
  route: (_, ctx) => ({ model: ctx.modelRegistry.find("scripted", "model"), thinkingLevel: "off" }),
});"""
ECHO = """pi.registerCommand("echo", { handler: async (_, ctx) => ctx.ui.notify(
  `said ${(await pi.exec("echo", ["./pi", "-p", "x"])).stdout.trim()}.`) });"""
# Queues a message of its own behind the user's, and ends the run before pi takes either.
QUITTER = """pi.on("input", ({ source }, ctx) => {
  if (source !== "extension" || ctx.isIdle()) return;
  pi.sendMessage({ customType: "theirs", content: "their news" }, { deliverAs: "followUp" });
});
pi.registerCommand("halt", { handler: async () => globalThis.session.abort() });"""
FAILING = """
from pi_extkit import Binding, EditorWrapper, Entry

class Count(Entry):
    number: int = 0

def setup(api):
    counts = api.entries("count", Count)

    def fail(_, host):
        counts.append(Count(number=1))
        host.remember(Count(number=1))
        host.return_text("half done")
        raise ValueError("no")

    class Keys(EditorWrapper):
        def bindings(self):
            return [Binding("alt+x", fail)]

    api.wrap_editor(Keys())
    api.on.user_message(lambda _, host: host.notify("the first handler ran", "warning"))
    api.on.user_message(fail)
    show = lambda _, host: host.notify(f"kept {counts.latest().number} {host.recall(Count)}")
    api.command("kept", "")(show)
"""


def python(workspace, source):
    (file := workspace.root / "mine.py").write_text(source)
    return file


def test_the_planning_model_is_undone_although_a_handler_is_slow(workspace):
    described = json.loads((file := workspace.agent / "models.json").read_text())
    listed = described["providers"]["scripted"]["models"]
    listed.append({**listed[0], "id": "planner"})
    file.write_text(json.dumps(described))
    workspace.configure(clutch={"planModel": "scripted/planner"})
    workspace.append_only = False  # The system prompt names the model.
    workspace.load(workspace.javascript("slow", SLOW_SELECT), "clutch")
    pi = workspace.start()
    for expected in "planner", "model":
        pi.press(Keys.ALT_E)
        assert workspace.ask(pi).body["model"] == expected
    assert "is not used" not in pi.screen


def test_a_question_reaches_the_model_behind_a_virtual_one(workspace):
    ask = "lambda _, host: host.notify(host.ask_model('Well?'))"
    mine = python(workspace, f"def setup(api): api.command('ask', '')({ask})")
    workspace.load(workspace.javascript("router", ROUTER), mine)
    pi = workspace.start("--model", "router/auto")
    pi.command("/ask")
    pi.see("The story so far.")


def test_a_program_that_is_only_given_the_name_pi_keeps_its_arguments(workspace):
    workspace.load("clutch", workspace.javascript("echo", ECHO))
    pi = workspace.start("--disengaged")
    pi.see("┤   ├")
    pi.command("/echo")
    pi.see("said ./pi -p x.")


def test_a_decision_that_raises_leaves_no_effect(workspace):
    workspace.load(python(workspace, FAILING))
    pi = workspace.start()
    pi.press("\x1bx")
    pi.see("failed in key alt+x")
    assert workspace.ask(pi).texts() == ["prompt"]
    pi.see("the first handler ran")
    pi.command("/kept")
    pi.see("kept 0 None")
    assert workspace.entries("count") == []


def test_taking_back_a_message_leaves_those_of_other_extensions(workspace, model):
    (finder := workspace.root / "finder.js").write_text(
        """import { AgentSession } from "@earendil-works/pi-coding-agent";
        export default (pi) => {
          const { prompt } = AgentSession.prototype;
          AgentSession.prototype.prompt = function (...args) {
            globalThis.session = this;
            return prompt.apply(this, args);
          };
        };"""
    )
    send = "api.command('send', '')(lambda text, host: host.send(text))"
    mine = python(workspace, f"def setup(api): {send}")
    workspace.load(finder, mine, workspace.javascript("quitter", QUITTER))
    model.script(Reply("working", calls=[Call("bash", command="true")], hold="text"))
    pi = workspace.start("task")
    pi.see("working")
    pi.command("/send mine")
    pi.see("Steering: mine")
    pi.command("/halt")
    pi.see_idle()
    pi.submit("again")
    pi.until(lambda: model.requests[-1].count("their news"), "the other extension's message")


def test_each_failure_of_the_bridge_gets_a_notice_and_a_stack_in_the_log(workspace):
    breaker = """pi.on("session_start", (_, { ui }) => {
      for (const name of ["setTitle", "setHiddenThinkingLabel"])
        ui[name] = () => { throw new TypeError(`private words of ${name}`); };
    });"""
    both = "lambda _, host: [host.set_title('a'), host.set_thinking_label('b')]"
    mine = python(workspace, f"def setup(api): api.command('both', '')({both})")
    workspace.load(workspace.javascript("breaker", breaker), mine)
    pi = workspace.start()
    pi.command("/both")
    pi.see("private words of setHiddenThinkingLabel")
    assert pi.screen.count("the bridge failed") == 2
    log = (workspace.agent / "extkit" / "worker.log").read_text()
    assert log.count("TypeError in the bridge") == 2
    assert "display.js" in log and "private words" not in log
