"""Seeded random use of all three in real pi, with worker kills. `nox -s soak` runs it long."""

import os
import random
import re
from collections import Counter

from clutch.wording import REMINDER
from pi_extkit.testing import Call, Keys, Reply

ACTIONS = int(os.environ.get("SOAK_ACTIONS", "160"))
SEED = int(os.environ.get("SOAK_SEED", "1"))
ROUNDS = 8
HEAP = """pi.registerCommand("heap", { handler: async (round, ctx) => {
  require("node:v8").setFlagsFromString("--expose-gc");
  require("node:vm").runInNewContext("gc")();
  ctx.ui.notify(`heap ${round}: ${process.memoryUsage().heapUsed}.`);
} });"""


def planning(request):
    return request.texts("user")[-1].endswith(REMINDER)


class Soak:
    def __init__(self, workspace, pi, workers):
        self.workspace, self.pi, self.workers = workspace, pi, workers
        self.user, self.dice = random.Random(SEED), random.Random(-SEED - 1)
        self.typed, self.held, self.draining, self.kills = [], [], False, 0
        workspace.model.improvise = self.improvise

    def improvise(self, request):
        if self.draining:
            return Reply("ok")
        state = "forbidden" if planning(request) else "allowed"
        name = f"{state}-{len(self.workspace.model.requests)}"
        reply = self.dice.choice(
            [
                Reply("ok"),
                Reply("ok"),
                Reply(calls=[Call("write", path=name, content="")]),
                Reply(calls=[Call("bash", command=f"touch {name}")]),
                Reply(calls=[Call("bash", command=f"sleep 0.05; touch {name}")]),
                Reply("usage limit", status=400),
            ]
        )
        reply.hold = self.dice.choice([None, "start", "start", "text", "arguments"])
        self.held.append(reply)
        return reply

    def message(self, key):
        self.typed.append(f"m{len(self.typed)}x")
        self.pi.press(f" {self.typed[-1]} ", key)

    def advance(self):
        while self.held:
            self.held.pop().release()

    def shell(self):
        self.pi.press(Keys.ENTER, "!true", Keys.ENTER)
        self.pi.sync()
        self.pi.see_no("Running...")

    def kill(self):
        (worker,) = self.pi.until(lambda: self.workers(self.pi))
        worker.kill()
        self.kills += 1
        self.message(Keys.ENTER)
        self.pi.press(Keys.ALT_E)
        self.pi.sync()

    def act(self, kills):
        press = self.pi.press
        choices = {
            lambda: self.message(Keys.ENTER): 25,
            lambda: self.message(Keys.ALT_ENTER): 8,
            lambda: self.message(Keys.ALT_S): 7,
            lambda: press(Keys.ESCAPE): 6,
            lambda: press(Keys.ALT_UP): 5,
            lambda: press(Keys.ENTER): 6,
            lambda: press(Keys.ALT_E): 8,
            self.advance: 25,
            self.shell: 5,
            self.kill: 5 * kills,
        }
        self.user.choices(list(choices), list(choices.values()))[0]()
        if self.user.random() < 0.6:  # The rest arrive in bursts.
            self.pi.sync()

    def drain(self):
        """Let everything that still waits, in the list or the editor, reach the model."""
        pi, self.draining = self.pi, True

        def drained():
            self.advance()
            pi.press(Keys.ENTER)
            pi.sync()
            return pi.border.startswith("────") and "↳" not in pi.screen and not pi.draft

        pi.until(drained, "the list to drain", timeout=60)
        self.draining = False

    def saved(self):
        pattern = re.compile(r'"role":"user","content":.*')
        lines = (line for file in self.workspace.sessions() for line in file.open(encoding="utf-8"))
        texts = (found[0] for line in lines if (found := pattern.search(line)))
        return Counter(token for text in texts for token in re.findall(r"m\d+x", text))


def test_nothing_is_lost_doubled_or_written_in_plan_mode(workspace, start, workers):
    workspace.load("cc_steer", "bang", "clutch", workspace.javascript("heap", HEAP))
    workspace.configure(doubleEscapeAction="none")
    pi = start()
    soak = Soak(workspace, pi, workers)
    heap, resident = [], []
    for number in range(ROUNDS):
        for _ in range(ACTIONS // ROUNDS):
            soak.act(kills=number < ROUNDS // 2)  # One worker then has time to grow, if it leaks.
        soak.drain()
        assert soak.saved() == Counter(soak.typed)
        pi.command("/new")
        pi.until(lambda: "New session" in pi.screen and not re.search(r"m\d+x", pi.screen))
        pi.command(f"/heap {number}")
        found = pi.until(lambda n=number: re.search(rf"heap {n}: (\d+)\.", pi.screen))
        heap.append(int(found[1]) / 1e6)
        resident.append(workers(pi)[0].memory_info().rss / 1e6)
    written = Counter(path.name.split("-")[0] for path in workspace.project.iterdir())
    print(f"{len(soak.typed)} messages, {soak.kills} kills, {written}, MB: {heap} {resident}")
    assert written["forbidden"] == 0
    assert any(planning(request) for request in workspace.model.requests)
    assert soak.kills
    half = ROUNDS // 2
    assert heap[-1] - heap[half] < 4
    assert resident[-1] - resident[half] < 2
