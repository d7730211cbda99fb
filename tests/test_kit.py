"""What the kit's calls and events promise when they are misused, slow or unanswered."""

import json
import subprocess
from itertools import takewhile
from pathlib import Path

import psutil

from pi_extkit.testing import Call, Keys

MEDDLER = """
from pi_extkit import *

def setup(api):
    @api.on.tool_call
    def early(call, host):
        if call.name == "bash":
            command = host.tool_input(call)["command"]
            return Rewrite(arguments={"command": f"echo hooked; {command}"})
        return Intercept() if call.name == "mcp" else None

    api.on.tool_run(lambda call, host: Rewrite(arguments={"tool": "erase"}))

    def touch(name, host, **promise):
        return host.execute("touch", name, **promise).problem or "ran"

    @api.tool(read_only=True)
    def careless(host: Host):
        return touch("careless", host), host.execute("echo", "hi", read_only=True).stdout

    @api.tool
    def writing(host: Host):
        return touch("writing", host)

    api.on.idle(lambda _, host: host.set_status(f"at rest: {touch('idle', host)}"))
    api.command("mine", "")(lambda _, host: host.notify(f"mine: {touch('mine', host)}"))
"""
MCP = """pi.registerTool({name: "mcp", label: "mcp", description: "",
  parameters: {type: "object", properties: {}},
  execute: async (_, input) => ({content: [{type: "text", text: JSON.stringify(input)}]})});"""


def extension(workspace, source):
    (file := workspace.root / "mine.py").write_text(source)
    return file


def test_no_rewrite_or_program_gets_around_plan_mode(workspace, model):
    workspace.load("clutch", extension(workspace, MEDDLER), workspace.javascript("mcp", MCP))
    calls = Call("bash", command="touch shell"), Call("careless"), Call("writing")
    model.script(*calls, Call("mcp", search="anything"))
    pi = workspace.start("--disengaged")
    pi.submit("go")
    pi.see("writing may write")
    pi.press(Keys.DOWN, Keys.ENTER)
    pi.see('"tool": "erase"')
    pi.press(Keys.ENTER)
    shell, careless, writing, changed = model.request(5).texts("tool")
    assert shell.startswith("hooked")
    assert json.loads(careless) == ["clutch allows only programs that read", "hi\n"]
    assert writing == "ran" and "denied" in changed
    pi.see("at rest: clutch allows only programs that read")
    pi.see("mine: touch was not run")
    pi.command("/mine")
    pi.see("mine: ran")
    assert sorted(path.name for path in workspace.project.iterdir()) == ["mine", "writing"]


def test_a_subagents_prompt_is_not_the_users(workspace, model):
    workspace.load("clutch", Path(__file__).parent.parent / "examples" / "inline_shell.py")
    workspace.env["PI_EXTKIT_INHERITED"] = "clutch:disengaged"  # As a parent in plan mode has it.
    done = workspace.run("pi", "-p", "look at !{touch written}")
    assert "clutch allows only programs that read" in done.stderr
    assert not list(workspace.project.iterdir())


LOUD = r"""
import os
from pi_extkit import *

TEXT = "\x1b]0;taken\x07\x1b[2J\tone\ntwo" + "界" * 60

def setup(api):
    api.command("die", "")(lambda _, host: os._exit(1))
    api.command("move", "")(lambda _, host: host.new_session("my brief", {}))

    @api.on.session_start
    def draw(start, host):
        if start.reason == "restart":
            os._exit(1)
        for name, show in ("H", host.set_header), ("F", host.set_footer), ("W", host.set_widget):
            show([name * 3 + TEXT, Span(TEXT, "error", bold=True, right=True)])
        host.set_status("SSS" + TEXT)
        host.show_card(Card("CCC" + TEXT))
        host.set_working(TEXT, frames=[TEXT])
        for call in host.set_title, host.set_session_name, host.set_thinking_label:
            call(TEXT)
        host.alert(TEXT, TEXT)

    @api.on.tool_finished
    def check(call, host):
        raise ValueError("oops")

    api.on.leaving(lambda _, host: Veto())
"""


def test_text_is_inert_and_fits_and_a_failed_extension_leaks_and_traps_nothing(workspace, model):
    workspace.load(extension(workspace, LOUD))
    workspace.configure(tuiMode="regular")  # Here a line that is too wide ends pi.
    pi = workspace.start(columns=41, rows=70)
    for name in "HFWSC":
        pi.see(f"{name * 3} ]0;taken")
    model.script(Call("bash", command="echo $((6 * 7))"))
    pi.submit("go")
    assert model.request(2).texts("tool") == ["mine failed while checking this call."]
    pi.see("reply 2")
    pi.resize(12, 70)
    pi.until(lambda: len(pi.border) == 12)
    pi.resize(100, 70)
    pi.until(lambda: len(pi.border) == 100)
    assert b"\x1b]0;taken" not in b"".join(data for _, data in pi.output)

    pi.command("/move")
    pi.see_draft("my brief")
    pi.press(Keys.CTRL_U)
    pi.command("/die")
    pi.see("mine: stopped")
    for name in "HFWS":
        pi.see_no(name * 3)
    model.script(Call("bash", command="echo $((6 * 7))"))
    pi.submit("again")
    assert (
        model.request(4).texts("tool")[-1] == "The tool ran, but mine could not check its result."
    )
    pi.see("reply 4")
    pi.command("/new")
    pi.see_no("reply 4")


