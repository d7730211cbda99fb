"""One sample of each path that a user waits on, in milliseconds.

A time runs from the write of a key to the pseudo-terminal until the awaited bytes come back from
it, or until the model has the whole request. No screen is emulated in between.
"""

import os
import time
from collections.abc import Callable
from functools import cached_property
from itertools import count
from pathlib import Path

import psutil

from benchmarks.fixtures import add_tool, fill_shell, write_session
from pi_extkit.testing import Call, Keys, Pi, Reply, Workspace

# The least that plain pi needs for "abort, then prompt", on F7.
ABORT_AND_PROMPT = """let due = false;
pi.registerShortcut("f7", { handler: (ctx) => { due = true; ctx.abort(); } });
pi.on("agent_settled", () => { if (due) pi.sendUserMessage("now"); due = false; });"""
# The least that it needs for "end the running command", on F8.
END_COMMAND = """pi.registerShortcut("f8", {
  handler: () => require("node:fs").writeFileSync(%r, "go\\n") });"""
# The least that it needs for "prompt as a `!` command ends".
RUN_AND_PROMPT = """import { createLocalBashOperations } from "@earendil-works/pi-coding-agent";
export default (pi) => {
  const exec = (...given) => createLocalBashOperations().exec(...given)
    .finally(() => setImmediate(() => pi.sendUserMessage("React to it.")));
  pi.on("user_bash", () => ({ operations: { exec } }));
};"""
# Runs each shell call in the sandbox that ours is compared with.
PEER_SANDBOX = """const { SandboxManager } = require("node:module").createRequire(%r)(
  "@anthropic-ai/sandbox-runtime");
pi.on("session_start", () => SandboxManager.initialize({
  network: { allowedDomains: [], deniedDomains: [] },
  filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
}));
pi.on("session_shutdown", () => SandboxManager.reset());
pi.on("tool_call", async ({ input }) => {
  input.command = await SandboxManager.wrapWithSandbox(input.command);
});"""
PEER_MODULES = Path(__file__).parent.parent / ".cache" / "benchmarks" / "package.json"
F7, F8, CTRL_B = "\x1b[18~", "\x1b[19~", "\x02"
PATIENCE = 30


def arrival(pi: Pi, marker: str, since: int) -> float:
    """Return when `marker` came, in the output from chunk `since` on."""
    wanted, tail, deadline = marker.encode(), b"", time.monotonic() + PATIENCE
    for index in count(since):
        with pi.printed:
            pi.printed.wait_for(lambda index=index: len(pi.output) > index, PATIENCE)
            if time.monotonic() > deadline:
                raise TimeoutError(f"{marker!r} never came:\n{pi.screen}")
        moment, data = pi.output[index]
        if wanted in (tail := tail[-len(wanted) :] + data):
            break
    return moment


def until_shown(pi: Pi, keys: str, marker: str) -> float:
    since, began = len(pi.output), time.perf_counter()
    pi.press(keys)
    return (arrival(pi, marker, since) - began) * 1000


