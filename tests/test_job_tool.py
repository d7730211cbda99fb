"""The model starts, watches and stops jobs, with all three features, between two extensions."""

import json
import re
import shlex
import sys

import psutil
import pytest

from pi_extkit.testing import Call, Keys, Reply

ENDED = "background command has ended"
# It hides a secret only in the results of `bash`.
NEIGHBOUR = """pi.on("tool_result", ({ toolName, content }) => toolName !== "bash" ? undefined : {
  content: content.map((one) => ({ ...one, text: one.text.replace("s3cret", "[hidden]") })),
});"""
SERVER = """import http.server, os, pathlib
file = pathlib.Path(os.environ["TMPDIR"], "port")
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200), self.end_headers(), self.wfile.write(b"pid %d" % os.getpid())
port = int(file.read_text()) if file.exists() else 0
server = http.server.HTTPServer(("127.0.0.1", port), Handler)
file.write_text(str(server.server_port))
print("listening, with s3" "cret", flush=True)
server.serve_forever()
"""
CLIENT = """import http.client, os, pathlib
port = int(pathlib.Path(os.environ["TMPDIR"], "port").read_text())
(connection := http.client.HTTPConnection("127.0.0.1", port)).request("GET", "/")
print(connection.getresponse().read().decode())
"""


@pytest.fixture(autouse=True)
def features(workspace):
    before, after = (workspace.javascript(name, NEIGHBOUR) for name in ("before", "after"))
    workspace.load(before, "cc_steer", "bang", "clutch", after)


def jobs(action, id=None, **more):
    return Call("jobs", action=action, **({} if id is None else {"id": id}), **more)


def marked(workspace, name="gate", then="true", **more):
    gate = workspace.gate(name).arguments["command"]
    return Call("bash", command=f"# background\n{gate}; {then}", **more)


def result(model, number):
    return model.request(number).texts("tool")[-1]


def rest(pi, text):
    pi.see(text)
    pi.see_idle()


def choose(pi, option):
    pi.see(option)
    while f"→ {option}" not in pi.screen:
        before = pi.screen
        pi.press(Keys.RIGHT)
        pi.until(lambda before=before: pi.screen != before)
    pi.press(Keys.ENTER)


@pytest.mark.parametrize("planning", [False, True], ids=["as usual", "in plan mode"])
def test_the_model_starts_queries_restarts_and_stops_a_server(workspace, model, start, planning):
    for name, code in ("server.py", SERVER), ("client.py", CLIENT):
        (workspace.project / name).write_text(code)
    python = shlex.quote(sys.executable)
    serve = Call("bash", command=f"# background\n# needs network: a server\n{python} server.py")
    query = Call("bash", command=f"{python} client.py")
    for number in 1, 2:
        model.script(serve, jobs("wait", number, text="listening"), query, jobs("stop", number))
    model.script(query, jobs("list"), "done")
    pi = start(*["--disengaged"] * planning)
    pi.submit("task")
    if planning:
        choose(pi, "Allow the network for this session")
        for number in 1, 2:
            pi.see(f'{{"action": "stop", "id": {number}}}')
            choose(pi, "Allow once")
    rest(pi, "done")
    request = model.request(11)
    *rounds, refused, listing = request.texts("tool")
    for number, (started, waited, answer, stopped) in enumerate([rounds[:4], rounds[4:]], 1):
        assert f"in the background as job {number}." in started
        assert waited.startswith(f"Job {number} is running. It has printed that text.")
        assert not psutil.pid_exists(int(answer.removeprefix("pid ")))
        assert stopped.startswith(f"Job {number} has ended.") and '"GET / HTTP/1.1" 200' in stopped
    assert "ConnectionRefusedError" in refused
    assert re.fullmatch(r"(job \d: \S+ server.py \(stopped, \ds\)\n?){2}", listing)
    assert (request.count("[hidden]"), request.count("s3cret")) == (2, 0)
    assert workspace.ask(pi).count(ENDED) == 0 and len(model.requests) == 12


@pytest.mark.parametrize("planning", [False, True], ids=["as usual", "in plan mode"])
def test_a_wait_ends_with_a_timeout_a_message_a_text_or_the_job(workspace, model, start, planning):
    more = workspace.gate("more").arguments["command"]
    job = marked(
        workspace,
        then=f"echo \"$(echo nee''dle; seq 9000)\"; {more}; echo s3''cret; exit 3",
        timeout=1,
    )
    model.script(job, jobs("wait", 1, timeout=1), jobs("wait", 1), jobs("wait", 1, text="needle"))
    together = Reply(calls=[jobs("wait", 1), jobs("output", 7), jobs("stop")], call_id="")
    model.script(jobs("wait", 1, text="more is waiting"), *[together] * (not planning))
    model.script(*[jobs("wait", 1)] * planning, jobs("output", 1), "done")
    pi = start(*["--disengaged"] * planning, columns=80, rows=24)
    pi.submit("task")
    pi.see("gate is waiting\n\n [In the background as job 1]")
    assert "Do not run it again" not in pi.screen
    assert result(model, 3) == "Job 1 is running. The wait timed out after 1 s. No new output."
    pi.until(lambda: pi.screen.count('action="wait"') == 2)
    pi.submit("a correction")
    waited, message = model.request(4).texts()[-2:]
    assert "the user has a message" in waited and "a correction" in message
    workspace.open_gate()
    assert result(model, 5).startswith("Job 1 is running. It has printed that text.")
    model.request(6)
    workspace.open_gate("more")
    rest(pi, "done")
    *_, last = results = model.request(8).texts("tool")
    assert results[5] == "Job 1 has ended. Its exit code is 3. New output:\n[hidden]"
    assert last == "Job 1 has ended. Its exit code is 3. No new output."
    assert "All of its output is in" in "".join(results[3:5])
    if not planning:
        assert results[6].startswith("There is no job 7.\njob 1: ")
        assert results[7].startswith("stop needs an id.")
    assert workspace.ask(pi).count(ENDED) == 0 and len(model.requests) == 9


