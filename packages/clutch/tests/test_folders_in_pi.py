"""The model asks for particular folders, and the user opens them for a while."""

import json
import shlex
import sqlite3
import sys
from contextlib import closing

import pytest

from clutch.wording import refusal
from pi_extkit.testing import Call, Keys

DENY, ONCE, SESSION, PROJECT = range(4)


def asking(folders, command):
    return Call("bash", command=f"# needs write to {folders}: to try it\n{command}")


def answer(pi, command, choice):
    """Wait for the question about `command`, answer it, and return what it showed."""
    pi.until(lambda: command in pi.screen.partition("asks to write in:")[2])
    shown = pi.screen.partition("asks to write in:")[2]
    pi.press(Keys.DOWN * choice, Keys.ENTER)
    return shown


def test_a_folder_is_open_once_for_the_session_or_for_the_project_until_it_is_forgotten(
    workspace, model, repository, program
):
    names = {"no": DENY, "once": ONCE, "session": SESSION, "~/my\\ cache/deep": PROJECT}
    probe = Call("bash", command="; ".join(f"touch {name}/later" for name in names))
    model.script(*(asking(name, f"touch {name}/first") for name in names), probe, "all done")
    pi = workspace.start("go", "--disengaged", program=program, columns=80, rows=24)
    for name, choice in names.items():
        answer(pi, f"touch {name}/first", choice)
    denied, *allowed, later = model.request(6).texts("tool")
    assert "the user denied it" in denied and not (repository / "no").exists()
    assert allowed == ["(no output)"] * 3
    assert later.endswith(refusal(["~/my cache/deep", "./session"]))
    assert [path.parent.name for path in sorted(workspace.root.rglob("later"))] == [
        "deep",
        "session",
    ]
    pi.see("all done")
    pi.command("/clutch status")
    pi.see("Open for this project: ~/my cache/deep")
    pi.see("Open for this session: ./session")
    pi.command("/clutch forget session")
    pi.see("Closed again: ./session")
    pi.command("/clutch forget other")
    pi.see("other was not opened here")
    model.script(probe)
    pi.submit("again")
    assert model.request(8).texts("tool")[-1].endswith(refusal(["~/my cache/deep"]))

    # Another pi has it too, with nobody to ask, until the first one forgets it.
    for expected in "(no output)", "nobody is there to allow it":
        model.script(asking('"$HOME/my cache/deep/er"', "touch ~/my\\ cache/deep/third"))
        workspace.run("pi", "-p", "go", "--disengaged")
        assert expected in model.requests[-1].texts("tool")[0]
        pi.command("/clutch forget")
        pi.see("Closed again: ~/my cache/deep")


def test_a_folder_with_tracked_files_is_offered_only_once(workspace, model, repository):
    (repository / "out").symlink_to("sub")
    made = workspace.run("git", "init", "-q", str(workspace.agent.parent / "src" / "other"))
    assert made.returncode == 0
    folders = {"out, empty": "./sub", ".git/hooks": "./.git/hooks", "~/src": "~/src"}
    model.script(*(asking(one, f"echo {n}") for n, one in enumerate(folders)))
    model.script(asking("empty", "touch empty/f"), "all done")
    pi = workspace.start("go", "--disengaged")
    for number, tracked in enumerate(folders.values()):
        shown = answer(pi, f"echo {number}", ONCE)
        assert f"{tracked} (holds tracked files)" in shown and "Allow for" not in shown
    answer(pi, "touch empty/f", PROJECT)
    pi.see("all done")

    # One that was kept closes when it comes to hold tracked files.
    assert workspace.run("git", "add", "empty").returncode == 0
    model.script(Call("bash", command="echo x > empty/f"))
    pi.see_idle()
    pi.submit("again")
    assert model.request(7).texts("tool")[-1].endswith(refusal())


