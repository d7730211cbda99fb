"""What is typed ahead of a `# tty` command may be its password."""

import sys

import pytest

from pi_extkit.testing import Keys

CONTROLLED = """import fcntl, os, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY)
os.execv(sys.argv[1], sys.argv[1:])"""
ASK = "read -sp 'Word: ' word; echo got ${#word}"
ROUTER = 'pi.on("user_bash", () => ({ operations: { exec: async () => ({ exitCode: 0 }) } }));'


@pytest.fixture
def start(workspace):
    yield lambda: workspace.start(
        program=[sys.executable, "-IS", "-c", CONTROLLED, workspace.program]
    )
    files = [path for path in workspace.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"hunter2" in path.read_bytes()]
    assert not any(b"hunter2" in request.raw for request in workspace.model.requests)


def test_a_password_in_one_burst_with_the_line_goes_to_the_command(start, workspace, model):
    workspace.load("cc_steer")
    start().press(f"\x1b[200~!{ASK} # tty\x1b[201~", "\rhunter2\r")
    assert model.request(1).count("got 7") == 1


def test_a_password_that_is_typed_before_the_echo_is_off_is_not_recorded(start, workspace, model):
    pi = start()
    pi.command(f"!{workspace.gate().arguments['command']}; {ASK} # tty")
    pi.see("gate is waiting")
    pi.submit("hunter2")
    pi.see("hunter2")
    workspace.open_gate()
    assert model.request(1).count("got 7") == 1


@pytest.mark.parametrize("refused", [False, True], ids=["not read", "not run"])
def test_what_the_command_does_not_take_is_set_aside(start, workspace, model, refused):
    workspace.load(*[workspace.javascript("router", ROUTER)] * refused)
    pi = start()
    pi.press("\x1b[200~!true # quiet tty\x1b[201~", "\rhunter2\r")
    pi.see("Set aside: what you typed ahead")
    workspace.ask(pi)
    pi.press(Keys.UP)
    pi.see_draft("hunter2")
