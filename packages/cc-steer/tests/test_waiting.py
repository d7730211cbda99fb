"""The list on the in-memory host, under any order of keys and agent events."""

import re

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import cc_steer
from cc_steer.sending import ends_with_question
from cc_steer.waiting import LIMIT, joined
from pi_extkit import Action, Boundary, Image
from pi_extkit.testing import FakeHost


def tokens(text):
    return re.findall(r"m\d+", text)


class Steering(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.host = FakeHost(cc_steer.setup)
        self.typed = []
        self.taken_back = []
        self.lanes = {False: [], True: []}
        """What waits in each lane, in the order that the user expects."""
        self.checked = 0
        self.paused = set()
        self.ran = []
        self.left = False
        self.owed = {}
        """Each detached command, and whether the model may hear of it."""

    @property
    def waiting(self):
        return self.host.running.api.wrappers[-1].waiting

    @property
    def user_shell(self):
        jobs = self.host.jobs.values()
        return next((j.id for j in jobs if j.by == "user" and j.state == "foreground"), None)

    @property
    def occupied(self):
        return self.host.busy or self.user_shell

    def new(self):
        self.typed.append(f"m{len(self.typed)}")
        return self.typed[-1]

    @rule(later=st.booleans(), image=st.booleans())
    def submit(self, later, image):
        token = self.new()
        if self.occupied:
            self.lanes[later].append(token)
        self.host.submit(token, later=later, images=[Image(data="", mime_type="")] * image)

    @precondition(lambda self: self.occupied)
    @rule(sign=st.sampled_from(["/", "!", "!!", "template"]), later=st.booleans())
    def submit_line(self, sign, later):
        token = self.new()
        if sign == "template":
            self.host.templates[f"/{token}"], sign = f"expanded {token}", "/"
        else:
            later = True
        self.lanes[later].append(token)
        self.host.submit(sign + token, later=later)

    @precondition(lambda self: self.host.running_line)
    @rule(failure=st.sampled_from(["", "exit 1"]))
    def line_ends(self, failure):
        self.ran += tokens(self.host.running_line.line)
        self.host.end_line(failure)
        assert not failure or not self.waiting.active(later=True)

    @rule(by=st.sampled_from(["model", "user"]), private=st.booleans())
    def command_starts(self, by, private):
        if self.host.busy if by == "model" else not self.user_shell:
            number = len(self.host.job_outputs) + 1
            self.host.start_job(f"<job {number}>", by=by, private=private and by == "user")

    @rule()
    def background(self):
        running = [job for job in self.host.jobs.values() if job.state == "foreground"]
        frees = self.user_shell and not self.host.busy
        assert self.host.press("ctrl+b") == bool(running)
        self.owed |= {job.id: not job.private for job in running}
        if frees:
            self.host.settle()

    @rule(position=st.integers(0, 3), stop=st.booleans())
    def command_ends(self, position, stop):
        running = [j for j in self.host.jobs.values() if j.state in ("foreground", "background")]
        if running and (job := running[position % len(running)]).state == "background" and stop:
            self.host.answer = lambda title, options: next(
                (one for one in options if job.command in one), "Stop the job"
            )
            self.host.command("/jobs")
            assert self.host.jobs[job.id].state == "stopped"
        elif running:
            self.host.end_job(job.id)

    @precondition(lambda self: self.occupied)
    @rule(key=st.sampled_from(["alt+s", Action.INTERRUPT]), draft=st.booleans())
    def send_now(self, key, draft):
        self.host.draft = token = self.new() if draft else ""
        if self.host.press(key) and draft:
            self.lanes[False].append(token)

    @rule(key=st.sampled_from([Action.LEAVE_TOP, Action.DEQUEUE]), then=st.integers(0, 3))
    def take_back(self, key, then):
        host = self.host
        host.press(key)
        if not self.waiting.recalled:
            return
        assert len(tokens(host.draft)) == 1
        if then == 0:
            self.taken_back += tokens(host.draft)
            host.type_keys("\b" * len(host.draft))
            return
        if then == 1:
            host.press(key)
        elif then == 2 and host.busy:
            host.confirm()
            host.settle()
        assert host.press(Action.SUBMIT)

    @rule()
    def resume(self):
        self.host.press(Action.SUBMIT)
        self.paused.clear()

    @rule(position=st.integers(0, 3), action=st.integers(2, 3), meanwhile=st.booleans())
    def rearrange(self, position, action, meanwhile):
        def answer(title, options):
            if title == "Waiting messages":
                return options[position % len(options)]
            if meanwhile and self.host.busy:
                self.boundary()
                self.check()
                assert tokens(title)[0] in tokens(joined(self.waiting.unsent()))
            return options[min(action, len(options) - 1)]

        self.host.answer = answer
        self.host.command("/queue")
        for later in self.lanes:  # The order is now the user's own.
            lane = [m for m in self.waiting.messages if m.later is later]
            self.lanes[later] = tokens(joined(sorted(lane, key=self.waiting.unsent().__contains__)))

    @precondition(lambda self: self.host.busy)
    @rule()
    def boundary(self):
        self.host.confirm()
        if not self.host.interrupted:
            self.host.emit(Boundary())
        assert self.host.interrupted or not self.waiting.due(self.user_shell)

    @rule(outcome=st.sampled_from(["delivered", "missed", "refused", "withdrawn"]))
    def receipt(self, outcome):
        self.host.confirm(outcome, "no key")

    @precondition(lambda self: self.host.busy)
    @rule(outcome=st.sampled_from(["completed", "aborted", "error", "left"]))
    def settle(self, outcome):
        self.left |= outcome == "left"
        self.host.settle(outcome)

    @rule()
    def worker_crashes(self):
        self.host.restart()

    @rule(killed=st.booleans())
    def reopen(self, killed):
        if line := self.host.running_line:  # It has begun, so it does not come back.
            self.ran += tokens(line.line)
        self.left = False
        self.host.reopen(killed=killed)
        assert len(self.waiting.paused) == len(self.waiting.messages)

    @invariant()
    def check(self):
        host = self.host
        returned, host.draft = tokens(host.draft), ""
        self.taken_back += returned
        arrived = [token for sent in host.conversation for token in tokens(sent.text)]
        in_view = tokens(joined(self.waiting.messages))
        assert sorted(arrived + self.ran + in_view + self.taken_back) == sorted(self.typed)
        assert any(row.startswith("↳") for row in host.rows) == bool(in_view)
        assert not any(re.search("[!/]", sent.text) for sent in host.conversation)

        told = "".join(tell.text for tell in host.told)
        for number, public in self.owed.items():
            over = host.jobs[number].state != "background"
            # A report waits for a working agent's boundary, and for a closing session to reopen.
            due, count = over and public, told.count(f"<job {number}>")
            assert count <= due if host.busy or self.left else count == due
        if host.running_line:
            (token,) = tokens(host.running_line.line)
            ahead = set(self.lanes[True][: self.lanes[True].index(token)])
            assert ahead - {*self.taken_back, *self.ran} <= self.paused

        for token in arrived[self.checked :]:
            assert token not in self.paused
            for lane in self.lanes.values():
                if token in lane:
                    ahead = set(lane[: lane.index(token)]) - {*self.taken_back, *self.ran}
                    assert ahead <= self.paused
                    lane.remove(token)
        self.checked = len(arrived)
        paused = self.waiting.paused
        self.paused = set(tokens(joined(m for m in self.waiting.messages if m.id in paused)))
        # Nothing is stranded: with the agent at rest, all that waits is visibly paused.
        assert self.occupied or host.running_line or self.paused == set(in_view)
        assert (host.private is None) == (not in_view)


TestSteering = Steering.TestCase
TestSteering.settings = settings(
    max_examples=120,
    stateful_step_count=40,
    derandomize=True,
    deadline=None,
    database=None,
    report_multiple_bugs=False,
)


def test_past_the_limit_text_stays_in_the_editor():
    host = FakeHost(cc_steer.setup)
    host.submit("task")
    host.submit("x" * (LIMIT - 3))
    host.submit("more")
    assert host.draft == "more"
    assert "full" in host.notices[0]
    assert host.press("alt+s")
    assert (host.draft, host.interrupted) == ("more", False)


@pytest.mark.parametrize(
    ("reply", "asks"),
    [
        ("Done. Shall I push?", True),
        ("**Shall I push?**\n\n", True),
        ("Shall I push? (It is a force push.)", True),
        ("Which one?\n\n1. Rebase\n2. Merge", True),
        ("どちらにしますか？", True),
        ("Why did it fail? A typo, now fixed.", False),
        ("Why?\n\nBecause:\n- a typo", False),
        ("```\nx = a ?\n```", False),
        ("", False),
    ],
)
def test_a_closing_question_is_recognised(reply, asks):
    assert ends_with_question(reply) == asks


def test_a_draft_never_becomes_part_of_a_recalled_command():
    host = FakeHost(cc_steer.setup)
    host.submit("task")
    host.submit("!make", later=True)
    host.draft = "rm is what I would use"
    assert not host.press(Action.LEAVE_TOP)
    assert (host.draft, host.rows) == ("rm is what I would use", ["↳ (later) !make"])


def test_the_first_stored_format_opens():
    host = FakeHost(cc_steer.setup)
    image = {"data": "AA==", "mime_type": "image/png"}
    message = {"id": "1", "text": "old", "later": True, "images": [image]}
    host.private = {"version": 1, "messages": [message]}
    host.reopen(killed=True)
    assert host.rows[0] == "↳ (later, paused, image) old"
