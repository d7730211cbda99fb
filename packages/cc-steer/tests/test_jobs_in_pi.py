"""Commands that go on in the background."""

import re
from pathlib import Path

import psutil
import pytest

from pi_extkit.testing import Call, Keys, Reply

CTRL_B = "\x02"
ENDED = "background command has ended"
RESTYLER = """import { createBashTool } from "@earendil-works/pi-coding-agent";
const tool = createBashTool(process.cwd());
export default (pi) => pi.registerTool({ ...tool, label: "restyled" });"""


def job(workspace, name="gate", then="echo the e''nd; exit 3"):
    return f"{workspace.gate(name).arguments['command']}; {then}"


def detach(pi, name="gate"):
    pi.see(f"{name} is waiting")
    pi.press(CTRL_B)
    pi.see("in the background · /jobs")


def rest(pi, reply):
    pi.see(reply)
    pi.see_idle()


def choose(pi, title, position):
    pi.see(title)
    pi.press(Keys.DOWN * position, Keys.ENTER)


def shells(pi):
    children = psutil.Process(pi.process.pid).children(recursive=True)
    return [one for one in children if one.name() in ("bash", "sleep")]


@pytest.mark.parametrize("restyled", [False, True], ids=["pi's bash", "restyled"])
def test_the_message_goes_at_once_and_the_end_earns_one_turn(workspace, model, restyled):
    if restyled:
        (restyler := workspace.root / "restyler.ts").write_text(RESTYLER)
        workspace.load(restyler)
    model.script(Call("bash", command=job(workspace)))
    pi = workspace.start()
    pi.submit("task")
    pi.see("gate is waiting")
    pi.submit("a correction")
    pi.press("draft")
    detach(pi)
    result, message = model.request(2).texts()[-2:]
    assert result.startswith("gate is waiting\n\n[The user moved this command to the background")
    assert "a correction" in message
    file = Path(re.search(r"goes to (\S+)]", result)[1])
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("gate is waiting\n", 0o600)
    rest(pi, "reply 2")
    pi.press(CTRL_B, "|")
    pi.see_draft("draf|t")

    workspace.open_gate()
    report = model.request(3).texts()[-1]
    assert "exit code is 3" in report and report.endswith("\nthe end")
    assert file.read_text() == "gate is waiting\nthe end\n"
    rest(pi, "reply 3")
    assert "(exit 3)" in pi.screen and "/jobs" not in pi.screen
    pi.press(Keys.CTRL_U, "\x0b")
    assert workspace.ask(pi) is model.requests[3]
    assert model.requests[3].count(ENDED) == 1


def test_a_job_that_fails_does_not_fail_the_waiting_line_that_runs(workspace, model):
    pi = workspace.start()
    pi.submit(f"!!{job(workspace)}")
    detach(pi)
    model.script(reply := Reply("first", hold="start"))
    pi.submit("task")
    model.request(1)
    for line in f"!{job(workspace, 'line', 'true')}", "last":
        pi.paste(line)
        pi.press(Keys.ALT_ENTER)
    pi.see("(later) last")
    reply.release()
    pi.see("line is waiting")
    workspace.open_gate()
    pi.see("(exit 3)")
    workspace.open_gate("line")
    assert model.request(2).texts()[-1] == "last"


def test_a_working_agent_hears_at_the_boundary_and_no_stop_ends_a_job(workspace, model):
    model.script(Call("bash", command=job(workspace, "job")), workspace.gate("cut"))
    model.script(workspace.gate("escaped"), workspace.gate("last"))
    pi = workspace.start()
    pi.submit("task")
    detach(pi, "job")
    pi.see("cut is waiting")
    pi.press("now", Keys.CTRL_ENTER)
    pi.see("escaped is waiting")
    pi.press(Keys.ESCAPE)
    pi.see_idle()
    pi.submit("go on")
    pi.see("last is waiting")
    workspace.open_gate("job")
    pi.see_no("/jobs")
    pi.submit("steer")
    pi.see("↳ steer")
    workspace.open_gate("last")
    result, report, message = model.request(5).texts()[-3:]
    assert (result, "exit code is 3" in report, "steer" in message) == ("last is waiting\n", 1, 1)
    rest(pi, "reply 5")
    assert workspace.ask(pi).count(ENDED) == 1
    assert len(model.requests) == 6


