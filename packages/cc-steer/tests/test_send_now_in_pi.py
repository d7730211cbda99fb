"""A send-now is a hand-off, not a failure."""

import re

import pytest

from cc_steer.wording import CUT, FRAMES
from pi_extkit.testing import Call, Keys, Reply

TOOLS = """
const tool = (name, execute, more) => pi.registerTool({
  name, label: name, description: name, parameters: { type: "object", properties: {} }, ...more,
  execute: (id, args, signal, update) => new Promise((resolve, reject) => {
    update({ content: [{ type: "text", text: `${name} got this far` }], details: {} });
    signal.addEventListener("abort", () => execute(signal, resolve, reject));
  }),
});
tool("throws", (signal, _, reject) => reject(signal.reason), { executionMode: "sequential" });
tool("returns", (_, resolve) => resolve({ content: [], details: {} }));
tool("breaks", (_, __, reject) => reject(new Error("disk full")));
"""


def urgent(text):
    return f"{FRAMES['stopped'].note}\n<user-message>\n{text}\n</user-message>"


def red_ever_shown(pi):
    """Compare all that was printed with the dark theme's error colours."""
    printed = b"".join(data for _, data in pi.output).decode()
    colours = re.findall(r"[34]8;2;(\d+);(\d+);(\d+)", printed)
    return any(
        int(r) > int(g) * 1.2 and int(r) > int(b) * 1.2 and abs(int(g) - int(b)) < 20
        for r, g, b in colours
    )


def assert_handed_off(pi, request, text):
    assert request.texts()[-1] == urgent(text)
    calls = [call["id"] for m in request.messages for call in m.get("tool_calls", [])]
    assert calls == [m["tool_call_id"] for m in request.messages if m["role"] == "tool"]
    assert all(m.get("content") or m.get("tool_calls") for m in request.messages)
    pi.see("reply 2")
    assert [line.strip() for line in pi.lines].count("Interrupted") == 1
    assert "abort" not in pi.screen.lower()
    assert not red_ever_shown(pi)


def test_plain_escape_is_red_and_pauses_what_is_for_later(working, model):
    pi = working()
    pi.press("afterwards", Keys.ALT_ENTER)
    pi.see("↳ (later) afterwards")
    pi.press(Keys.ESCAPE)
    pi.see("↳ (later, paused) afterwards")
    pi.see("Command aborted")
    assert red_ever_shown(pi)
    assert len(model.requests) == 1


@pytest.mark.parametrize("key", [Keys.CTRL_ENTER, Keys.ALT_S, Keys.ESCAPE], ids=repr)
def test_send_now_cuts_a_command_and_sends_the_list_with_the_draft(working, workspace, model, key):
    pi = working()
    pi.press("waiting\r", "draft", key)
    request = model.request(2)
    assert_handed_off(pi, request, "waiting\ndraft")
    assert request.texts("tool") == [f"gate is waiting\n\n{CUT}"]
    assert [e["type"] for e in workspace.entries("cc-steer.interrupted")] == ["custom"]
    pi.see_idle()
    pi.press(Keys.UP)
    pi.see_draft("draft")


def test_escape_sends_a_message_that_was_typed_while_python_started(working, workspace, model):
    (slow := workspace.root / "slow.py").write_text("def setup(api): api.start_on_demand()\n")
    workspace.configure(packages=[])
    workspace.load(slow, "cc_steer")
    slow.write_text(f"import time; time.sleep(1.5)\n{slow.read_text()}")
    pi = working()
    pi.press("waiting\r", Keys.ESCAPE)
    assert_handed_off(pi, model.request(2), "waiting")


def test_send_now_with_nothing_to_send_does_nothing(working, workspace, model):
    pi = working()
    pi.press(Keys.ALT_S, "!ls", Keys.ALT_S)
    pi.sync()
    workspace.open_gate()
    assert model.request(2).texts("tool") == ["gate is waiting\n"]
    assert pi.draft == "!ls"


def test_send_now_leaves_messages_for_later_waiting(working, model):
    pi = working(reply := Reply("on it", hold="text"))
    pi.press("afterwards", Keys.ALT_ENTER, "now", Keys.ALT_S)
    pi.see("on it")
    assert "↳ (later) afterwards" in pi.screen
    assert model.request(2).count("afterwards") == 0
    reply.release()
    assert model.request(3).texts()[-1] == "afterwards"


@pytest.mark.parametrize(
    ("hold", "kept", "mode"),
    [
        ("start", [], "regular"),
        ("text", ["so far"], "fullscreen"),
        ("arguments", ["so far"], "fullscreen"),
        ("arguments", ["so far"], "regular"),
    ],
)
def test_a_cut_reply_keeps_what_it_wrote(workspace, model, hold, kept, mode):
    workspace.configure(tuiMode=mode)
    model.script(Reply("so far", [Call("bash", command="echo never-run")], hold=hold))
    pi = workspace.start()
    pi.submit("task")
    model.request(1)
    pi.see({"start": "task", "text": "so far", "arguments": "never-run"}[hold])
    pi.press("stop", Keys.ALT_S)
    request = model.request(2)
    assert_handed_off(pi, request, "stop")
    assert request.texts("assistant") == kept
    assert "never-run" not in pi.screen


