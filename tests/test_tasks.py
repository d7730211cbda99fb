"""Tools, slow handlers, coroutines and threads of a fourth extension, beside all three."""

import json
from pathlib import Path

import pytest

from pi_extkit.testing import Call, Keys, Reply

FEATURES = ("cc_steer", "bang", "clutch")
PLAN_MODE = "─┤   ├─"
RELEASED = Path(__file__).parent / "released"
PREAMBLE = """
import asyncio, os, threading, time
from pathlib import Path
from pi_extkit import *

HOME = Path.home()

def mark(name):
    with open(HOME / name, "a") as file:
        file.write("x")

def wait(name="go"):
    while not (HOME / name).exists():
        time.sleep(0.01)

def setup(api):
"""
TOOLS = '''
    @api.tool
    def add(a: int, b: int, host: Host) -> str:
        """Add two numbers."""
        return str(a + b)

    @api.tool(read_only=True)
    def slow(host: Host) -> str:
        mark("began")
        host.progress("half way")
        try:
            wait()
        except Cancelled:
            mark("cancelled")
            raise
        return "slow result"

    @api.tool(read_only=True)
    async def slow_async(host: Host) -> None:
        host.progress("half way")
        try:
            await asyncio.sleep(600)
        except asyncio.CancelledError:
            mark("cancelled")
            raise
'''


@pytest.fixture
def home(workspace):
    return workspace.agent.parent


@pytest.fixture
def fourth(workspace):
    def load(body, *, last=False):
        (file := workspace.root / "fourth.py").write_text(PREAMBLE + body)
        workspace.load(*([*FEATURES, file] if last else [file, *FEATURES]))

    return load


def flat(pi):
    return " ".join(pi.screen.split())


def test_a_tool_is_described_and_run_and_plan_mode_respects_read_only(
    workspace, model, fourth, home
):
    fourth(TOOLS)
    (home / "go").touch()
    calls = [Call("add", a=2, b=3), Call("add", a="two", b=3), Call("slow")]
    for flags in [], ["--disengaged"]:
        model.script(Reply(calls=calls), "done")
        assert workspace.run("pi", "-p", "go", *flags).stdout == "done\n"
    (add,) = [
        t["function"] for t in model.request(1).body["tools"] if t["function"]["name"] == "add"
    ]
    assert add["description"] == "Add two numbers."
    assert add["parameters"]["properties"] == {"a": {"type": "integer"}, "b": {"type": "integer"}}
    total, invalid, slow = model.request(2).texts("tool")
    assert (total, slow) == ("5", "slow result")
    assert "integer" in invalid
    blocked, _, slow = model.request(4).texts("tool")
    assert (blocked[:15], slow) == ("Plan mode is on", "slow result")


def test_while_a_slow_tool_runs_keys_typing_and_steering_work(model, start, fourth, home):
    fourth(TOOLS, last=True)
    model.script(Call("slow"))
    pi = start()
    pi.submit("task")
    pi.see("half way")
    pi.press(Keys.ALT_E, "steer\r", "draft")
    pi.see_draft("draft")
    assert "↳ steer" in pi.screen and "──┤⣿├──" in pi.border
    (home / "go").touch()
    assert model.request(2).texts("tool") == ["slow result"]
    assert model.request(2).count("\nsteer\n") == 1
    pi.see("slow result")


def test_escape_and_send_now_cancel_a_tool_and_the_next_call_works(model, start, fourth, home):
    fourth(TOOLS)
    pi = start()
    stops = ("slow", Keys.ESCAPE), ("slow_async", Keys.ESCAPE), ("slow", "now" + Keys.ALT_S)
    for number, (tool, keys) in enumerate(stops, 1):
        model.script(Call(tool))
        pi.submit(f"task {number}")
        pi.until(lambda n=number: "half way" in pi.screen.partition(f"task {n}")[2])
        pi.press(keys)
        pi.until(
            lambda n=number: (
                (home / "cancelled").exists() and (home / "cancelled").stat().st_size == n
            )
        )
        pi.see("Operation aborted" if number < 3 else "reply 4")
        pi.see_idle()
    assert model.request(4).texts("tool")[-1].startswith("half way\n\n[Interrupted")
    assert "restarted" not in flat(pi)


def test_a_task_that_a_crash_cuts_is_reported_and_never_repeated(
    model, start, fourth, home, workers
):
    fourth(TOOLS + '    api.command("die", "")(lambda *_: (mark("died"), os._exit(3)))')
    model.script(Call("slow"))
    pi = start()
    pi.submit("task")
    pi.see("half way")
    workers(pi)[0].kill()
    assert "may have run in part" in model.request(2).texts("tool")[0]
    pi.until(lambda: "Cut short, and not repeated: the tool slow." in flat(pi))
    pi.command("/die now")
    pi.until(lambda: "Cut short, and not repeated: /die now." in flat(pi))
    assert (home / "began").read_text() == (home / "died").read_text() == "x"


def test_a_nine_second_idle_handler_runs_once_while_keys_and_steering_work(
    workspace, model, start, fourth, home, workers
):
    fourth("""
    @api.on.idle.when(lambda: not (HOME / "began").exists())
    def slow(idle, host):
        mark("began")
        host.notify("handler began")
        time.sleep(9)
        host.notify("handler ended")
    """)
    pi = start()
    (worker,) = workers(pi)
    pi.submit("one")
    pi.see("handler began")
    model.script(workspace.gate())
    pi.press(Keys.ALT_E, "two\r")
    pi.see("gate is waiting")
    pi.submit("steer")
    pi.see("↳ steer")
    workspace.open_gate()
    assert model.request(3).count("\nsteer\n") == 1
    assert PLAN_MODE in pi.border
    pi.see("handler ended")
    assert (home / "began").read_text() == "x"
    assert workers(pi) == [worker]