def test_some_folders_are_never_offered_and_a_bad_list_is_explained(results, workspace, repository):
    (repository / "up").symlink_to("..")
    never = dict.fromkeys([".", "~", "/", "up", "build, ..", workspace.agent], "holds the project")
    own = [workspace.agent / "extkit" / "data", ".pi/extensions", f"{sys.prefix}/lib/new"]
    never |= dict.fromkeys(own, "is part of pi's files")
    never |= dict.fromkeys(["a.txt", "a.txt/b"], "is not a folder")
    never |= {"": "from 1 to 5", "a b c d e f": "from 1 to 5"}
    never |= {"'open": "open quote", "$OUT": "not a plain path", "a\x1bb": "cannot be shown"}
    answers = results(*(asking(folders, "touch ~/ran") for folders in never))
    for cause, text in zip(never.values(), answers, strict=True):
        assert "bash did not run" in text and cause in text, text
    assert not (repository / "build").exists()


def test_a_database_in_wal_mode_is_read_after_one_question(workspace, model, repository):
    (file := repository / "data" / "app.db").parent.mkdir()
    with closing(sqlite3.connect(file)) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t AS SELECT 42")
    before = file.read_bytes()
    code = "import sqlite3; print(*sqlite3.connect('data/app.db').execute('SELECT * FROM t'))"
    query = shlex.join([sys.executable, "-c", code])
    model.script(Call("bash", command=query), asking("data and unused", query), "all done")
    pi = workspace.start("go", "--disengaged")
    answer(pi, "./unused", ONCE)
    refused, read = model.request(3).texts("tool")
    assert '"# needs write to FOLDER' in refused
    assert (read, file.read_bytes()) == ("(42,)\n", before)
    pi.until(lambda: not (repository / "unused").exists(), "the empty folder to go")


def test_a_command_can_ask_for_folders_and_the_network_together(workspace, model, server):
    fetch = "curl -so out/page http://{}:{} && cat out/page && touch a".format(*server)
    command = f"# needs network: fetch\n# needs write to `out`: keep\n{fetch}"
    model.script(Call("bash", command=command))
    pi = workspace.start("go", "--disengaged")
    pi.see("asks for the network")
    pi.press(Keys.DOWN, Keys.ENTER)
    answer(pi, "curl", ONCE)
    (text,) = model.request(2).texts("tool")
    assert "served" in text and text.endswith(refusal(["./out"], network=True))


def test_a_request_counts_behind_other_comments_but_not_inside_one_or_behind_code(workspace, model):
    need, write = "# needs write to out: keep", "mkdir -p out && echo made > out/a && cat out/a"
    beginnings = f"# No {need}", f"true\n{need}", f"# Build it first.\n\n{need}"
    model.script(*(Call("bash", command=f"{beginning}\n{write}") for beginning in beginnings))
    pi = workspace.start("go", "--disengaged")
    answer(pi, "Build it first.", ONCE)
    *refused, allowed = model.request(4).texts("tool")
    assert [text.endswith(refusal([])) for text in refused] == [True, True]
    assert allowed == "made\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"version": 2, "folders": []}', "later release"), ('{"version": 1, "fol', "is damaged")],
)
def test_a_stored_list_that_cannot_be_read_opens_nothing_and_is_left(
    workspace, model, content, cause
):
    model.script(asking("a", "echo one"), "all done")
    pi = workspace.start("go", "--disengaged", columns=300)
    answer(pi, "echo one", PROJECT)
    pi.see("all done")
    (file,) = workspace.agent.glob("extkit/data/clutch/folders-*")
    project = str(workspace.project)
    stored = {"version": 1, "project": project, "folders": [f"{project}/a"]}
    assert (json.loads(file.read_text()), file.stat().st_mode & 0o777) == (stored, 0o600)
    file.write_text(content)
    model.script(asking("a", "echo two"), asking("a", "echo three"))
    pi.see_idle()
    pi.submit("again")
    answer(pi, "echo two", PROJECT)
    assert model.request(5).texts("tool")[1:] == ["two\n", "three\n"]
    pi.see("allowed for this session only")
    assert cause in pi.screen and file.read_text() == content