@pytest.mark.parametrize("tool", ["throws", "returns"])
def test_a_custom_tool_keeps_what_it_had_streamed(workspace, model, tool):
    workspace.load(workspace.javascript("tools", TOOLS))
    model.script(Call(tool))
    pi = workspace.start()
    pi.submit("task")
    pi.see("got this far")
    pi.press("stop", Keys.ALT_S)
    assert_handed_off(pi, model.request(2), "stop")
    assert model.request(2).texts("tool") == [f"{tool} got this far\n\n{CUT}"]


def test_the_unstarted_calls_of_a_batch_are_quiet(workspace, model):
    workspace.load(workspace.javascript("tools", TOOLS))
    model.script(
        Reply(calls=[Call("throws"), Call("write", path="a", content="b"), Call("read", path="a")])
    )
    pi = workspace.start()
    pi.submit("task")
    pi.see("got this far")
    pi.press("stop", Keys.ALT_S)
    assert_handed_off(pi, model.request(2), "stop")
    assert model.request(2).texts("tool")[1:] == [CUT, CUT]
    assert not (workspace.project / "a").exists()


def test_a_cut_before_the_tool_starts_is_quiet(workspace, model):
    wait = """pi.on("tool_call", (_, ctx) => new Promise((resolve) => {
      ctx.ui.notify("checking");
      ctx.signal.addEventListener("abort", () => resolve());
    }));"""
    workspace.load(workspace.javascript("check", wait))
    model.script(Call("bash", command="touch ran"))
    pi = workspace.start()
    pi.submit("task")
    pi.see("checking")
    pi.press("stop", Keys.ALT_S)
    assert_handed_off(pi, model.request(2), "stop")
    assert model.request(2).texts("tool") == [CUT]


def test_a_cut_script_is_quiet(workspace, model):
    workspace.configure(defaultTools=["+codemode"])
    command = 'touch "$HOME/began"; sleep 60'
    model.script(Call("codemode", code=f"await tools.bash({{command: {command!r}}})"))
    pi = workspace.start()
    pi.submit("task")
    pi.until((workspace.agent.parent / "began").exists)
    pi.press("stop", Keys.ALT_S)
    assert model.request(2).texts("tool")[0].endswith(CUT)
    pi.see("reply 2")
    assert not red_ever_shown(pi)


def test_a_real_failure_that_coincides_is_left_as_it_is(workspace, model):
    workspace.load(workspace.javascript("tools", TOOLS))
    model.script(Call("breaks"))
    pi = workspace.start()
    pi.submit("task")
    pi.see("got this far")
    pi.press("stop", Keys.ALT_S)
    assert model.request(2).texts("tool") == ["disk full"]
    pi.see("disk full")
    assert red_ever_shown(pi)


def test_the_interrupted_line_survives_resume_and_reaches_no_model(working, workspace, model):
    pi = working()
    pi.press("stop", Keys.ALT_S)
    pi.see("reply 2")
    pi.see_idle()
    pi.close()
    pi = workspace.start("--continue")
    pi.see("reply 2")
    assert " Interrupted" in pi.lines
    assert not red_ever_shown(pi)
    pi.command("/compact")
    pi.see("ompacted")
    for request in *model.requests, *model.summaries:
        assert request.count("Interrupted") == request.count(CUT)
        assert b"cc-steer" not in request.raw.replace(str(workspace.root).encode(), b"")


def test_send_now_in_a_retry_wait(workspace, model):
    workspace.configure(retry={"baseDelayMs": 60_000, "provider": {"maxRetries": 0}})
    model.script(Reply("overloaded", status=503))
    pi = workspace.start()
    pi.submit("task")
    pi.see("Retrying")
    pi.press("other way\r", Keys.ESCAPE)
    assert model.request(2).texts() == ["task", urgent("other way")]
    pi.see("Retry cancelled")


def test_send_now_in_a_manual_compaction(compacting, model):
    compacting.press("forget that", Keys.CTRL_ENTER)
    assert model.request(3).texts()[-3:] == ["prompt 2", "reply 2", urgent("forget that")]
    compacting.see("Compaction cancelled")


def test_escape_in_a_compaction_pauses_what_is_for_later(compacting, model):
    compacting.press("afterwards", Keys.ALT_ENTER, Keys.ESCAPE)
    compacting.see("↳ (later, paused) afterwards")
    assert len(model.requests) == 2


def test_send_now_keeps_what_other_extensions_had_queued(working, workspace, model):
    queue = """pi.registerCommand("poke", { handler: async () => {
      pi.sendMessage({ customType: "x", content: "their note" }, { deliverAs: "steer" });
      pi.sendUserMessage("their follow-up", { deliverAs: "followUp" });
    } });"""
    workspace.load(workspace.javascript("other", queue))
    pi = working()
    pi.command("/poke")
    pi.see("Follow-up: their follow-up")
    pi.press("now", Keys.ALT_S)
    assert model.request(2).count("their note") == 1
    assert model.request(3).texts()[-3:] == [urgent("now"), "reply 2", "their follow-up"]
    assert pi.draft == ""


def test_the_keys_can_be_changed_and_the_hint_names_them(working, workspace, model):
    workspace.configure({"cc-steer": {"sendNowKeys": ["ctrl+j", "f6"]}})
    (workspace.agent / "keybindings.json").write_text('{"app.interrupt": "f9"}')
    pi = working()
    pi.press("note\r", Keys.ALT_S, Keys.ESCAPE)
    pi.see("f9/ctrl+j/f6 send now")
    pi.sync()
    assert len(model.requests) == 1
    pi.press("\x1b[17~")
    assert model.request(2).texts()[-1] == urgent("note")