def test_a_slow_command_goes_by_itself_unless_it_has_a_timeout(workspace, model, start):
    workspace.configure({"cc-steer": {"backgroundAfterSeconds": 0.2, "jobsTool": False}})
    bars = "echo warn''ing; for n in $(seq 600); do printf '\\r%0100d' $n; done; echo; echo end"
    slow = Call("bash", command=f"{workspace.gate().arguments['command']}; {bars}")
    question = Reply("Shall I go on?", hold="text")
    model.script(Call("bash", command="sleep 600", timeout=0.6), slow, question)
    pi = start()
    pi.submit("task")
    assert result(model, 2) == "Command timed out after 0.6 seconds"
    assert "took long, so it goes on in the background as job 1." in result(model, 3)
    assert '"jobs"' not in json.dumps(model.request(1).body["tools"])
    pi.see("1 job runs")
    workspace.open_gate()
    pi.see_no("1 job runs")
    question.release()
    report = model.request(4).texts()[-1]
    assert report.startswith("This report is automatic, and is not the user's answer")
    assert report.endswith(f"\nwarning\n{600:0100}\nend")


def test_the_model_sees_neither_a_private_job_nor_another_conversations(workspace, model, start):
    pi = start()
    for line, name in ("!!", "secret"), ("!", "public"):
        pi.submit(line + workspace.gate(name).arguments["command"])
        pi.see(f"{name} is waiting")
        pi.press("\x02")
        pi.see("1 job runs" if line == "!!" else "2 jobs run")
    model.script(Reply(calls=[jobs("list"), jobs("output", 1), jobs("output", 0)]), "done")
    pi.submit("task")
    listing, output, _ = model.request(2).texts("tool")
    assert listing.startswith("job 1: !echo public") and output.endswith("\npublic is waiting")
    assert b"secret" not in model.request(2).raw
    (tool,) = [one for one in model.request(1).body["tools"] if one["function"]["name"] == "jobs"]
    assert len(json.dumps(tool["function"])) < 150 * 4
    rest(pi, "done")
    pi.command("/new")
    pi.see("New session")
    model.script(jobs("stop", 1))
    pi.submit("task")
    assert result(model, 4) == "There is no job 1.\nThere are no jobs."


def test_the_model_knows_its_jobs_after_a_compaction_and_after_a_crash(workspace, model, start):
    model.script(marked(workspace), "started")
    pi = start()
    pi.submit("task")
    rest(pi, "started")
    assert workspace.ask(pi).count("still runs") == 0
    pi.command("/compact")
    pi.see("Compacted")
    assert workspace.ask(pi).count("[Your background job 1 still runs: echo gate") == 1
    pi.process.kill()
    workspace.configure({"cc-steer": {"jobsTool": False}})
    pi = start("--continue")
    assert (
        "are gone. None outlasts a quit or a crash of pi.\njob 1: echo gate"
        in (workspace.ask(pi, "back").texts()[-1])
    )
    model.script(marked(workspace, timeout=1))
    pi.submit("again")
    assert "as job 2." in result(model, 7) and model.request(7).count("are gone") == 1
    assert model.request(7).body["tools"] == model.request(1).body["tools"]


def test_in_print_mode_a_job_lasts_as_long_as_the_run(workspace, model):
    call = Call("bash", command="# background\necho $$; sleep 600", timeout=1)
    opener = Call("bash", command="touch ~/gate")
    model.script(call, jobs("wait", 1, timeout=0.1), marked(workspace, timeout=1), opener)
    model.script(jobs("wait", 2), "done")
    done = workspace.run("pi", "-p", "task")
    assert (done.stdout, done.stderr) == (
        "done\n",
        "Quitting ended 1 background job:\n  echo $$; sleep 600\n",
    )
    started, waited, *_, ended = model.request(6).texts("tool")
    assert ended.startswith("Job 2 has ended. Its exit code is 0.") and len(model.requests) == 6
    assert "It is stopped when you finish." in started and waited.startswith("Job 1 is running.")
    assert not psutil.pid_exists(int(started.split()[0]))


def test_the_reader_follows_a_job_and_stops_it(workspace, model, start):
    model.script(marked(workspace, then="seq 100 140; sleep 600", timeout=1), "started")
    pi = start(columns=80, rows=24)
    pi.submit("task")
    rest(pi, "started")
    pi.command("/jobs")
    pi.see("→ job 1: echo gate")
    pi.press(Keys.ENTER)
    pi.see("Stop the job")
    workspace.open_gate()
    pi.see("139\n")
    pi.press("2")
    pi.see("Background job ended")
    assert "The user stopped it." in workspace.ask(pi).texts()[-2]


def test_a_timeout_waits_for_a_slow_decision_about_its_command(workspace, model, start, workers):
    unmarked = Call("bash", command="sleep 600", timeout=0.4)
    pi = start()
    (worker,) = workers(pi)
    pause = f"kill -STOP {worker.pid}; sleep 1; kill -CONT {worker.pid}"
    model.script(Call("bash", command=f"# background\n{pause}; sleep 600", timeout=0.8), unmarked)
    pi.submit("task")
    assert "as job 1." in result(model, 2)
    assert "timed out" in result(model, 3)
    pi.see("1 job runs")
