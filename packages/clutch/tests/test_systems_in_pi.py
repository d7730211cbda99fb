"""What differs between Linux systems, and between root and other users."""

import subprocess
import sys

import pytest

from clutch.wording import refusal
from pi_extkit.testing import Call, Keys

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these layers are Linux's")


@pytest.fixture
def agent(workspace):
    path = workspace.root / "ssh-agent"
    workspace.env["SSH_AUTH_SOCK"] = str(path)
    with subprocess.Popen(["ssh-agent", "-D", "-a", path], stdout=subprocess.PIPE) as started:
        started.stdout.readline()
        yield
        started.terminate()


@pytest.mark.parametrize("landlock", [99, 5], ids=["as it is", "with a supervisor"])
def test_ssh_accepts_the_systems_config_and_reaches_the_agent_with_the_network(
    workspace, model, agent, hold_landlock_to, landlock
):
    hold_landlock_to(landlock)
    config, shared = "ssh -GT localhost", "ssh -GT -o ControlPath=~/master localhost"
    commands = [config, "ssh-add -l", f"# needs network: git\n{shared}", "ssh-add -l"]
    model.script(*(Call("bash", command=command) for command in commands))
    pi = workspace.start("go", "--disengaged")
    pi.see("asks for the network")
    pi.press(Keys.DOWN * 2, Keys.ENTER)
    read, closed, unshared, opened = model.request(5).texts("tool")
    assert read == workspace.run(*config.split()).stdout
    assert "hostname localhost" in unshared and "controlpath" not in unshared
    assert closed.endswith(refusal())
    assert opened.startswith("The agent has no identities.")


def test_on_the_first_landlock_a_command_that_may_write_can_move_a_file(
    workspace, model, repository, hold_landlock_to, program, server
):
    hold_landlock_to(1)
    move = "git mv sub/b.txt empty/b.txt; curl -s http://{}:{}".format(*server)
    model.script(Call("bash", command=move), Call("bash", command=f"# needs write: move\n{move}"))
    pi = workspace.start("go", "--disengaged", program=program)
    pi.see("asks to write any file")
    assert (repository / "sub" / "b.txt").exists()
    pi.press(Keys.DOWN, Keys.ENTER)
    assert model.request(3).texts("tool")[1].endswith(refusal(write=True))
    assert (repository / "empty" / "b.txt").exists()
    pi.command("/clutch status")
    pi.see("Landlock 1 and seccomp")


def test_without_namespaces_an_empty_temporary_folder_is_open(results, workspace, without):
    (empty := workspace.root / "empty").mkdir()
    # Otherwise pi fills the folder by itself.
    workspace.env |= {"TMPDIR": str(empty), "JITI_FS_CACHE": "false"}
    workspace.env.setdefault("NODE_COMPILE_CACHE", str(workspace.root / "compiled"))
    write = Call("bash", command=f"echo x > {empty}/file && mkdir {empty}/jiti && echo done")
    assert results(write, program=without("namespaces")) == ["done\n"]
    results.pi.until(lambda: not (empty / "jiti").exists(), "code that pi would load to go")
    results.pi.close()
    # To a new session that file is the user's, which only closing the folder can protect.
    assert results(write, program=without("namespaces"))[0].endswith(refusal())
