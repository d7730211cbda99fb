"""The extensions in `ports/` do the jobs of pi's own examples, which `does` names."""

import json
import os
import shutil
from pathlib import Path

import pytest

from pi_extkit.testing import Call, Keys, Reply

pytestmark = pytest.mark.slow

PORTS = Path(__file__).with_name("ports")
CTRL_O, CTRL_P, SHIFT_TAB = "\x0f", "\x10", "\x1b[Z"
does = pytest.mark.does


def printed(pi):
    return b"".join(data for _, data in pi.output).decode(errors="replace")


def color(pi, text):
    row = next(row for row, line in enumerate(pi.lines) if text in line)
    return pi.cells[row][pi.lines[row].index(text)].fg


def answer(pi, question, *keys):
    pi.see(question)
    pi.press(*keys)
    pi.see_no(question)


def add_model(workspace, **fields):
    file = workspace.agent / "models.json"
    models = json.loads(file.read_text())
    models["providers"]["scripted"]["models"].append(fields)
    file.write_text(json.dumps(models))


@does("hello", "question", "structured-output", "truncated-tool", "tool-override")
@does("bash-spawn-hook", "reload-runtime", "shutdown-command")
def test_tools(workspace, model):
    port = Path(shutil.copy(PORTS / "tooling.py", workspace.root))
    workspace.load(port)
    (workspace.project / "inner").mkdir()
    (workspace.project / "hay").write_text("needle\n" * 50)
    (workspace.project / "key.pem").write_text("private")
    (workspace.agent.parent / ".profile").write_text("PROFILED=too")
    model.script(
        Call("greet", name="Ada"),
        Call("ask_user", question="Tea or coffee?", options=["tea", "coffee"]),
        Call("ask_user", question="Milk or lemon?", options=["milk", "lemon"]),
        Call("search", pattern="needle"),
        Call("read", path="key.pem"),
        Call("read", path="hay", limit=1),
        Call("bash", command="echo $HOOKED $PROFILED $(basename $PWD)"),
        Call("conclude", headline="All is well", actions=["rest"]),
    )
    pi = workspace.start(rows=60)
    pi.submit("go")
    pi.see("→ tea")
    pi.press(Keys.DOWN, Keys.ENTER)
    pi.see("→ milk")
    pi.press(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    answer(pi, "Your answer", "honey", Keys.ENTER)
    greeting, chosen, typed, found, secret, read, shell = model.request(8).texts("tool")
    assert (greeting, chosen, typed) == ("Good day, Ada.", "coffee", "honey")
    assert found.count("needle") == 3 and "3 of 50 lines" in found
    assert Path(found.split()[-1]).read_text().count("needle") == 50
    assert secret == "That file is secret." and read.startswith("needle")
    assert shell.strip() == "yes too inner"
    pi.see("* rest")
    pi.see_idle()
    pi.command("/reads")
    pi.see("Read: ['key.pem', 'hay']")
    assert len(model.requests) == 8, "the final tool ends the run"

    pi.command("/again")
    pi.see("Reloaded")
    pi.command("/reads")
    pi.see("Read: []")
    port.write_text(port.read_text().replace("Good day", "Welcome back"))
    model.script(Call("reload"), Call("greet", name="Ada"), Call("finish"), "Farewell.")
    pi.submit("reload")
    pi.see_no("Read: []")
    pi.until(lambda: "Reloaded" in pi.screen.partition("Reloading next.")[2], "the reload")
    pi.submit("greet and go")
    assert model.request(12).texts("tool")[-2:] == [
        "Welcome back, Ada.",
        "Exiting after your reply.",
    ]
    assert pi.process.wait(20) == 0
    assert "Farewell." in workspace.sessions()[0].read_text()


@does("with-deps")
def test_own_libraries(workspace, model, environment):
    own = environment("bang")
    (own.site / "only_here.py").write_text("def seconds(text): return int(text[:-1]) * 3600")
    (file := workspace.root / "timing.py").write_text(
        "import only_here\n"
        "def seconds(duration: str) -> int: return only_here.seconds(duration)\n"
        "def setup(api): api.tool(seconds)\n"
    )
    assert "No module named 'only_here'" in workspace.run("pi-extkit", "run", str(file)).stderr
    model.script(Call("seconds", duration="2h"))
    main = "import sys, pi_extkit.cli; sys.exit(pi_extkit.cli.main())"
    done = workspace.run(str(own.python), "-c", main, "run", str(file), "--", "-p", "how long?")
    assert done.returncode == 0, done.stderr
    assert model.request(2).texts("tool") == ["7200"]


@does("custom-header", "widget-placement", "hidden-thinking-label", "working-indicator")
@does("working-message-test", "titlebar-spinner", "mac-system-theme", "status-line")
@does("entry-renderer", "message-renderer")
def test_looks(workspace, model):
    workspace.load(PORTS / "looks.py")
    workspace.configure(hideThinkingBlock=True)
    (dark := workspace.root / "dark").write_text("true")
    (program := workspace.root / "osascript").write_text(f"#!/bin/sh\ncat '{dark}'")
    program.chmod(0o755)
    workspace.env["PATH"] = f"{workspace.root}{os.pathsep}{os.environ['PATH']}"
    pi = workspace.start(rows=50)
    pi.see("my own pi")
    pi.see("under the editor")
    borders = [row for row, line in enumerate(pi.lines) if line.startswith("──")]
    assert pi.lines[borders[-2] - 1] == " over the editor"
    assert pi.lines[borders[-1] + 1] == " under the editor"
    in_the_dark = color(pi, "(o_o)")
    dark.write_text("false")
    pi.until(lambda: color(pi, "(o_o)") != in_the_dark, "the light theme")
    assert workspace.settings["theme"] == "dark"
    pi.command("/plain-header")
    pi.see_no("my own pi")

    pi.command("/card for my eyes")
    pi.command("/report the disk is full")
    pi.see("note for my eyes")
    pi.see("PROBLEM the disk is full")
    assert len({color(pi, text) for text in ("PROBLEM", "the disk", "note for")}) == 3
    assert "small print" not in pi.screen
    pi.press(CTRL_O)
    pi.see("the note's small print")
    pi.see("the report's small print")

    first = Reply(reasoning="hm", calls=[Call("bash", command="true")], hold="start")
    model.script(first, second := Reply("Finished.", hold="start"))
    pi.command("/thought Musing")
    pi.submit("work")
    assert model.request(1).texts() == ["the disk is full", "work"]
    pi.see("● in turn 1")
    pi.see("◆ Toiling")
    pi.until(lambda: all(f"\x1b]0;{frame} project" in printed(pi) for frame in "◐◓"), "titles")
    first.release()
    pi.see("● in turn 2")
    pi.see("Musing")
    pi.see("◆ Toiling")
    pi.command("/spinner <1> <2>")
    pi.see("<1> Working")
    pi.see("<2> Working")
    pi.command("/spinner")
    pi.see("─ Working")
    pi.command("/spinner reset")
    pi.until(lambda: any("⠁" <= cell <= "⣿" for cell in pi.border), "pi's own spinner")
    second.release()
    pi.see("✓ after turn 2")
    pi.until(lambda: "\x1b]0;resting in project" in printed(pi), "the last title")
    pi.command("/reload")
    pi.see("Reloaded")
    pi.see("note for my eyes")


@does("input-transform", "input-transform-streaming", "send-user-message", "file-trigger")
@does("prompt-customizer", "system-prompt-header", "interactive-shell", "dynamic-resources")
def test_prompting(workspace, model, git, examples):
    resources = workspace.root / "resources"
    (resources / "tidy").mkdir(parents=True)
    (resources / "tidy" / "SKILL.md").write_text("---\nname: tidy\ndescription: Tidies\n---\nTidy.")
    (resources / "review.md").write_text("Review $1 closely.")
    theme = json.loads(next(examples.parent.parent.glob("dist/**/theme/light.json")).read_text())
    (resources / "mine.json").write_text(json.dumps(theme | {"name": "mine"}))
    workspace.load(shutil.copy(PORTS / "prompting.py", workspace.root))
    (workspace.project / "file").write_text("changed\n")
    pi = workspace.start()

    pi.submit("marco")
    pi.see("polo")
    request = workspace.ask(pi, "?short why?")
    assert request.texts() == ["In one line: why?"]
    system = [part.text for part in request.parts if part.role == "system"][-1]
    assert "\nQuote paths in bash. Mind skill:tidy.\n" in system
    pi.see(f"{len(system)} characters")
    assert workspace.ask(pi, "/review this").texts()[-1] == "Review this closely."
    pi.command("/wear mine")
    pi.see("Worn.")

    model.script(workspace.gate())
    pi.submit("see the diff")
    assert "file | 2 +-" in model.request(3).texts()[-1]
    pi.see("gate is waiting")
    pi.command("/then afterwards")
    pi.submit("no, the other diff")
    pi.see("Steering: no, the other diff")
    pi.command("/say at once")
    pi.see("Steering: at once")
    workspace.open_gate()
    assert model.request(6).texts("user")[-3:] == ["no, the other diff", "at once", "afterwards"]
    assert model.request(6).texts()[-2] == "reply 5"
    pi.see("reply 6")
    pi.see_idle()
    assert workspace.ask(pi, "/say at rest").texts()[-1] == "at rest"

    (workspace.root / "trigger").write_text("the build broke")
    assert model.request(8).texts()[-1] == "the build broke"
    pi.see("From outside: the build broke")
    pi.see("reply 8")
    pi.see_idle()

    pi.command("!read -p 'Name''? ' name; test -t 0 && echo \"hello, $name\"")
    pi.see("Name?")
    pi.submit("Ada")
    pi.until(lambda: "hello, Ada" in workspace.sessions()[0].read_text(), "the result")


@does("session-name", "bookmark", "commands", "timed-confirm", "event-bus", "model-status")
@does("confirm-destructive")
def test_sessions(workspace, model):
    relay = """pi.events.on("ping", ({ text }) => pi.events.emit("pong", [text, "back"]));
        pi.on("session_start", () => pi.events.emit("pong", "an early one"));"""
    workspace.load(PORTS / "sessions.py", workspace.javascript("relay", relay), "bang")
    (workspace.agent / "prompts").mkdir()
    (workspace.agent / "prompts" / "fix.md").write_text("Fix it")
    add_model(workspace, id="other", reasoning=True)
    pi = workspace.start()
    pi.see("Heard an early one")
    pi.press("!x")
    pi.see_draft("! x")  # That news has not left a later extension unstarted.
    pi.press(Keys.CTRL_U)
    pi.command("/ping there")
    pi.see("Heard ['there', 'back']")

    workspace.ask(pi)
    pi.command("/call-it the plan")
    pi.command("/call-it")
    pi.see("It is called the plan.")
    assert workspace.entries()[-1]["name"] == "the plan"
    pi.command("/mark good")
    pi.see("Marks: ['good']")
    pi.command("/tree")
    answer(pi, "[good] assistant: reply 1", Keys.ESCAPE)
    pi.command("/mark")
    pi.see("Marks: []")

    pi.command("/which")
    answer(pi, "/hurry: Ask, but not for long", Keys.ESCAPE)
    pi.command("/which template")
    answer(pi, "→ /fix: Fix it", Keys.ENTER)
    pi.see("From prompts/fix.md")
    pi.command("/hurry 60")
    answer(pi, "Quick? (", Keys.ENTER)
    pi.see("Agreed: True")
    pi.command("/hurry 1")
    pi.see("Agreed: False")

    pi.press(CTRL_P)
    pi.see("now scripted/other, thinking")
    before = pi.lines[-1]
    pi.press(SHIFT_TAB)
    pi.until(lambda: pi.lines[-1] != before and pi.lines[-1].startswith("now"), "another level")

    pi.command("/new")
    answer(pi, "Really new?", Keys.DOWN, Keys.ENTER)
    pi.command("/clone")
    answer(pi, "Really fork?", Keys.ESCAPE)
    pi.command("/tree")
    answer(pi, "user: prompt", Keys.UP, Keys.ENTER)
    answer(pi, "Summarize branch?", Keys.ENTER)
    answer(pi, "Really tree?", Keys.ESCAPE)
    pi.command("/ping still here")
    pi.see("Heard ['still here'")
    assert "reply 1" in pi.screen and len(workspace.sessions()) == 1
    pi.command("/new")
    answer(pi, "Really new?", Keys.ENTER)
    pi.see_no("reply 1")
    pi.command("/resume")
    pi.see("the plan")
    pi.press(Keys.ENTER)
    answer(pi, "Really resume?", Keys.ENTER)
    pi.see("reply 1")


@does("dirty-repo-guard", "git-merge-and-resolve", "auto-commit-on-exit")
def test_versioning(workspace, model, git):
    workspace.load(PORTS / "versioning.py")
    upstream = workspace.root / "upstream"
    git("clone", ".", str(upstream))
    git("remote", "add", "--fetch", "origin", str(upstream))
    git("branch", "--set-upstream-to=origin/trunk")
    for folder, text in (upstream, "theirs\n"), (workspace.project, "ours\n"):
        (folder / "file").write_text(text)
        git("-C", str(folder), "commit", "--all", "--message", text)
    model.script("Hello.", Call("write", path="file", content="both\n"), "Keep both\nsides.")
    pi = workspace.start()
    pi.submit("hello")
    assert model.request(2).texts()[-1] == "Resolve the conflicts at file:1, file:3, file:5."
    pi.see("sides.")
    pi.see_idle()
    pi.command("/new")
    answer(pi, "Uncommitted files: 1. Go anyway?", Keys.ESCAPE)
    pi.sync()
    assert "Keep both" in pi.screen and git("status", "--porcelain")
    pi.command("/leave")
    assert pi.process.wait(20) == 0
    assert (git("log", "-1", "--format=%s"), git("status", "--porcelain")) == ("Keep both", "")


@does("qna", "custom-compaction", "trigger-compact")
def test_summing_up(workspace, model):
    workspace.load(PORTS / "summing_up.py")
    add_model(workspace, id="cheap")
    pi = workspace.start()
    model.script("Which port? And why?")
    model.summary = Reply("Q: Which port?")
    pi.submit("serve it")
    pi.see("And why?")
    pi.command("/questions")
    pi.see_draft("Q: Which port?")
    assert [part.text for part in model.summaries[0].parts] == [
        "List the questions.",
        "Which port? And why?",
    ]

    model.summary = Reply("They chose a port.")
    model.script(Reply(calls=[Call("bash", command="true")], prompt_tokens=150_000), "Served.")
    pi.submit(" 80")
    pi.see("compaction completed")
    assert len(model.requests) == 3, "the run was not cut short"
    asked = model.summaries[1]
    assert asked.body["model"] == "cheap" and "[User]: serve it" in asked.texts()[0]
    request = workspace.ask(pi)
    assert request.count("They chose a port.") == 1 and request.count("serve it") == 0

    pi.command("/squeeze Keep the port.")
    pi.until(lambda: len(model.summaries) == 3, "another summary")
    assert model.summaries[2].parts[0].text == "Sum it all up. Keep the port."
    assert "They chose a port." in model.summaries[2].texts()[0]