def test_jobs_that_end_together_share_a_turn_also_after_a_reload(workspace, model):
    calls = [Call("bash", command=job(workspace, then=f"exit {code}")) for code in (4, 5)]
    model.script(Reply(calls=calls))
    pi = workspace.start()
    pi.submit("task")
    pi.until(lambda: pi.screen.count("gate is waiting") == 2)
    pi.command("/background")
    rest(pi, "reply 2")
    pi.submit(f"!{job(workspace, then='echo mine; exit 6')}")
    pi.see("Running...")
    pi.press(CTRL_B)
    pi.see("3 jobs run")
    pi.command("/reload")
    pi.see("Reloaded")
    pi.see("3 jobs run")
    workspace.open_gate()
    request = model.request(3)
    assert [request.count(f"exit code is {code}") for code in (4, 5, 6)] == [1, 1, 1]
    assert "\nmine\n" in request.texts()[-2]
    rest(pi, "reply 3")
    assert workspace.ask(pi) is model.requests[3]


def test_a_private_job_frees_the_editor_is_listed_and_can_be_stopped(workspace, model):
    workspace.configure({"cc-steer": {"backgroundKeys": ["f6"]}})
    pi = workspace.start()
    pi.submit(f"!!{job(workspace, 'secret')}")
    pi.see("f6 run in the background · /background")
    pi.press("\x1b[17~")
    pi.see("1 job runs")
    pi.submit("!!echo ne''xt; sleep 600")
    pi.see("\n next")
    pi.press("\x1b[17~")
    pi.see("2 jobs run")
    pi.command("/jobs")
    pi.until(lambda: re.search(r"private: !!echo secret.* \(running, [3-9]s\)", pi.screen))
    choose(pi, "Background jobs", 1)
    pi.see("Stop the job")
    pi.press("3")
    pi.see("pi-job-")
    pi.command("/jobs")
    choose(pi, "Background jobs", 0)
    pi.see("Stop the job")
    pi.press("2")
    pi.see("The user stopped it.")
    workspace.open_gate("secret")
    pi.see("the end")
    pi.until(lambda: not shells(pi))
    assert workspace.ask(pi).texts() == ["prompt"]
    pi.command("/quit")
    pi.process.wait(20)
    assert not list((workspace.root / "tmp").glob("pi-job-*"))


def test_a_result_waits_for_its_own_session_and_quitting_ends_all_children(workspace, model):
    calls = [Call("bash", command=c) for c in (job(workspace), "sleep 600 & sleep 600")]
    model.script(Reply(calls=calls))
    pi = workspace.start()
    pi.submit("first task")
    detach(pi)
    rest(pi, "reply 2")
    pi.command("/new")
    pi.see("New session")
    pi.see("2 jobs run")
    workspace.open_gate()
    pi.see("1 job runs")
    assert workspace.ask(pi, "second task").texts() == ["second task"]
    pi.command("/resume")
    pi.see("first task")
    pi.submit("first")
    assert (model.request(4).count("first task"), model.request(4).count(ENDED)) == (1, 1)
    rest(pi, "reply 4")
    running = shells(pi)
    assert len(running) >= 2
    pi.command("/quit")
    pi.process.wait(20)
    pi.until(lambda: all(not p.is_running() or p.status() == "zombie" for p in running))


@pytest.mark.parametrize("by", ["model", "user"])
def test_output_is_kept_on_disk_up_to_the_limit(workspace, model, by):
    workspace.configure({"cc-steer": {"jobOutputMegabytes": 3}})
    command = job(workspace, then="yes 0123456789 | head -c 4000000; sleep 600")
    model.script(*[Call("bash", command=command), "detached"] * (by == "model"))
    pi = workspace.start()
    pi.submit("task" if by == "model" else f"!{command}")
    detach(pi)
    pi.see("detached" if by == "model" else "goes on")
    pi.see_idle()
    workspace.open_gate()
    request = model.request(3 if by == "model" else 1)
    assert "more than 3,000,000 bytes" in request.texts()[-1]
    assert len(request.raw) < 100_000
    (file,) = (workspace.root / "tmp").glob("pi-job-*")
    assert file.stat().st_size > 3_000_000
    assert file.read_text().startswith("gate is waiting\n0123456789\n")