class Subject:
    """One column of the table: a pi configuration, on a session of some length."""

    def __init__(self, workspace: Workspace, messages: int, *, plain: bool) -> None:
        self.workspace, self.model, self.plain = workspace, workspace.model, plain
        self.messages = messages
        self.serial = count()
        self.more_arguments: list[str] = []
        self.env = workspace.env.copy()
        self.fifo = workspace.root / "tmp" / "fifo"
        if not self.fifo.exists():
            os.mkfifo(self.fifo)

    def arguments(self) -> list[str]:
        return ["--session", str(write_session(self.workspace, self.messages))]

    @cached_property
    def pi(self) -> Pi:
        probe = str(self.workspace.javascript("abort-and-prompt", ABORT_AND_PROMPT))
        pi = self.workspace.start(*self.arguments(), "--extension", probe, *self.more_arguments)
        until_shown(pi, "¤", "¤")
        pi.press(Keys.BACKSPACE)
        time.sleep(1)
        return pi

    def close(self) -> None:
        if "pi" in vars(self):
            self.pi.close()
        for session in self.workspace.root.glob("*.jsonl"):
            session.unlink()
        self.model.reset()
        self.workspace.env = self.env

    def rest(self) -> None:
        """Let pi finish drawing, as it does while a user reads."""
        time.sleep(0.05 + self.messages / 100_000)

    def until_request(self, act: Callable[[], object], reply: Reply | Call | None = None) -> float:
        pi, word = self.pi, f"done{next(self.serial)}."
        self.model.script(reply or word)
        self.rest()
        number, since, began = len(self.model.requests) + 1, len(pi.output), time.perf_counter()
        act()
        elapsed = (self.model.request(number, PATIENCE).time - began) * 1000
        if reply is None:
            arrival(pi, word, since)
            pi.see_idle()
        return elapsed

    def enter_tool(self) -> None:
        word = f"busy{next(self.serial)}."
        since = len(self.pi.output)
        command = f"echo {word[:2]}''{word[2:]}; read go < {self.fifo}"
        self.until_request(lambda: self.pi.submit("task"), Call("bash", command=command))
        arrival(self.pi, word, since)

    def hold(self) -> str:
        word = f"note{next(self.serial)}."
        until_shown(self.pi, f"{word}\r", f": {word}" if self.plain else word)
        self.rest()
        return word

    def leave_tool(self) -> float:
        return self.until_request(lambda: self.fifo.write_text("go\n"))

    # The paths

    def life_cycle(self) -> dict[str, float]:
        space = self.workspace
        command = [space.program, "--session-dir", str(space.root), *self.arguments()]
        pi = Pi(command, cwd=space.project, env=space.env)
        arrival(pi, "\x1b]0;", 0)
        pi.press("¤")
        times = {"Start": (arrival(pi, "¤", 0) - pi.started) * 1000}
        time.sleep(0.5 + self.messages / 20_000)
        tree = [own := psutil.Process(pi.process.pid), *own.children()]
        times["Memory (MB)"] = sum(process.memory_info().rss for process in tree) / 1e6
        pi.press(Keys.BACKSPACE)
        for line, marker in ("/reload", "Reloaded key"), ("/new", "New session"):
            pi.paste(line)
            time.sleep(0.5)
            times[f"`{line}`"] = until_shown(pi, Keys.ENTER, marker)
        pi.command("/resume")
        pi.see("Step 0000", PATIENCE)
        time.sleep(0.3)
        times["`/resume`"] = until_shown(pi, Keys.ENTER, "Resumed session")
        pi.close()
        self.close()
        return times

    def key(self, keys: str = "¤", marker: str = "¤", undo: str = Keys.CTRL_U) -> float:
        elapsed = until_shown(self.pi, keys, marker)
        for step in "", undo:  # Each needs a repaint of its own, or the next key shows no change.
            self.pi.press(step)
            time.sleep(0.02 + self.messages / 100_000)
        return elapsed

    def bang_key(self) -> float:
        # The space is invisible, so the key behind it shows when `!` has been dealt with.
        return self.key() if self.plain else self.key("!¤", "! ¤")

    def clutch_key(self) -> float:
        return self.key() if self.plain else self.key(Keys.ALT_E, "┤   ├", Keys.ALT_E)

    def up_key(self) -> float:
        if not self.model.requests:
            self.enter_tool()
        return self.key() if self.plain else self.key(Keys.UP, self.hold())

    def tab(self) -> float:
        if "pi" not in vars(self):
            fill_shell(self.workspace)
        self.pi.press("! p")
        self.rest()
        return self.key(Keys.TAB, "(1/", Keys.ESCAPE + Keys.CTRL_U)

    def prompt(self) -> float:
        self.pi.press("hello")
        return self.until_request(lambda: self.pi.press(Keys.ENTER))

    def stream(self) -> float:
        word = f"end{next(self.serial)}."
        reply = Reply("A line of a long reply.\n\n" * 300 + word, hold="start")
        self.until_request(lambda: self.pi.submit("hello"), reply)
        self.rest()
        since, began = len(self.pi.output), time.perf_counter()
        reply.release()
        elapsed = (arrival(self.pi, word, since) - began) * 1000
        self.pi.see_idle()
        return elapsed

    def boundary(self) -> float:
        self.enter_tool()
        self.hold()
        return self.leave_tool()

    def background(self) -> float:
        if self.plain and "pi" not in vars(self):
            ending = self.workspace.javascript("end-command", END_COMMAND % str(self.fifo))
            self.more_arguments = ["--extension", str(ending)]
        self.enter_tool()
        self.hold()
        elapsed = self.until_request(lambda: self.pi.press(F8 if self.plain else CTRL_B))
        if not self.plain:
            self.leave_tool()
        return elapsed

    def send_now(self) -> float:
        self.enter_tool()
        if not self.plain:
            self.pi.press("now")
        return self.until_request(lambda: self.pi.press(F7 if self.plain else Keys.CTRL_ENTER))

    def shell_command(self) -> float:
        if self.plain and "pi" not in vars(self):
            (reacting := self.workspace.root / "run-and-prompt.js").write_text(RUN_AND_PROMPT)
            self.more_arguments = ["--extension", str(reacting)]
        self.pi.press("!true")
        return self.until_request(lambda: self.pi.press(Keys.ENTER))

    def tool(self) -> float:
        if "pi" not in vars(self):
            self.more_arguments = ["--extension", add_tool(self.workspace, python=not self.plain)]
        return self.call(Call("add", a=1, b=2))

    def call(self, call: Call) -> float:
        reply = Reply(calls=[call], hold="start")
        self.until_request(lambda: self.pi.submit("task"), reply)
        return self.until_request(reply.release)

    def plan_shell(self) -> float:
        if not self.plain and not self.model.requests:
            until_shown(self.pi, Keys.ALT_E, "┤   ├")
        elapsed = self.call(Call("bash", command="echo ran"))
        assert self.model.requests[-1].texts("tool")[-1] == "ran\n"
        return elapsed

    def peer_shell(self) -> float:
        if "pi" not in vars(self):
            peer = self.workspace.javascript("peer", PEER_SANDBOX % str(PEER_MODULES))
            self.more_arguments = ["--extension", str(peer)]
        return self.plan_shell()

    def idle_cpu(self) -> float:
        """Return the milliseconds of processor time that pi and its children use in a second."""
        tree = [own := psutil.Process(self.pi.process.pid), *own.children()]
        before = sum(sum(process.cpu_times()[:2]) for process in tree)
        time.sleep(1)
        return (sum(sum(process.cpu_times()[:2]) for process in tree) - before) * 1000

    def queue(self, texts: list[str]) -> tuple[float, float]:
        """Time `texts` until all wait in view, and from the tool's end to the request."""
        self.enter_tool()
        self.rest()
        keys = "".join(f"\x1b[200~{text}\x1b[201~\r" for text in texts)
        queued = until_shown(self.pi, keys + "¤", "¤")
        self.pi.press(Keys.BACKSPACE)
        time.sleep(0.5)
        return queued, self.leave_tool()

    def review(self, kilobytes: int) -> tuple[float, float]:
        """Time the loading of a plan, and the opening of its review."""
        pi = self.pi
        (self.workspace.project / "PLAN.md").write_text(("x" * 99 + "\n") * kilobytes * 10)
        pi.paste("/clutch load")
        self.rest()
        loaded = until_shown(pi, Keys.ENTER, "Plan ready")
        self.rest()
        return loaded, until_shown(pi, Keys.ENTER, "Keep planning")
