"""All three at once, and beside other people's extensions."""

import json
import sys
from itertools import permutations

import pytest

from clutch.wording import DEFINITION, REMINDER
from pi_extkit.testing import Call, Keys, Reply

FEATURES = ("cc_steer", "bang", "clutch")
PLAN_MODE = "─┤   ├─"


@pytest.mark.parametrize(
    ("order", "separate"),
    [(order, index % 2) for index, order in enumerate(permutations(FEATURES))],
    ids=lambda value: "-".join(value) if isinstance(value, tuple) else ["one", "three"][value],
)
def test_a_message_a_nudge_and_a_toggle_that_fall_due_together_make_one_request(
    workspace, model, environment, start, workers, order, separate
):
    for feature in order:
        if separate:
            environment(feature, name=feature)
        else:
            workspace.load(feature)
    model.script(reply := Reply("working", hold="text"))
    pi = start()
    pi.submit("task")
    pi.see("working")
    pi.submit("!echo out''put-1")
    pi.see("output-1")
    pi.see_no("Running...")
    pi.press("message\r", Keys.ALT_E)
    pi.see("──┤⣿├──")
    assert len(workers(pi)) == (3 if separate else 1)
    reply.release()
    output, *rest = model.request(2).texts()[2:]
    assert "output-1" in output
    assert rest == [f"message\n\n{DEFINITION}\n\n{REMINDER}"]
    pi.see("reply 2")
    pi.see_idle()
    pi.submit("next")
    assert model.request(3).texts()[-2:] == ["reply 2", f"next\n\n{REMINDER}"]


@pytest.mark.parametrize("how", [Keys.ENTER, Keys.ALT_S], ids=["boundary", "send-now"])
def test_a_steering_message_arrives_under_the_pending_state(workspace, model, start, how):
    workspace.load(*FEATURES)
    model.script(workspace.gate(), Call("write", path="made", content=""))
    pi = start()
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press(Keys.ALT_E, "only plan", how)
    pi.see("only plan")
    workspace.open_gate()
    message = model.request(2).texts()[-1]
    assert message.endswith(f"</user-message>\n\n{DEFINITION}\n\n{REMINDER}")
    assert "\nonly plan\n" in message
    assert model.request(3).texts("tool")[-1].startswith("Plan mode is on")


def test_a_nudge_goes_out_under_the_pending_state(workspace, model, start):
    workspace.load("bang", "clutch")
    model.script(reply := Reply("working", hold="text"))
    pi = start()
    pi.submit("task")
    pi.see("working")
    pi.press(Keys.ALT_E, "!echo out''put-1\r")
    pi.see("output-1")
    pi.see_no("Running...")
    reply.release()
    nudge = model.request(2).texts()[-1]
    assert nudge.startswith("The user ran") and nudge.endswith(REMINDER)


def use_every_key(pi, workspace, model):
    pi.press("!x")
    pi.see("! x")
    pi.press(Keys.CTRL_U, Keys.ALT_E)
    pi.see(PLAN_MODE)
    model.script(workspace.gate())
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press("one\r", "two", Keys.ALT_ENTER)
    pi.see("↳ (later) two")
    pi.press(Keys.UP, " more\r")
    pi.see("↳ one more")
    pi.press(Keys.ALT_UP, " again\r")
    pi.see("↳ one more again")


@pytest.mark.parametrize("order", ["before", "after", "late"])
@pytest.mark.parametrize("editor", ["modal-editor.ts", "border-status-editor.ts"])
def test_every_key_works_in_another_extensions_editor(
    workspace, model, start, examples, editor, order
):
    other = examples / editor
    if order == "late":
        other = workspace.root / "late.ts"
        other.write_text(
            f"""import install from {json.dumps(str(examples / editor))};
            export default (pi) => pi.registerCommand("late", {{ handler: async (_, ctx) => {{
              const on = (name, f) => name === "session_start" ? f({{}}, ctx) : pi.on(name, f);
              install({{ ...pi, on }});
            }} }});"""
        )
    workspace.load(*([*FEATURES, other] if order == "after" else [other, *FEATURES]))
    pi = start()
    if order == "late":
        pi.command("/late")
    pi.see("INSERT" if editor.startswith("modal") else "ctx ")
    use_every_key(pi, workspace, model)
    if editor.startswith("modal"):
        pi.press(Keys.ESCAPE, "!")
        pi.see("NORMAL")
        assert len(model.requests) == 1
        assert pi.draft == ""
    pi.press(Keys.ESCAPE)
    assert model.request(2).count("\none more again\n") == 1
    pi.see("Interrupted")
    assert PLAN_MODE in pi.border


