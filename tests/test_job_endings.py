"""However a job or pi ends, no process and no private file stays."""

import os
import re
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from pi_extkit.pi.sweeper import family
from pi_extkit.testing import Call, Keys, Reply

CTRL_B = "\x02"
# Its children are in another process group, in another session, and without a parent.
SCATTERED = "timeout 600 sleep 601 & setsid sleep 602 & (sleep 603 &)"


@pytest.fixture(autouse=True)
def features(workspace):
    workspace.load("cc_steer", "bang", "clutch")


def living(workspace):
    """Return the command lines of the processes that have this workspace's home."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("HOME") == workspace.env["HOME"]:
                found.append(" ".join(process.cmdline()))
    return found


def sleepers(workspace):
    return sorted(line for line in living(workspace) if line.startswith("sleep 60"))


def locking(name):
    """A command that holds a lock file, and removes it when it is told to stop."""
    lock = f'"$TMPDIR/{name}.lock"'
    return f"touch {lock}; trap 'rm {lock}; echo unlocked; exit' TERM; {SCATTERED}; wait"


def detach(pi, workspace, count, jobs):
    pi.until(lambda: len(sleepers(workspace)) == count, "the children")
    pi.press(CTRL_B)
    pi.see(f"{jobs} job")


def test_stop_the_limit_and_quit_are_gentle_first_and_reach_all_children(workspace, model, start):
    workspace.configure({"cc-steer": {"jobOutputMegabytes": 1}})
    gate = workspace.gate().arguments["command"]
    loud = f"{gate}; timeout 600 sh -c 'yes | head -c 2000000; sleep 604'; true"
    commands = locking("stopped"), "trap '' TERM; sleep 605", loud
    model.script(Reply(calls=[Call("bash", command=command) for command in commands]))
    model.script(Reply(calls=[Call("jobs", action="stop", id=id) for id in (1, 2)]))
    model.script(Call("jobs", action="wait", id=3), Call("bash", command=locking("quit")))
    pi = start()
    pi.submit("task")
    detach(pi, workspace, 4, 3)
    gentle, stubborn = model.request(3).texts("tool")[-2:]
    assert gentle.endswith("unlocked") and "Job 2 has ended" in stubborn
    assert sleepers(workspace) == []
    workspace.open_gate()
    assert "more than 1,000,000 bytes" in model.request(4).texts("tool")[-1]
    assert "sleep 604" not in sleepers(workspace)
    detach(pi, workspace, 3, 1)
    pi.see("reply 5")
    pi.command("/quit")
    pi.process.wait(20)
    assert sleepers(workspace) == [] and not list(workspace.root.glob("tmp/*.lock"))
    pi.see("Quitting ended 1 background job:\n  touch")
    pi.until(lambda: not living(workspace), "the sweeper to end")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGHUP], ids=["kill -9", "hang-up"])
def test_nothing_stays_after_pi_is_killed(workspace, model, start, how):
    temporary = workspace.root / "tmp"
    for name in "pi-bash-old.log", "pi-job-new.log", "other.log":
        (temporary / name).touch()
        os.utime(temporary / name, None if "new" in name else (0, 0))
    (temporary / "pi-job-old.log").symlink_to(temporary / "pi-bash-old.log")
    model.script(Call("bash", command=locking("confined")))
    pi = start("--disengaged")
    pi.submit("task")
    detach(pi, workspace, 3, 1)
    pi.see("reply 2")
    (lock,) = temporary.glob("clutch-*/tmp/confined.lock")
    pi.command("/reload")
    pi.see("Reloaded")
    assert lock.exists()

    pi.submit(f"!!{locking('private')}")
    detach(pi, workspace, 6, 2)
    pi.submit(f"!!(timeout 600 sleep 606 &); {workspace.gate().arguments['command']}")
    detach(pi, workspace, 7, 3)
    workspace.open_gate()
    pi.see("2 jobs")
    pi.submit("!trap '' HUP; timeout 600 sleep 607; true # tty")
    pi.until(lambda: len(sleepers(workspace)) == 8, "the command on the terminal")
    assert len(list(temporary.glob("pi-job-*"))) == 4
    pi.process.send_signal(how)
    pi.until(lambda: not living(workspace), "every process to end")
    left = [path.name for path in temporary.iterdir() if re.match("pi-|clutch|other", path.name)]
    (output,) = set(left) - {"pi-job-new.log", "other.log"}
    assert len(left) == 3 and output.startswith("pi-job-")
    assert not (temporary / "private.lock").exists()


@pytest.mark.parametrize("by", ["model", "user"])
def test_output_that_the_disk_refuses_is_not_called_complete(workspace, model, start, by):
    gate = workspace.gate().arguments["command"]
    command = f"{gate}; yes {'x' * 99} | head -c 900000; echo la''st"
    model.script(*[Call("bash", command=command), "detached"] * (by == "model"))
    # Past the limit a write fails, as on a full disk, if the signal that comes with it is caught.
    workspace.load(workspace.javascript("catcher", 'process.on("SIGXFSZ", () => {});'))
    pi = start()
    psutil.Process(pi.process.pid).rlimit(psutil.RLIMIT_FSIZE, (500_000, 500_000))
    pi.command("task" if by == "model" else f"!{command}")
    pi.see("gate is waiting")
    pi.press(CTRL_B)
    pi.see("detached" if by == "model" else "goes on")
    workspace.open_gate()
    report = "\n".join(model.request(3 if by == "model" else 1).texts()[-2:])
    assert "\nlast" in report and "pi-job-" not in report
    assert ("could not be saved whole" if by == "model" else "EFBIG") in report


def test_a_family_holds_no_stranger_on_either_kind_of_system():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as child:
        for table in dict(family.from_proc()), dict(family.from_ps()):
            ours, one = family.Family(child.pid, table), table[child.pid]
            assert ours.members(table) == [child.pid]
            reused = {child.pid: one._replace(started="later"), -1: one}
            assert ours.members(reused) == []
            assert ours.members({-1: one}) == [-1]
            ours.leader_ended({})
            assert ours.members({-1: one}) == []
            foreign = {-2: one._replace(parent=1)}
            assert family.Family(-2, foreign).members(foreign) == []
        family.end([family.Family(child.pid, family.processes())])
    assert child.returncode == -signal.SIGTERM


def test_a_folder_that_was_made_for_a_job_stays_until_the_job_ends(workspace, model, start):
    gate = workspace.gate().arguments["command"]
    asks = "# needs write to build, unused: for the build"
    model.script(Call("bash", command=f"{asks}\n{gate}; touch build/late"))
    pi = start("--disengaged")
    pi.submit("task")
    pi.see("asks to write in:")
    pi.press(Keys.DOWN, Keys.ENTER)
    pi.until(lambda: re.search(r"^ gate is waiting", pi.screen, re.M), "its output")
    pi.press(CTRL_B)
    pi.see("reply 2")
    pi.see_idle()
    pi.sync()
    workspace.open_gate()
    assert "Its exit code is 0" in "".join(model.request(3).texts())
    pi.until(lambda: not (workspace.project / "unused").exists(), "the empty folder to go")
    assert (workspace.project / "build" / "late").exists()
