"""The history and its completions, on the in-memory host."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import bang
from bang import history
from pi_extkit import Completing, Session, ShellCommand
from pi_extkit.testing import FakeHost


@pytest.fixture
def make(tmp_path):
    def make(project="project", **settings):
        (tmp_path / project).mkdir(exist_ok=True)
        session = Session(cwd=tmp_path / project, data_folder=tmp_path / "data")
        return FakeHost(bang.setup, session=session, settings=settings)

    return make


def run(host, *commands):
    for command in commands:
        host.emit(ShellCommand(command=command))


def offered(host, text="!x"):
    return host.emit(Completing(text=text)).groups["history"]


def test_each_line_is_offered_once_newest_first_and_only_in_its_project(make):
    run(make(), "x1", "y", "x2\n'é'", "x1", "x" * (history.CHARACTERS + 1))
    assert offered(make(), "!! x") == ["x1", "x2\n'é'"]
    assert offered(make("other")) == []


def test_writers_at_once_lose_nothing_and_the_oldest_go(make):
    lines = [[f"x{writer} {n}" for n in range(30)] for writer in range(4)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda own: run(make(), *own), lines))
    assert sorted(offered(make())) == sorted(line for own in lines for line in own)
    run(make(), *(newest := [f"x{n}" for n in range(history.LINES)]))
    assert offered(make()) == newest[::-1]


def test_when_it_is_off_nothing_is_stored_or_offered(make):
    run(make(), "x1")
    run(off := make(history=False), "x2")
    assert (offered(off), offered(make())) == ([], ["x1"])


def test_a_damaged_history_is_named_once_and_can_be_replaced(make, tmp_path):
    run(host := make(), "x1")
    (file,) = (tmp_path / "data").iterdir()
    file.write_text("damaged" * 100)
    run(host, "x2", "x3")
    assert len(host.notices) == 1 and "not a database" in host.notices[0]
    host.command("/bang forget")
    run(host, "x4")
    assert offered(host) == ["x4"]


def test_a_line_is_offered_from_the_word_being_typed_and_not_beside_its_twin(make):
    run(host := make(), "echo a | sha256sum", "echo a | sha256sum -b")
    assert offered(host, "!echo a | sha256s") == ["sha256sum -b"]