def test_our_keys_do_not_fire_in_a_dialog_in_autocomplete_or_on_release(workspace, model, start):
    workspace.load(*FEATURES)
    model.script(workspace.gate())
    pi = start()
    pi.submit("task")
    pi.see("gate is waiting")
    pi.submit("held")
    pi.command("/settings")
    pi.see("Auto-compact")
    pi.press(Keys.ALT_E, Keys.ALT_S, Keys.UP, Keys.ESCAPE)
    pi.see_no("Auto-compact")
    pi.press("/mod")
    pi.see("→ model")
    pi.press(Keys.UP, Keys.CTRL_ENTER, Keys.ESCAPE)
    pi.see_no("→ ")
    pi.press(Keys.CTRL_U, "\x1b[101;3:3u", "\x1b[115;3:3u", "\x1b[27;1:3u")
    pi.sync()
    assert "↳ held" in pi.screen
    assert "┤" not in pi.border
    assert len(model.requests) == 1


def test_our_actions_follow_the_users_key_bindings(workspace, model, start):
    workspace.load(*FEATURES)
    bindings = {"app.message.followUp": "f2", "app.message.dequeue": "f3", "app.interrupt": "f4"}
    (workspace.agent / "keybindings.json").write_text(json.dumps(bindings))
    model.script(workspace.gate())
    pi = start()
    pi.submit("task")
    pi.see("gate is waiting")
    pi.press("note\x1bOQ")
    pi.see("↳ (later) note")
    pi.press("\x1bOR")
    pi.see_draft("note")
    pi.press(Keys.CTRL_U, "note\r\x1bOS")
    assert model.request(2).count("\nnote\n") == 1


def test_history_and_the_spinner_are_as_in_plain_pi(workspace, model):
    def observe():
        pi = workspace.start()
        model.script(reply := Reply("answer", hold="text"))
        pi.submit("first")
        pi.see("answer")
        seen = [pi.border[:3] + pi.border[4:]]  # All but the spinner's frame.
        reply.release()
        for command, done in ("/reload", "Reloaded"), ("/new", "New session"), (None, "answer"):
            pi.see_idle()
            if command:
                pi.command(command)
            else:
                pi.close()
                pi = workspace.start("--continue")
            pi.see(done)
            pi.sync()
            pi.press(Keys.UP)
            pi.sync()
            seen.append((pi.draft, pi.lines.index(pi.border)))
            pi.press("\x05", Keys.CTRL_U)
        pi.close()
        return seen

    plain = observe()
    workspace.load(*FEATURES)
    assert observe() == plain
    assert "Working" in plain[0]
    assert [draft for draft, _ in plain[1:]] == ["first"] * 3


def test_a_collapsed_paste_stays_collapsed_across_our_keys(workspace, model, start):
    workspace.load(*FEATURES)
    pi = start()
    pi.paste("line\n" * 2000)
    pi.press(Keys.ALT_E)
    pi.see(PLAN_MODE)
    assert pi.draft.startswith("[paste #1")
    pi.press(Keys.ENTER)
    assert model.request(1).count("line\n" * 2000) == 1


@pytest.mark.parametrize("flags", [[], ["--disengaged"]], ids=["engaged", "disengaged"])
def test_print_and_json_output_stay_clean(workspace, model, flags):
    def kinds():
        model.script("answer", "answer")
        assert workspace.run("pi", "-p", "hi", *given).stdout == "answer\n"
        done = workspace.run("pi", "--mode", "json", "hi", *given)
        assert done.stderr == ""
        return [json.loads(line)["type"] for line in done.stdout.splitlines()]

    given = []
    plain = kinds()
    workspace.load(*FEATURES)
    given = flags
    assert [kind for kind in kinds() if kind != "entry_appended"] == plain


def test_two_pi_processes_on_one_session_keep_their_own_lists(workspace, model, start):
    workspace.load(*FEATURES)
    terminals = []
    for name, arguments in ("one", []), ("two", ["--continue"]):
        model.script(workspace.gate(name))
        terminals.append(pi := start(*arguments))
        assert "↳" not in pi.screen
        pi.submit("task")
        pi.see(f"{name} is waiting")
        pi.submit(f"from {name}")
        pi.see(f"↳ from {name}")
    for pi in terminals:
        pi.close()
    pi = start("--continue")
    pi.see("↳ (paused) from one")
    pi.see("↳ (paused) from two")
    assert len(list(workspace.agent.glob("extkit/state/*/*"))) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists a process's libraries")
def test_a_start_does_without_openssl(workspace, start, workers):
    workspace.load(*FEATURES)
    (worker,) = workers(start())
    libraries = " ".join(mapped.path for mapped in worker.memory_maps())
    assert "pydantic_core" in libraries and "libcrypto" not in libraries
