"""Typed text survives our dialogs, other editors, the external editor and a full disk."""

import resource
import sys

import pytest

from pi_extkit.testing import Call, Keys, Reply

FEATURES = ("cc_steer", "bang", "clutch")
DEPLOY = """pi.registerTool({ name: "deploy", label: "", description: "",
  parameters: { type: "object" },
  execute: async () => ({ content: [{ type: "text", text: "deployed" }] }) });"""
QUESTION, WAITS = "deploy may write", "clutch has a question"


@pytest.fixture
def about_to_ask(workspace, model, start):
    workspace.load(*FEATURES, workspace.javascript("deploy", DEPLOY))
    model.script(reply := Reply(calls=[Call("deploy")], hold="start"))
    pi = start("--disengaged")
    pi.submit("task")
    model.request(1)
    return pi, reply


def test_a_question_waits_for_a_pause_and_the_sentence_arrives_whole(about_to_ask, model):
    pi, reply = about_to_ask
    pi.press("please ")
    reply.release()
    pi.see(WAITS)
    pi.submit("just check jk")
    pi.see("↳ please just check jk")
    pi.see(QUESTION)
    assert WAITS not in pi.screen and len(model.requests) == 1
    pi.press(Keys.DOWN, Keys.ENTER)
    assert model.request(2).texts("tool") == ["deployed"]
    assert model.request(2).count("\nplease just check jk\n") == 1


def test_an_open_question_steps_aside_for_text_a_paste_and_a_late_enter(about_to_ask, model):
    pi, reply = about_to_ask
    reply.release()
    steps = ("jj", "jj"), ("\x1b[200~ pasted\r\x1b[201~é", "jj pasted\né"), (Keys.ENTER, "")
    for keys, draft in steps:
        pi.see(QUESTION)
        pi.press(keys)
        pi.see(WAITS)
        pi.see_draft(draft)
    pi.see(QUESTION)
    pi.press("\x1b[13;1:2u", Keys.DOWN, Keys.UP, Keys.ENTER)
    assert "denied" in model.request(2).texts("tool")[0]
    assert model.request(2).count("\njj pasted\né\n") == 1


def test_typing_on_after_a_command_does_not_answer_its_question(workspace, model, start):
    workspace.load(*FEATURES)
    (workspace.project / "PLAN.md").write_text("mine")
    pi = start("--disengaged")
    pi.submit("plan")
    pi.see("reply 1")
    pi.see_idle()
    pi.command("/clutch save")
    pi.see("Overwrite it")
    pi.submit("just one more thing")
    assert model.request(2).texts()[-1].startswith("just one more thing\n")
    pi.see("Overwrite it")
    assert (workspace.project / "PLAN.md").read_text() == "mine"


ACCESSOR = """let stored = editor.onSubmit;
Object.defineProperty(HOLDER, "onSubmit", { configurable: CONFIGURABLE, get: () => stored,
  set(next) { stored = (text) => { count(); return next(text); }; } });"""
EDITORS = {
    "accessor": ACCESSOR.replace("HOLDER", "editor").replace("CONFIGURABLE", "true"),
    "sealed accessor": ACCESSOR.replace("HOLDER", "editor").replace("CONFIGURABLE", "false"),
    "inherited accessor": "delete editor.onSubmit;"
    + "const base = Object.create(CustomEditor.prototype);"
    + ACCESSOR.replace("HOLDER", "base").replace("CONFIGURABLE", "true")
    + "Object.setPrototypeOf(editor, base);",
    "wraps in mid-key, then replaces handleInput": """
      let wrapped = false;
      editor.handleInput = function (data) {
        const earlier = this.onSubmit;
        if (!wrapped) this.onSubmit = (text) => { count(); return earlier(text); };
        wrapped = true;
        CustomEditor.prototype.handleInput.call(this, data);
      };
      pi.on("agent_start", () => {
        editor.handleInput = CustomEditor.prototype.handleInput;
      });""",
}


@pytest.mark.parametrize("kind", EDITORS)
def test_enter_and_our_keys_work_in_an_editor_that_guards_its_callbacks(
    workspace, model, start, kind
):
    (other := workspace.root / "editor.js").write_text(
        f"""import {{ CustomEditor }} from "@earendil-works/pi-coding-agent";
        import {{ appendFileSync }} from "node:fs";
        const count = () => appendFileSync(`${{process.env.HOME}}/submits`, "x");
        export default (pi) => pi.on("session_start", (_, ctx) =>
          ctx.ui.setEditorComponent((...parts) => {{
            const editor = new CustomEditor(...parts, {{ embedWorkingStatus: true }});
            {EDITORS[kind]}
            return editor;
          }}));"""
    )
    workspace.load(other, *FEATURES)
    model.script(failure := Reply("no credit", status=400, hold="start"))
    pi = start()
    pi.submit("task")
    model.request(1)
    pi.press("note\r", Keys.ALT_E)
    pi.see("↳ note")
    failure.release()
    pi.see("↳ (paused) note")
    pi.press(Keys.ENTER)
    assert model.request(2).texts()[-1].startswith("note\n")
    pi.see("─┤   ├─")
    assert (workspace.agent.parent / "submits").read_text() == "xxx"


