"""The list on the in-memory host, under any order of keys and agent events."""

import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import cc_steer
from cc_steer.waiting import LIMIT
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

    @property
    def waiting(self):
        return self.host.running.api.wrappers[-1].waiting

    def new(self):
        self.typed.append(f"m{len(self.typed)}")
        return self.typed[-1]

    @rule(later=st.booleans(), image=st.booleans())
    def submit(self, later, image):
        token = self.new()
        if self.host.busy:
            self.lanes[later].append(token)
        self.host.submit(token, later=later, images=[Image(data="", mime_type="")] * image)

    @precondition(lambda self: self.host.busy)
    @rule(key=st.sampled_from(["alt+s", Action.INTERRUPT]), draft=st.booleans())
    def send_now(self, key, draft):
        self.host.draft = token = self.new() if draft else ""
        if self.host.press(key) and draft:
            self.lanes[False].append(token)

    @rule(key=st.sampled_from([Action.LEAVE_TOP, Action.DEQUEUE]))
    def take_back(self, key):
        self.host.press(key)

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
            return options[action]

        self.host.answer = answer
        self.host.command("/queue")
        for later in self.lanes:  # The order is now the user's own.
            self.lanes[later] = [m.text for m in self.waiting.messages if m.later is later]

    @precondition(lambda self: self.host.busy)
    @rule()
    def boundary(self):
        self.host.confirm()
        if not self.host.interrupted:
            self.host.emit(Boundary())
        assert self.host.interrupted or not self.waiting.due()

    @rule(outcome=st.sampled_from(["delivered", "missed", "refused", "withdrawn"]))
    def receipt(self, outcome):
        self.host.confirm(outcome, "no key")

    @precondition(lambda self: self.host.busy)
    @rule(outcome=st.sampled_from(["completed", "aborted", "error", "left"]))
    def settle(self, outcome):
        self.host.settle(outcome)

    @rule()
    def worker_crashes(self):
        self.host.restart()

    @rule(killed=st.booleans())
    def reopen(self, killed):
        self.host.reopen(killed=killed)
        assert len(self.waiting.paused) == len(self.waiting.messages)

    @invariant()
    def check(self):
        host = self.host
        returned, host.draft = tokens(host.draft), ""
        self.taken_back += returned
        arrived = [token for sent in host.conversation for token in tokens(sent.text)]
        in_view = [message.text for message in self.waiting.messages]
        assert sorted(arrived + in_view + self.taken_back) == sorted(self.typed)
        assert bool(host.rows) == bool(in_view)

        for token in arrived[self.checked :]:
            assert token not in self.paused
            for lane in self.lanes.values():
                if token in lane:
                    ahead = set(lane[: lane.index(token)]) - set(self.taken_back)
                    assert ahead <= self.paused
                    lane.remove(token)
        self.checked = len(arrived)
        self.paused = {m.text for m in self.waiting.messages if m.id in self.waiting.paused}
        # Nothing is stranded: with the agent at rest, all that waits is visibly paused.
        assert host.busy or self.paused == set(in_view)
        assert (host.private is None) == (not in_view)


TestSteering = Steering.TestCase
TestSteering.settings = settings(
    max_examples=200, stateful_step_count=40, derandomize=True, deadline=None, database=None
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


def test_the_first_stored_format_opens():
    host = FakeHost(cc_steer.setup)
    image = {"data": "AA==", "mime_type": "image/png"}
    message = {"id": "1", "text": "old", "later": True, "images": [image]}
    host.private = {"version": 1, "messages": [message]}
    host.reopen(killed=True)
    assert host.rows[0] == "↳ (later, paused, image) old"