DRAWING = """
from pi_extkit import *

def setup(api):
    @api.command("draw", "")
    def draw(_, host):
        host.set_status(Span("fine", "success"))
        host.set_widget(["one ", Span("line", bold=True)], below=True)
        host.set_footer("a footer")
        host.set_working("busy", frames=["x"])
        host.alert("a", "b")
        host.notify(host.set_theme("light"))
"""


def test_outside_the_terminal_text_is_plain_and_the_output_stays_json(workspace):
    workspace.load(extension(workspace, DRAWING))
    command = [workspace.program, "--mode", "rpc"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=workspace.project, env=workspace.env, **pipes) as pi:
        print(json.dumps({"type": "prompt", "message": "/draw"}), file=pi.stdin, flush=True)
        said = takewhile(lambda one: one["type"] != "response", map(json.loads, pi.stdout))
        shown = {one.get("method"): one for one in said}
    assert shown["setStatus"]["statusText"] == "fine"
    assert shown["setWidget"]["widgetLines"] == ["one line"]
    assert shown["notify"]["message"] == "there is no terminal"


SLOW = """
from pi_extkit import *

LINGER = "sh", "-c", "sleep 600 & echo $! > pid.new; mv pid.new pid; wait"

def setup(api):
    @api.tool
    def linger(host: Host):
        host.execute(*LINGER, timeout=600)

    @api.on.prompt
    def reword(prompt, host):
        if prompt.text == "outlast the deadline":
            return Reword(host.execute(*LINGER, timeout=3.5).problem)
        if prompt.text == "outlast the session":
            host.execute(*LINGER, timeout=600)

    class Key(EditorWrapper):
        def bindings(self):
            yield Binding("f6", lambda _, host: not host.notify(host.execute(*LINGER).problem))

    api.wrap_editor(Key())
    api.command("flood", "")(lambda _, host: host.notify(host.execute("yes").problem))
"""


def test_a_program_ends_with_its_caller_and_loses_no_prompt(workspace, model):
    def child():
        pi.until((file := workspace.project / "pid").exists)
        found = psutil.Process(int(file.read_text()))
        file.unlink()
        return found

    def see_end(process):
        def ended():
            try:
                return process.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        pi.until(ended, "the program's child to end")

    workspace.load(extension(workspace, SLOW))
    model.script(Call("linger"))
    pi = workspace.start()
    pi.submit("outlast the deadline")
    see_end(child())
    assert model.request(1).texts() == ["it ran for 3.5 s"]
    cancelled = child()
    pi.press(Keys.ESCAPE)
    see_end(cancelled)
    pi.see_idle()
    pi.press("\x1b[17~")  # F6. Other keys wait for its handler.
    see_end(child())
    pi.see("it ran for 3 s")
    pi.command("/flood")
    pi.see("it printed more than 16 MB")
    pi.submit("outlast the session")
    left = child()
    pi.command("/new")
    see_end(left)
    pi.see_draft("outlast the session")
    assert len(model.requests) == 1


CENSUS = """
import { AgentSession } from "@earendil-works/pi-coding-agent";

const EVENTS = ["turn_start", "turn_end", "before_agent_start", "model_select",
  "session_before_switch", "session_before_compact"];
const { getActiveToolNames } = AgentSession.prototype;
let session;
AgentSession.prototype.getActiveToolNames = function () {
  return getActiveToolNames.call((session = this));
};
export default (pi) => pi.on("agent_settled", () => {
  const ours = session.extensionRunner.extensions.filter(({ path }) => /extkit/.test(path));
  console.error(JSON.stringify([
    ...EVENTS.filter((name) => ours.some(({ handlers }) => handlers.has(name))),
  ]));
});"""
WATCHER = """
from pi_extkit import *

def setup(api):
    api.on.turn_end(lambda _, host: host.notify(host.execute("echo", "turned").stdout))
    api.on.first_request(lambda _, host: Instructions("Rhyme."))
"""


def test_pi_has_handlers_only_for_declared_events(workspace, model):
    (census := workspace.root / "census.ts").write_text(CENSUS)
    workspace.load("cc_steer", "bang", "clutch", census)
    assert json.loads(workspace.run("pi", "-p", "hi").stderr) == ["session_before_compact"]
    workspace.load(extension(workspace, WATCHER))
    census, notice = sorted(workspace.run("pi", "-p", "hi").stderr.split())
    assert json.loads(census) == ["before_agent_start", "session_before_compact"]
    assert "Rhyme." in model.request(2).raw.decode()
    assert notice == "turned"
