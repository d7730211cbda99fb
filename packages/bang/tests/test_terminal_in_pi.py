"""`# tty`, with pi on a controlling terminal."""

import sys

import pytest

from bang.terminal import HINT
from pi_extkit.testing import Keys

CONTROLLED = """import fcntl, os, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY)
os.execv(sys.argv[1], sys.argv[1:])"""
ASK = r"""read -sp 'Pass''word: ' word < /dev/tty; read -p 'Na''me: ' name
printf '\e[31m%s\e[0m has %s\n10%%\r100%%\n' $name ${#word}; exit 3"""
ROUTER = """pi.on("user_bash", () => ({ operations: { exec: async (command, cwd, { onData }) => {
  onData(Buffer.from("ran remotely"));
  return { exitCode: 0 };
} } }));"""


def start(workspace):
    return workspace.start(program=[sys.executable, "-IS", "-c", CONTROLLED, workspace.program])


@pytest.mark.parametrize("mode", ["fullscreen", "regular"])
def test_the_model_gets_plain_text_and_no_hidden_input(workspace, model, mode):
    workspace.configure(tuiMode=mode)
    pi = start(workspace)
    workspace.ask(pi, "hello")
    pi.command(f"!{ASK} # tty")
    pi.see("Password:")
    pi.submit("hunter2")
    pi.see("Name:")
    pi.submit(f"Adx{Keys.BACKSPACE}a")
    output, nudge = model.request(2).texts()[-2:]
    assert output.endswith(
        "```\nPassword: Name: Ada\nAda has 7\n100%\n\n```\n\nCommand exited with code 3"
    )
    assert "code 3" in nudge
    pi.see("reply 2")
    pi.sync()
    assert [pi.screen.count(text) for text in ("hello", "reply 1", "Ada has 7")] == [1, 1, 1]
    files = [path for path in workspace.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"hunter2" in path.read_bytes()]


def test_resizing_and_ctrl_c_go_to_the_command_while_the_agent_works(workspace, model):
    shell = workspace.root / "shell"
    shell.write_text('#!/bin/sh\nWHICH=mine exec bash "$@"\n')
    shell.chmod(0o755)
    workspace.configure(shellPath=str(shell), shellCommandPrefix="PREFIX=applied")
    model.script(workspace.gate(), workspace.gate("next"))
    pi = start(workspace)
    pi.submit("task")
    pi.see("gate is waiting")
    loop = "trap 'stty size' WINCH; echo $WHICH $PREFIX; while sleep 0.03; do :; done"
    pi.command(f"!{loop} #Quiet TTY")
    pi.see("mine applied")
    pi.resize(90, 45)
    pi.see("45 90")
    workspace.open_gate()
    model.request(2)
    pi.press("\x03")
    pi.see("(exit 130)")
    pi.until(lambda: len(pi.border) == 90 and "next is waiting" in pi.screen)
    workspace.open_gate("next")
    assert "mine applied\n45 90\n" in model.request(3).texts()[-1]


def test_a_command_that_wants_a_terminal_is_told_how_to_get_one(workspace, model):
    pi = start(workspace)
    pi.command("!!exit 1")
    pi.see("(exit 1)")
    pi.sync()
    assert "# tty" not in pi.screen
    pi.command("!!read word < /dev/tty")
    pi.see("end it with `# tty`")
    pi.command("!!exec &> /dev/null < /dev/null; printf Wo''rd: > /dev/tty; read < /dev/tty # tty")
    pi.see("Word")
    pi.submit("mine")
    pi.see("\n Word:mine")
    assert workspace.ask(pi).texts() == ["prompt"]


@pytest.mark.parametrize("order", [1, -1], ids=["router first", "router last"])
def test_a_command_that_would_run_elsewhere_is_refused(workspace, order):
    workspace.configure(packages=[])
    workspace.load(*[workspace.javascript("router", ROUTER), "bang"][::order])
    pi = workspace.start()
    pi.command("!touch here # tty")
    pi.see("not run. `# tty` needs a terminal on this machine")
    assert workspace.ask(pi).texts() == ["prompt"]
    assert not (workspace.project / "here").exists() and "ran remotely" not in pi.screen


def test_a_command_that_hangs_in_its_editor_names_the_mark_while_it_runs(company, model):
    # Like vim, this editor waits without a terminal, and does its job on one.
    editor = """sh -c '[ -t 0 ] || sleep 600; echo Ed""it:; read text; echo $text > $0'"""
    company.env["GIT_EDITOR"] = editor
    setup = "git init -q; git config user.name a; git config user.email a@example.com"
    assert not company.run("sh", "-ec", f"{setup}; touch a; git add a").returncode
    program = [sys.executable, "-IS", "-c", CONTROLLED, company.program]
    pi = company.start(*company.flags, program=program, columns=80, rows=24)
    pi.submit("!git commit")
    pi.see(HINT)
    assert "Running..." in pi.screen
    pi.press(Keys.ESCAPE)
    pi.see_no(HINT)
    pi.submit("!git commit # tty")
    pi.see("Edit:")
    pi.submit("my words")
    assert model.request(1).count("] my words") == 1
    assert not model.request(1).count("waiting for keys")


def test_the_hint_goes_when_the_command_moves_to_the_background(workspace):
    workspace.load("cc_steer")
    pi = workspace.start()
    pi.submit("!sleep 600")
    pi.see(HINT)
    pi.press("\x02")
    pi.see("1 job runs")
    pi.see_no(HINT)
