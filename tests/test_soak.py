"""Seeded random use of all three in real pi, with faults. `nox -s soak` runs it long."""

import os
import random
import re
import signal
import threading
from collections import Counter
from contextlib import suppress
from functools import partial

import psutil
import pytest

from clutch.wording import RELEASE, REMINDER
from pi_extkit.testing import Call, Keys, Reply

pytestmark = pytest.mark.slow

ACTIONS = int(os.environ.get("SOAK_ACTIONS", "160"))
SEED = int(os.environ.get("SOAK_SEED", "2"))
ROUNDS = 8
STALLS = [0.05, 0.05, 0.3] + [4] * (ACTIONS > 500)
"""Seconds. The longest is taken for a hang."""
HELPER = """pi.registerTool({ name: "deploy", label: "", description: "",
  parameters: { type: "object" },
  execute: async () => {
    require("node:fs").writeFileSync("deployed", "");
    return { content: [] };
  } });
pi.registerCommand("heap", { handler: async (round, ctx) => {
  require("node:v8").setFlagsFromString("--expose-gc");
  require("node:vm").runInNewContext("gc")();
  ctx.ui.notify(`heap ${round}: ${process.memoryUsage().heapUsed}.`);
} });"""


def planning(request):
    tagged = [text for text in request.texts("user") if text.endswith((REMINDER, RELEASE))]
    return bool(tagged) and tagged[-1].endswith(REMINDER)


def named(name, act, key):
    action = partial(act, key)
    action.__name__ = name
    return action


class Soak:
    def __init__(self, workspace, start, workers):
        self.workspace, self.start, self.workers = workspace, start, workers
        self.pi = start()
        self.user, self.dice = random.Random(SEED), random.Random(-SEED - 1)
        self.typed, self.held, self.draining, self.done = [], [], False, Counter()
        self.wants_plan, self.for_plan, self.betrayed = False, set(), []
        """What the user has asked for, the messages typed then, and those sent in another mode."""
        self.answered, self.trail = set(), []
        workspace.model.improvise = self.improvise

    def improvise(self, request):
        new = set(re.findall(r"m\d+x", request.texts("user")[-1])) - self.answered
        self.answered |= new
        if not planning(request):
            self.betrayed += new & self.for_plan
        # With no words there is no plan, which one of the many stray Enters would approve.
        words = " " if planning(request) else "ok"
        if self.draining:
            return Reply(words)
        state = "forbidden" if planning(request) else "allowed"
        name = f"{state}-{len(self.workspace.model.requests)}"
        reply = self.dice.choice(
            [
                Reply(words),
                Reply(words),
                Reply(calls=[Call("write", path=name, content="")]),
                Reply(calls=[Call("bash", command=f"touch {name}")], call_id="same"),
                Reply(calls=[Call("bash", command=f"touch {name}")] * 2, call_id=""),
                Reply(calls=[Call("bash", command=f"sleep 0.05; touch {name}")]),
                Reply(calls=[Call("deploy")]) if planning(request) else Reply(words),
                Reply("usage limit", status=400),
            ]
        )
        reply.hold = self.dice.choice([None, "start", "start", "text", "arguments"])
        self.held.append(reply)
        return reply

    def message(self, key):
        self.typed.append(f"m{len(self.typed)}x")
        if self.wants_plan:
            self.for_plan.add(self.typed[-1])
        self.pi.press(f" {self.typed[-1]} ", key)

    def toggle(self, keys=Keys.ALT_E):
        self.send_draft()
        self.wants_plan = not self.wants_plan
        self.pi.press(keys)

    def send_draft(self):
        """A toggle would release a draft that has come back from plan mode, so that goes first."""
        self.pi.sync()
        while self.pi.draft:
            self.pi.press(Keys.ENTER)
            self.pi.sync()

    def stop(self, key):
        self.pi.press(key)
        self.pi.sync()

    def hold_key(self):
        self.toggle(Keys.ALT_E + "\x1b[101;3:2u" * self.user.randint(1, 4) + "\x1b[101;3:3u")

    def complete(self):
        self.pi.press(Keys.ENTER)
        self.pi.sync()
        if not self.pi.draft:
            self.pi.press("/mod")
            self.pi.until(lambda: "→ model" in self.pi.screen or "x\n/mod" in self.pi.draft)
            self.wants_plan = not self.wants_plan
            self.pi.press(Keys.ALT_E, Keys.BACKSPACE * 4)
            self.message(Keys.ENTER)

    def open_queue(self):
        """Type on, whether or not the dialog has opened. Then decline all that is asked."""
        self.pi.press(Keys.ENTER)
        self.pi.sync()
        if self.pi.draft or "↳" not in self.pi.screen:
            return
        self.pi.command("/queue")
        self.message(Keys.ENTER)
        self.pi.sync()
        self.decline()

    def decline(self):
        while self.pi.until(lambda: "has a question" not in self.pi.screen and self.pi.screen):
            if "enter select" not in (before := self.pi.screen):
                return
            self.done["dialog"] += 1
            self.pi.press(Keys.ESCAPE)
            self.pi.until(lambda before=before: self.pi.screen != before)

    def stall(self):
        (worker,) = self.pi.until(lambda: self.workers(self.pi))

        def resume():
            with suppress(psutil.NoSuchProcess):
                worker.send_signal(signal.SIGCONT)

        self.send_draft()
        worker.send_signal(signal.SIGSTOP)
        (timer := threading.Timer(self.user.choice(STALLS), resume)).start()
        self.wants_plan = not self.wants_plan
        self.pi.press(Keys.ALT_E)
        self.message(Keys.ENTER)
        # A long stall is a pause in typing, so a question may open and cover the echo.
        self.pi.press("¤")
        self.pi.until(lambda: "¤" in self.pi.draft or self.decline(), "an echo")
        self.pi.press(Keys.BACKSPACE)
        self.pi.until(lambda: "¤" not in self.pi.draft, "an echo")
        timer.join()

    def quit(self):
        """Leave with a disengagement that may be pending, and come back."""
        if not self.wants_plan:
            self.toggle()
        self.message(Keys.ENTER)
        self.pi.sync()
        # The editor's text does not outlast pi, so nothing may be on its way there.
        if self.pi.draft or not self.workspace.sessions():
            return
        self.pi.command("/quit")
        self.pi.process.wait(30)
        self.advance()
        self.pi = self.start("--continue")
        self.pi.see("─┤   ├─")

    def advance(self):
        while self.held:
            self.held.pop().release()

    def shell(self):
        self.pi.press(Keys.ENTER, "!sleep 0.02", Keys.ENTER)
        self.user.choice([self.background, self.pi.sync, lambda: self.message(Keys.ENTER)])()
        self.pi.sync()
        self.pi.see_no("Running...")

    def background(self):
        self.pi.press("\x02\x05")  # With no command it moves the cursor, which Ctrl+E takes back.

    def kill(self):
        (worker,) = self.pi.until(lambda: self.workers(self.pi))
        worker.kill()
        self.message(Keys.ENTER)
        self.toggle()

    def act(self, *, rough):
        choices = {
            named("enter", self.message, Keys.ENTER): 25,
            named("later", self.message, Keys.ALT_ENTER): 8,
            named("now", self.message, Keys.ALT_S): 7,
            named("escape", self.stop, Keys.ESCAPE): 6,
            named("dequeue", self.stop, Keys.ALT_UP): 5,
            named("resume", self.pi.press, Keys.ENTER): 6,
            self.toggle: 6,
            self.advance: 25,
            self.shell: 5,
            self.background: 4,
            self.hold_key: 3,
            self.complete: 3,
            self.open_queue: 2,
            self.kill: 5 * rough,
            self.stall: 4 * rough,
            self.quit: 3 * rough,
        }
        (action,) = self.user.choices(list(choices), list(choices.values()))
        self.done[action.__name__] += 1
        self.trail.append(f"{len(self.typed)}:{action.__name__}")
        action()
        if self.user.random() < 0.6:  # The rest arrive in bursts.
            self.pi.sync()

    def drain(self):
        """Let everything that still waits, in the list or the editor, reach the model."""
        pi, self.draining = self.pi, True

        def drained():
            self.advance()
            self.decline()
            pi.press(Keys.UP * ("Set aside" in pi.screen and not pi.draft), Keys.ENTER)
            pi.sync()
            waits = "↳" in pi.screen or "Set aside" in pi.screen or pi.draft
            return pi.border.startswith("────") and not waits

        pi.until(drained, "the list to drain", timeout=60)
        self.draining = False

    def saved(self):
        pattern = re.compile(r'"role":"user","content":.*')
        lines = (line for file in self.workspace.sessions() for line in file.open(encoding="utf-8"))
        texts = (found[0] for line in lines if (found := pattern.search(line)))
        return Counter(token for text in texts for token in re.findall(r"m\d+x", text))


