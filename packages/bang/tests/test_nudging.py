"""The nudge and auto-space on the in-memory host."""

from hypothesis import given, settings
from hypothesis import strategies as st

import bang
from pi_extkit import AgentStart, ShellFinished
from pi_extkit.testing import FakeHost

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)
results = st.builds(
    ShellFinished,
    command=st.sampled_from(["ls", "ls # quiet", "echo '# quiet'"]),
    exit_code=st.sampled_from([0, 1, 139, 130, None]),
    cancelled=st.sampled_from([False, False, True]),
    private=st.sampled_from([False, False, True]),
)
steps = st.sampled_from(["start", "completed", "aborted", "restart", "on", "off", "failures"])


@seeded
@given(st.lists(results | steps, max_size=30))
def test_each_unseen_result_that_counts_is_answered_by_exactly_one_turn(script):
    host, mode, unseen = FakeHost(bang.setup), "on", []
    for step in script:
        before, at_rest = len(host.nudges), False
        if isinstance(step, ShellFinished):
            ignored = step.cancelled or step.private or step.command == "ls # quiet"
            unseen += [step.exit_code] if step.exit_code in (0, 1, 139) and not ignored else []
            at_rest = not host.busy
            host.emit(step)
        elif step == "start":
            host.busy, unseen = True, []
            host.emit(AgentStart())
        elif step in ("completed", "aborted"):
            at_rest, unseen = True, unseen if step == "completed" else []
            host.settle(step)
        elif step == "restart":
            host.restart()
        else:
            host.command(f"/bang {(mode := step)}")
        due = at_rest and {"on": bool(unseen), "off": False, "failures": any(unseen)}[mode]
        assert len(host.nudges) - before == due
        unseen = [] if at_rest else unseen


@seeded
@given(st.text("! a", max_size=8))
def test_auto_space_changes_only_the_spaces_around_a_leading_prefix(keys):
    host = FakeHost(bang.setup)
    host.type_keys(keys)
    assert host.draft.replace(" ", "") == keys.replace(" ", "")
    if keys.startswith("!"):
        prefix, command = host.draft.split(" ", 1)
        assert prefix in ("!", "!!")
        assert not command.startswith(" ")
        assert keys.endswith(command)
    else:
        assert host.draft == keys


def test_the_first_stored_format_opens():
    host = FakeHost(bang.setup, entries={"bang.mode": [{"version": 1, "mode": "off"}]})
    host.command("/bang status")
    assert host.notices[0].startswith("bang is off")