INLINE = """pi.registerShortcut("f6", { handler: (ctx) => ctx.ui.custom((_, __, ___, done) =>
  ({ render: () => ["their dialog"], invalidate() {}, handleInput: () => done() })) });"""


@pytest.mark.parametrize("away", ["external editor", "failing external editor", "inline dialog"])
def test_text_is_returned_only_to_an_editor_that_can_keep_it(workspace, model, start, away):
    home = workspace.agent.parent
    (editor := workspace.root / "editor").write_text(
        f"#!/bin/sh\necho their editor; {workspace.gate().arguments['command']}\n"
        f'printf " edited" >> "$1"; exit {int("failing" in away)}'
    )
    editor.chmod(0o755)
    workspace.env["EDITOR"] = str(editor)
    (home / "told.py").write_text(
        "def setup(api):\n    api.on.idle(lambda _, host: (host.session.cwd / 'idle').touch())"
    )
    workspace.load(*FEATURES, workspace.javascript("inline", INLINE), home / "told.py")
    model.script(failure := Reply("no credit", status=400, hold="start"))
    pi = start("--no-session")
    pi.submit("task")
    model.request(1)
    pi.press("waiting\r", "draft", "\x1b[17~" if away == "inline dialog" else "\x07")
    pi.see("their dialog" if away == "inline dialog" else "gate is waiting")
    failure.release()
    pi.until((workspace.project / "idle").exists)
    if away == "inline dialog":
        pi.see_no("↳")
        pi.press("q")
    workspace.open_gate()
    pi.see_draft("waiting\ndraft edited" if away == "external editor" else "waiting\ndraft")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit a running process.")
@pytest.mark.parametrize("how", ["deleted", "taken back", "deleted after a resume"])
def test_withdrawn_text_stays_gone_although_nothing_can_be_written(
    workspace, model, start, workers, how
):
    workspace.load(*FEATURES)
    model.script(workspace.gate())
    pi = start()
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press("hunter2\r", "keep me", Keys.ALT_ENTER)
    pi.see("↳ (later) keep me")
    if "resume" in how:
        pi.close()
        pi = start("--continue")
        pi.see("↳ (paused) hunter2")
    workers(pi)[0].rlimit(resource.RLIMIT_FSIZE, (0, 0))
    if how == "taken back":
        pi.press(Keys.UP, Keys.CTRL_U)
    else:
        pi.command("/queue")
        pi.see("Waiting messages")
        pi.press(Keys.ENTER)
        pi.see("Move up")
        pi.press(Keys.DOWN, Keys.ENTER)
    pi.see("cannot save its state")
    pi.see_no("hunter2")
    assert "keep me" in pi.screen
    pi.process.kill()
    assert not any(
        b"hunter2" in file.read_bytes() for file in workspace.agent.glob("extkit/state/*/*")
    )
    assert "hunter2" not in start("--continue").screen


@pytest.mark.parametrize("second", ["/compact b", "/compact b\r/compact c", "/compact a"])
def test_a_prompt_behind_a_compaction_that_replaced_another_is_sent(
    workspace, model, start, second
):
    workspace.load(*FEATURES)
    pi = start()
    for number in 1, 2:
        pi.submit(f"prompt {number}")
        pi.see(f"reply {number}")
        pi.see_idle()
    model.summary.hold = "start"
    pi.command("/compact a")
    early = second == "/compact a"
    if early:
        pi.until(lambda: model.summaries)
        pi.submit("go on")
    for command in second.split("\r"):
        pi.command(command)
    if not early:
        pi.submit("go on")
    pi.see("go on")
    pi.sync()
    model.summary.release()
    assert model.request(3).texts()[-1] == "go on"
    pi.see("reply 3")
    assert "paused" not in pi.screen.lower()


def test_typing_outlasts_a_reload_after_the_tui_mode_has_changed(workspace, start):
    slow = 'pi.on("session_shutdown", () => new Promise((done) => setTimeout(done, 300)));'
    workspace.load(*FEATURES, workspace.javascript("slow", slow))
    pi = start()
    pi.command("/settings")
    pi.see("Auto-compact")
    pi.press("TUI mode")
    pi.see("Interface layout")
    pi.press(Keys.ENTER)
    pi.until(lambda: workspace.settings.get("tuiMode") == "regular", "the other mode")
    pi.press(Keys.ESCAPE)
    pi.command("/reload")
    pi.see("Reloading")
    pi.press("typed meanwhile")
    pi.see("Reloaded")
    pi.see_draft("typed meanwhile")