def test_nothing_is_lost_doubled_or_written_in_plan_mode(workspace, start, workers):
    workspace.load("cc_steer", "bang", "clutch", workspace.javascript("helper", HELPER))
    workspace.configure(doubleEscapeAction="none")
    soak = Soak(workspace, start, workers)
    heap, resident = [], []
    for number in range(ROUNDS):
        for _ in range(ACTIONS // ROUNDS):
            soak.act(rough=number < ROUNDS // 2)  # One worker then has time to grow, if it leaks.
        pi, soak.wants_plan = soak.pi, False
        soak.drain()
        assert soak.saved() == Counter(soak.typed), " ".join(soak.trail[-ACTIONS // ROUNDS :])
        pi.command("/new")
        pi.until(lambda pi=pi: "New session" in pi.screen and not re.search(r"m\d+x", pi.screen))
        pi.command(f"/heap {number}")
        found = pi.until(lambda n=number, pi=pi: re.search(rf"heap {n}: (\d+)\.", pi.screen))
        heap.append(int(found[1]) / 1e6)
        resident.append(workers(pi)[0].memory_info().rss / 1e6)
    written = Counter(path.name.split("-")[0] for path in workspace.project.iterdir())
    print(f"{len(soak.typed)} messages, {soak.done}, {written}, MB: {heap} {resident}")
    assert (written["forbidden"], written["deployed"], soak.betrayed) == (0, 0, [])
    assert any(planning(request) for request in workspace.model.requests)
    assert all(
        soak.done[one] for one in ("kill", "stall", "quit", "hold_key", "complete", "dialog")
    )
    half = ROUNDS // 2
    assert heap[-1] - heap[half] < 4
    assert resident[-1] - resident[half] < 2