def test_a_guard_behind_its_own_slow_task_fails_closed_with_no_restart(
    workspace, model, start, fourth, home, workers
):
    fourth("""
    api.command("busy", "")(lambda _, host: (host.notify("at work"), wait(), host.notify("free")))
    api.on.tool_call(lambda call, host: mark("checked"))
    """)
    model.script(Call("bash", command="touch made"))
    pi = start()
    (worker,) = workers(pi)
    pi.command("/busy")
    pi.see("at work")
    pi.submit("task")
    assert model.request(2).texts("tool") == ["fourth could not check this call in time."]
    (home / "go").touch()
    pi.see("free")
    assert not (workspace.project / "made").exists() and not (home / "checked").exists()
    assert workers(pi) == [worker]


def test_async_commands_run_side_by_side_and_a_thread_reaches_the_host(model, start, fourth, home):
    fourth("""
    ready, rows = asyncio.Event(), []

    @api.command("await", "")
    async def waits(_, host):
        host.notify("awaiting")
        await ready.wait()
        picked = await asyncio.to_thread(host.select, "Which?", ["left", "right"])
        host.send(f"picked {picked}")

    @api.command("set", "")
    async def sets(_, host):
        ready.set()

    def later(host):
        wait()
        rows.append(Row("row of the thread"))
        host.send(f"busy: {host.busy}")

    api.command("thread", "")(lambda _, host: threading.Thread(target=later, args=(host,)).start())
    api.wrap_editor(type("Rows", (EditorWrapper,), {"rows": lambda self: rows})())
    """)
    pi = start()
    pi.command("/await")
    pi.see("awaiting")
    pi.command("/thread")
    pi.command("/set")
    pi.see("Which?")
    pi.press(Keys.DOWN, Keys.ENTER)
    assert model.request(1).texts() == ["picked 1"]
    pi.see("reply 1")
    pi.see_idle()
    (home / "go").touch()
    assert model.request(2).texts()[-1] == "busy: False"
    pi.see("row of the thread")


def test_a_session_ends_its_tasks_and_their_host(start, fourth, home, workers):
    fourth("""
    @api.command("linger", "")
    async def linger(_, host):
        host.notify("lingering")
        threading.Thread(target=stale, args=(host,)).start()
        try:
            await asyncio.sleep(600)
        finally:
            mark("cancelled")

    def stale(host):
        wait()
        try:
            host.notify("from the old session")
        except RuntimeError:
            mark("refused")

    api.on.session_end(lambda *_: mark("ended"))
    """)
    pi = start()
    (worker,) = workers(pi)
    pi.command("/linger")
    pi.see("lingering")
    pi.command("/new")
    pi.see("New session")
    (home / "go").touch()
    pi.until(lambda: all((home / name).exists() for name in ("cancelled", "ended", "refused")))
    assert workers(pi) == [worker]


@pytest.mark.parametrize(
    "trouble",
    [
        'host.select("Question at start", ["yes"])',
        "1 / 0",
        "time.sleep(600)",
        '(HOME / "once").exists() or (mark("once"), os._exit(1))',
    ],
    ids=["dialog", "exception", "stall", "crash"],
)
def test_trouble_at_anothers_start_never_opens_the_guard(workspace, model, fourth, trouble):
    fourth(f"    api.on.session_start(lambda event, host: ({trouble}) and None)")
    model.script(
        Reply(calls=[Call("write", path="a", content=""), Call("bash", command="touch b")])
    )
    pi = workspace.start("prompt", "--disengaged")
    if "select" in trouble:
        pi.see("Question at start")
    assert model.request(2).texts("tool")[0].startswith("Plan mode is on")
    assert model.request(2).texts("user")[0].endswith("</clutch>")
    assert list(workspace.project.iterdir()) == []


def test_a_guard_that_is_still_asking_at_its_own_start_is_closed(workspace, model, fourth):
    fourth("""
    api.on.session_start(lambda event, host: host.select("Guard this session?", ["yes"]) and None)
    api.on.tool_call.when(lambda: False)(lambda call, host: None)
    """)
    model.script(Call("write", path="made", content=""))
    workspace.start("prompt").see("Guard this session?")
    assert model.request(2).texts("tool") == ["fourth could not check this call in time."]


def test_the_released_tutorial_runs_from_its_released_registration_and_fails_closed(
    workspace, model, workers
):
    (file := workspace.root / "lock.py").write_bytes((RELEASED / "lock.py").read_bytes())
    workspace.load(file)
    declaration = {**json.loads((RELEASED / "lock.json").read_bytes()), "target": str(file)}
    (stored,) = workspace.agent.glob("extkit/packages/lock/spare/declaration.json")
    stored.write_text(json.dumps(declaration))
    write = Call("write", path="a.txt", content="oops")
    model.script(write, "I could not.", write)
    pi = workspace.start()
    pi.command("/lock a.txt")
    pi.submit("change a.txt")
    assert model.request(2).texts("tool") == ["The user has locked a.txt."]
    pi.see("I could not.")
    pi.press("\x1b[17~")
    pi.see_no("┤lock├")
    pi.command("/lock a.txt")
    pi.see("┤lock├")
    file.write_text("1 / 0")
    workers(pi)[0].kill()
    pi.see("lock has stopped; tools are blocked")
    pi.submit("again")
    assert "cannot check this call" in model.request(4).texts("tool")[-1]
