"""Neither many jobs nor much output makes pi or our processes grow."""

import re

import psutil
import pytest

from pi_extkit.testing import Call, Reply

pytestmark = pytest.mark.slow

WEIGH = """require("node:v8").setFlagsFromString("--expose-gc");
pi.registerCommand("weigh", { handler: async (batch, { ui }) => {
  const collect = require("node:vm").runInNewContext("gc");
  collect(), collect(); // The second waits until the first has freed its buffers.
  const { heapUsed, external } = process.memoryUsage();
  ui.notify(`batch ${batch} holds ${heapUsed + external} bytes`);
} });"""


@pytest.fixture(autouse=True)
def features(workspace):
    workspace.load("cc_steer", "bang", "clutch", workspace.javascript("weigh", WEIGH))


def weigh(pi, batch):
    """Return pi's open files, what it holds once its garbage has gone, and each Python's size."""
    pi.command(f"/weigh {batch}")
    held = pi.until(lambda: re.search(rf"batch {batch} holds (\d+) bytes", pi.screen))
    own = psutil.Process(pi.process.pid)
    pythons = [one.memory_info().rss for one in own.children() if one.name() != "bash"]
    return own.num_fds(), int(held[1]), *pythons


def assert_flat(first, last):
    """The allowance is for the transcript, which does grow."""
    files, node, worker, sweeper = (b - a for a, b in zip(first, last, strict=True))
    assert files < 5 and node < 10e6 and max(worker, sweeper) < 3e6


def test_a_hundred_jobs_leave_twenty_in_the_list(workspace, model, start):
    pi, sizes = start(), []
    for batch in range(4):
        gate = workspace.gate(f"g{batch}").arguments["command"].replace("0.03", "0.2")
        call = Call("bash", command=f"# background\n{gate}; seq 3000", timeout=1.5)
        model.script(Reply(calls=[call] * 25), f"started {batch}")
        pi.submit("task")
        pi.see(f"started {batch}")
        pi.see("25 jobs run")
        workspace.open_gate(f"g{batch}")
        pi.until(lambda batch=batch: model.requests[-1].count("has ended") == 25 * (batch + 1))
        pi.see(f"reply {len(model.requests)}")
        pi.see_idle()
        sizes.append(weigh(pi, batch))
    assert_flat(sizes[0], sizes[-1])
    model.script(Call("jobs", action="list"))
    number = len(model.requests) + 2
    pi.submit("list")
    assert model.request(number).texts("tool")[-1].count("(exit 0") == 20


@pytest.mark.parametrize("by", ["model", "user"])
def test_a_job_prints_200_mb(workspace, model, start, by):
    gates = [workspace.gate(name).arguments["command"] for name in ("g10", "g190", "last")]
    floods = [f"yes {'x' * 999} | head -c {size}000000" for size in (10, 190)]
    command = "; ".join([gates[0], floods[0], gates[1], floods[1], gates[2]])
    model.script(*[Call("bash", command=command)] * (by == "model"))
    pi, sizes = start(), []
    pi.command("task" if by == "model" else f"!{command}")
    pi.see("g10 is waiting")
    pi.press("\x02")
    pi.see("1 job runs")
    (file,) = (workspace.root / "tmp").glob("pi-job-*")
    for name, total in ("g10", 10e6), ("g190", 200e6):
        workspace.open_gate(name)
        pi.until(lambda total=total: file.stat().st_size > total, timeout=60)
        sizes.append(weigh(pi, name))
    assert_flat(*sizes)
