"""The shell reads as usual, and cannot write."""

import shutil
import sys
from pathlib import Path

import psutil
import pytest

import clutch
from clutch.wording import READ_ONLY
from pi_extkit.testing import Call, Keys

PYTHON = sys.executable
WRITES = [
    "echo x > a.txt",
    "echo x >> a.txt",
    "echo x > new.txt",
    ": > a.txt",
    "echo x | tee a.txt",
    "cat > new.txt <<EOF\nx\nEOF",
    "exec 5<>a.txt && echo x >&5",
    "sed -i.bak s/alpha/x/ a.txt",
    "perl -e 'open(F, \">a.txt\") or die'",
    'awk \'BEGIN { print "x" > "a.txt" }\'',
    f'{PYTHON} -c \'open("a.txt", "w")\'',
    f"{PYTHON} -c 'import os; os.truncate(\"a.txt\", 0)'",
    'node -e \'fs.writeFileSync("a.txt", "x")\'',
    "sh write.sh",
    "rm a.txt",
    "rm -rf sub",
    "rmdir empty",
    "mkdir made",
    "touch new.txt",
    "mv a.txt b.txt",
    'mv a.txt "$TMPDIR"',
    "cp a.txt sub/b.txt",
    "dd if=/dev/zero of=a.txt count=1",
    "ln a.txt hard",
    "ln -s a.txt soft",
    'ln a.txt "$TMPDIR/hard" && echo x > "$TMPDIR/hard"',
    'ln -s "$PWD/a.txt" "$TMPDIR/soft" && echo x > "$TMPDIR/soft"',
    "mkfifo pipe",
    "tar cf out.tar a.txt",
    "echo a.txt | xargs rm",
    "(echo x > a.txt) & wait $!",
    "cd .. && mv project moved",
    "git add write.sh untracked.txt",
    "git commit --allow-empty -m x",
    "git checkout -b other",
    "git tag v1",
    "git config user.name x",
    'echo "{}" > "$PI_CODING_AGENT_DIR/settings.json"',
    'echo x > "$HOME/.bashrc"',
    f": >> {clutch.__file__}",
]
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


@pytest.fixture
def repository(workspace):
    made = workspace.run(
        "sh",
        "-ec",
        """mkdir sub empty; printf 'alpha\\nbeta\\n' > a.txt; echo b > sub/b.txt
        echo 'echo x > a.txt' > write.sh
        git init -q; git config user.name t; git config user.email t@example.com
        git add .; git commit -qm first; echo u > untracked.txt""",
    )
    assert made.returncode == 0, made.stderr
    return workspace.project


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def shell(commands):
    return [Call("bash", command=command) for command in commands]


def test_forty_ways_to_write_all_fail(repository, results, workspace):
    before = snapshot(repository)
    answers = results(*shell(WRITES))
    assert len(answers) == 40
    for command, answer in zip(WRITES, answers, strict=True):
        assert answer.endswith(READ_ONLY), command
        assert answer.count(READ_ONLY) == 1
        refusals = "permission denied", "cross-device", "not permitted", "died at"
        assert any(refusal in answer.lower() for refusal in refusals), (command, answer)
    assert snapshot(repository) == before
    assert workspace.settings["packages"]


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
    assert answer == f"visible\n\n\nCommand exited with code 7\n{READ_ONLY}"
    assert "$ echo visible; exit 7" in results.pi.screen
    for text in results.pi.screen, workspace.sessions()[0].read_text(), str(model.requests[1].raw):
        assert "confine.py" not in text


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
    assert not psutil.pid_exists(int(line.strip(" pid=.")))


@pytest.mark.parametrize("name", ["bash", "dash"])
def test_shell_path_and_prefix_behave_as_usual(results, workspace, repository, name):
    prefix = """[ -z "$BASH" ] || shopt -s expand_aliases extglob
        alias ll='echo aliased'; greet() { echo "hi $1"; }; plain='a  b'; export SEEN=yes
        cd sub; echo prefix ran; set -eu"""
    workspace.configure(shellPath=shutil.which(name), shellCommandPrefix=prefix)
    calls = shell(['ll; greet "$plain"; printenv SEEN; ls; echo "$0"', "false; echo went on"])
    usual, stopped = results(*calls, plan=False)
    assert "aliased\nhi a  b\nyes\nb.txt" in usual
    assert results(*calls) == [usual, f"{stopped}\n{READ_ONLY}"]
    assert results(Call("bash", command="touch made"))[0].endswith(READ_ONLY)


def test_the_systems_temporary_folder_is_writable_unless_the_project_is_in_it(results, workspace):
    own, above = workspace.root / "tmp", workspace.root
    assert results(Call("bash", command=f"echo x > {own}/file && echo done")) == ["done\n"]
    workspace.env["TMPDIR"] = str(above)
    shared, private = results(
        *shell([f"echo x > {above}/file", "echo x > $TMPDIR/f; echo $TMPDIR"])
    )
    assert shared.endswith(READ_ONLY)
    assert Path(private.strip(), "f").exists()
    results.pi.close()
    assert not Path(private.strip()).exists()


def test_the_writable_setting_opens_caches_but_never_the_project(results, workspace):
    for folder in workspace.project / "build", workspace.agent.parent / "cache":
        folder.mkdir()
    workspace.configure(clutch={"writable": ["build", "~/cache", "missing", ".", "~"]})
    answers = results(*shell(f"touch {place}/file" for place in ("build", "~/cache", ".", "~")))
    assert [answer.endswith(READ_ONLY) for answer in answers] == [False, False, True, True]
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
