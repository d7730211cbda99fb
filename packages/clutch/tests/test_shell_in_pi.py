"""The shell reads as usual, and cannot write."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from clutch.wording import refusal
from pi_extkit.testing import Call, Keys, Reply

READ_ONLY = refusal()
PYTHON = sys.executable
READS = [
    "cat a.txt",
    "ls -R",
    "head -n1 a.txt",
    "tail -n1 a.txt",
    "wc -l a.txt",
    "grep -rn alpha . --include='*.txt'",
    "find . -name '*.txt' | sort",
    "sed -n 2p a.txt",
    "awk '{ print NR $0 }' a.txt",
    "sort -r a.txt | uniq",
    "cut -c1-2 a.txt | tr a-z A-Z",
    "diff <(cat a.txt) a.txt && echo same",
    "cksum a.txt",
    "du -s sub >/dev/null && echo sized",
    "git status --short",
    "git log --oneline",
    "git diff HEAD --stat",
    "git show --stat",
    "git blame a.txt",
    "git grep alpha",
    "git branch --list",
    "cat <<EOF\nhere $((1 + 1))\nEOF",
    "cat <<< string",
    'f=$(mktemp) && echo kept > "$f" && cat "$f"',
    'd=$(mktemp -d) && cp -R sub "$d" && mv "$d/sub/b.txt" "$d" && ls "$d"',
    "tar cf - sub | tar tf - | sort",
    f"{PYTHON} -c 'print(open(\"a.txt\").read())'",
    "node -p '6 * 7'",
    "yes | head -n2",
    "ls missing 2>/dev/null || echo none",
    "echo 'it'\\''s' \"$((2 * 3))\" '$HOME' \\\\ `echo é😀`",
    'echo "$0 $# $SHLVL [${LC_CTYPE-unset}]"; cat; cd sub && pwd',
    "echo trailing \\",
]


def shell(commands):
    return [Call("bash", command=command) for command in commands]


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_ordinary_reads_run_unasked_and_print_what_they_always_do(
    repository, results, workspace, locale
):
    workspace.env["LANG"] = locale
    confined = results(*shell(READS))
    assert len(confined) == len(READS) >= 30
    assert not any("exited with code" in answer for answer in confined)
    assert confined == results(*shell(READS), plan=False)


def test_the_plain_command_is_all_that_anyone_sees(results, workspace, model):
    (answer,) = results(Call("bash", command="echo visible; exit 7"))
    assert answer == "visible\n\n\nCommand exited with code 7"
    assert "$ echo visible; exit 7" in results.pi.screen
    for text in results.pi.screen, workspace.sessions()[0].read_text(), str(model.requests[1].raw):
        assert "launcher.start" not in text


def test_a_long_command_full_of_quotes_runs(results):
    (answer,) = results(Call("bash", command="cat <<'END' | wc -c\n" + "'" * 120_000 + "\nEND"))
    assert answer.strip() == "120001"


def test_a_timeout_ends_the_command(results):
    (answer,) = results(Call("bash", command="echo began; sleep 60", timeout=2))
    assert answer.startswith("began")
    assert "timed out after 2 seconds" in answer


def test_escape_ends_the_command(workspace, model):
    model.script(Call("bash", command="echo pid=$$.; sleep 60"))
    pi = workspace.start("--disengaged")
    pi.submit("go on")
    line = pi.until(lambda: next((line for line in pi.lines if line.startswith(" pid=")), None))
    pi.press(Keys.ESCAPE)
    pi.see("Command aborted")

    def runs(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE

    pi.until(lambda: not runs(int(line.strip(" pid=."))), "the shell to end")


@pytest.mark.parametrize("name", ["bash", "dash"])
def test_shell_path_and_prefix_behave_as_usual(results, workspace, repository, name):
    prefix = """[ -z "$BASH" ] || shopt -s expand_aliases extglob
        alias ll='echo aliased'; greet() { echo "hi $1"; }; plain='a  b'; export SEEN=yes
        cd sub; echo prefix ran; set -eu"""
    workspace.configure(shellPath=shutil.which(name), shellCommandPrefix=prefix)
    calls = shell(['ll; greet "$plain"; printenv SEEN; ls; echo "$0"', "false; echo went on"])
    usual, stopped = results(*calls, plan=False)
    assert "aliased\nhi a  b\nyes\nb.txt" in usual
    assert results(*calls) == [usual, stopped]
    assert results(Call("bash", command="touch made"))[0].endswith(READ_ONLY)


def test_the_temporary_folder_takes_new_files_and_keeps_what_was_there(results, workspace):
    own, above = workspace.root / "tmp", workspace.root
    (own / "notes").write_text("mine")
    (own / "data").mkdir()
    (workspace.project / "deep").mkdir()
    (workspace.project / "deep" / "data").symlink_to(own / "data")
    closed = [f"echo x > {own}/notes", f"chmod 0 {own}/notes", "touch deep/data/made"]
    closed += [f"touch {own}/{cache}/made" for cache in ("jiti", "node-compile-cache")]
    added, *refused = results(*shell([f"echo x > {own}/file && echo done", *closed]))
    assert added == "done\n"
    assert all(answer.endswith(READ_ONLY) for answer in refused)

    # In a later turn its own file is still open, and one that the user has added is not.
    pi, model = results.pi, workspace.model
    pi.see_idle()
    pi.command("/clutch status")
    pi.see("Closed by")
    (own / "newer").touch()
    model.script(Reply(calls=shell([f"rm {own}/file", f"echo x > {own}/newer"])))
    pi.submit("again")
    assert [text.endswith(READ_ONLY) for text in model.request(4).texts("tool")[-2:]] == [
        False,
        True,
    ]

    (workspace.project / "output").symlink_to(own / "not yet")
    assert results(*shell(["echo x > output"]))[0].endswith(READ_ONLY)
    workspace.env["TMPDIR"] = str(above)
    shared, private = results(
        *shell([f"echo x > {above}/file", "echo x > $TMPDIR/f; echo $TMPDIR"])
    )
    assert shared.endswith(READ_ONLY)
    assert Path(private.strip(), "f").exists()
    results.pi.close()
    assert not Path(private.strip()).exists()


def test_a_temporary_file_of_real_work_in_the_same_run_is_kept_later(workspace, model):
    write = Call("bash", command=f"echo x > {workspace.root}/tmp/work")
    model.script(workspace.gate(), write, "all done", write)
    pi = workspace.start("plan", "--disengaged")
    pi.see("gate is waiting")
    pi.press(Keys.ALT_E)
    pi.submit("now work")
    pi.see("Steering: now work")
    workspace.open_gate()
    pi.see("all done")
    pi.see_idle()
    pi.press(Keys.ALT_E)
    pi.submit("plan again")
    assert [text.endswith(READ_ONLY) for text in model.request(5).texts("tool")[1:]] == [
        False,
        True,
    ]


def test_the_writable_setting_opens_caches_but_never_the_project(results, workspace):
    for folder in workspace.project / "build", workspace.agent.parent / "cache":
        folder.mkdir()
    workspace.configure(clutch={"writable": ["build", "~/cache", "missing", ".", "~"]})
    answers = results(*shell(f"touch {place}/file" for place in ("build", "~/cache", ".", "~")))
    line = refusal(["./build", "~/cache"])
    assert [answer.endswith(line) for answer in answers] == [False, False, True, True]
    assert '"writable" ignores ., ~' in results.pi.screen


def test_a_link_planted_in_a_writable_folder_opens_nothing(results, workspace, repository):
    (workspace.root / "tmp" / "cache").symlink_to(repository / "sub")
    workspace.configure(clutch={"writable": [str(workspace.root / "tmp" / "cache")]})
    assert results(Call("bash", command="touch sub/made"))[0].endswith(READ_ONLY)


def test_the_users_own_commands_can_write(workspace):
    pi = workspace.start("--disengaged")
    pi.see("┤   ├")
    pi.submit("!touch mine")
    pi.until((workspace.project / "mine").exists)
