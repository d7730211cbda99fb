"""Each extension in `examples/` does its job in real pi. `does` names pi's own example of it."""

from pathlib import Path

import pytest

from pi_extkit.testing import Call, Keys, Reply

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parent.parent / "examples"
does = pytest.mark.does


@does("todo")
def test_todos_follow_the_branch(workspace, model):
    assert workspace.run("pi-extkit", "install", str(EXAMPLES / "todos.py")).returncode == 0
    pi = workspace.start()
    model.script(Call("todo", add=["wash", "dry"]), "Planned.")
    pi.submit("plan")
    pi.see("Planned.")
    pi.see_idle()
    model.script(Call("todo", done=[1]), Call("todo", done=[7]), "Washed.")
    pi.submit("work")
    assert model.request(5).texts("tool")[1:] == [
        "1. [x] wash\n2. [ ] dry",
        "ValueError: there is no item 7",
    ]
    pi.see("Washed.")
    pi.see("☐ dry")
    pi.see_no("☐ wash")
    pi.see_idle()
    pi.command("/fork")
    pi.see("Fork from")
    pi.press(Keys.ENTER)
    pi.see("☐ wash")
    pi.see_no("[x] wash")
    pi.press(Keys.CTRL_U)
    pi.command("/todos")
    pi.until(lambda: pi.screen.count("1. [ ] wash") == 2, "the list, beside the tool's card")


@does("permission-gate", "protected-paths")
def test_risky_calls_ask_and_secrets_stay_in(workspace, model):
    workspace.load(EXAMPLES / "ask_first.py", EXAMPLES / "redact.py")
    workspace.env["DEPLOY_TOKEN"] = "made-up-for-this-test"
    for name in "kept", "gone":
        (workspace.project / name).mkdir()
    model.script(
        Call("bash", command="rm -rf kept"),
        Call("bash", command="rm -rf gone"),
        Call("write", path="sub/../.env", content="x"),
        Call("write", path="notes", content="x"),
        Call("bash", command="echo token=$DEPLOY_TOKEN; exit 3"),
    )
    pi = workspace.start()
    pi.submit("tidy up")
    for name, keys in ("kept", [Keys.DOWN, Keys.ENTER]), ("gone", [Keys.ENTER]):
        pi.until(lambda name=name: "Run this command?" in pi.screen and f"rf {name}" in pi.screen)
        pi.press(*keys)
    refused, _, protected, _, printed = model.request(6).texts("tool")
    assert refused == "The user has not allowed this command."
    assert protected.startswith("sub/../.env is protected.")
    assert sorted(path.name for path in workspace.project.iterdir()) == ["kept", "notes"]
    assert printed.startswith("token=[the value of DEPLOY_TOKEN]\n") and "code 3" in printed
    pi.see("reply 6")
    assert "made-up" not in workspace.sessions()[0].read_text()


@does("git-checkpoint")
def test_a_fork_offers_the_old_files(workspace, model, git):
    workspace.load(EXAMPLES / "checkpoints.py")
    pi = workspace.start()
    for text in "second", "third":
        model.script(Call("write", path="file", content=text), f"Wrote the {text}.")
        pi.submit(f"write the {text}")
        pi.see(f"Wrote the {text}.")
        pi.see_idle()
    pi.command("/fork")
    pi.see("Fork from")
    pi.press(Keys.ENTER)
    pi.see("Put the tracked files back")
    pi.press(Keys.ENTER)
    pi.see_draft("write the third")
    assert (workspace.project / "file").read_text() == "second"
    assert git("show", "stash@{0}:file") == "third"


@does("inline-bash")
def test_prompts_get_output_and_keep_their_order(workspace, model):
    workspace.load(EXAMPLES / "inline_shell.py")
    pi = workspace.start()
    pi.submit("is !{echo no >&2; false} here")
    pi.see("Not sent, because `echo no >&2; false` failed: no")
    pi.see_draft("is !{echo no >&2; false} here")
    pi.press(Keys.CTRL_U)
    pi.submit("first !{touch began; until [ -e go ]; do sleep 0.02; done; basename $PWD}")
    pi.until((workspace.project / "began").exists)
    pi.submit("second")
    pi.sync()
    (workspace.project / "go").touch()
    pi.until(lambda: model.requests and model.requests[-1].count("second"), "both prompts")
    assert model.requests[-1].texts("user") == ["first project", "second"]


@does("handoff", "notify", "custom-footer")
def test_footer_alert_and_handoff(workspace, model, git):
    workspace.load(
        *(EXAMPLES / f"{one}.py" for one in ("handoff", "desktop_alert", "usage_footer"))
    )
    prices = {"input": 10, "output": 0, "cacheRead": 0, "cacheWrite": 0}
    workspace.set_model(contextWindow=200_000, cost=prices)
    pi = workspace.start()
    model.script(Reply("We chose SQLite.\nIt is small.", prompt_tokens=50_000))
    pi.submit("which database?")
    pi.see("$0.50 · 25% full")
    assert pi.lines[-1].startswith("50,000 in") and len(pi.lines[-1]) == 100
    assert pi.lines[-1].endswith("  trunk scripted/model")
    alert = b"\x1b]777;notify;pi: project;We chose SQLite.\x07"
    pi.until(lambda: alert in b"".join(data for _, data in pi.output), "the notification")
    pi.command("/footer")
    pi.see_no("% full")
    pi.see("(trunk)")

    model.summary = Reply("Use SQLite.")
    pi.command("/handoff add an index")
    pi.see("The new session begins with this")
    (asked,) = model.summaries[0].texts("user")
    assert "[Assistant]: We chose SQLite." in asked and asked.endswith("The goal: add an index")
    pi.submit(" Be quick.")
    assert model.request(2).texts() == ["Use SQLite. Be quick."]


@does("claude-rules")
def test_rules_stay_as_the_session_began(workspace, model):
    workspace.load(EXAMPLES / "project_rules.py")
    rules = workspace.project / ".claude" / "rules"
    (rules / "web").mkdir(parents=True)
    (rules / "web" / "css.md").touch()

    def system(request):
        return [part.text for part in request.parts if part.role == "system"]

    pi = workspace.start()
    first = system(workspace.ask(pi))
    assert "follow it:\n- .claude/rules/web/css.md\n" in first[-1]
    (rules / "later.md").touch()
    pi.command("/reload")
    pi.see("Reloaded")
    assert system(workspace.ask(pi)) == first
    pi.close()
    pi = workspace.start("--continue")
    assert system(workspace.ask(pi)) == first
    pi.command("/new")
    pi.see_no("reply 3")
    assert "- .claude/rules/later.md" in system(workspace.ask(pi))[-1]


@pytest.mark.parametrize(
    "call",
    [
        Call("bash", command="seq 3000; echo $DEPLOY_TOKEN"),
        Call("bash", command="seq 3000; echo $DEPLOY_TOKEN; exit 1"),
        Call("read", path="long"),
    ],
    ids=["bash", "failed bash", "read"],
)
def test_a_redacted_secret_is_not_stored_in_the_details(workspace, model, call):
    workspace.load(EXAMPLES / "redact.py")
    workspace.env["DEPLOY_TOKEN"] = "made-up-for-this-test"
    (workspace.project / "long").write_text("made-up-for-this-test\n" + "line\n" * 3000)
    model.script(call)
    workspace.start("look").see("reply 2")
    assert model.request(2).count("[the value of DEPLOY_TOKEN]") == 1
    assert "made-up" not in workspace.sessions()[0].read_text()
