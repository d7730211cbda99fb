"""What bang makes of a line: where a program belongs, and what does not last."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bang
from bang.fresh_shell import is_fleeting
from bang.words import unfinished
from pi_extkit import ShellFailed
from pi_extkit.testing import FakeHost


@pytest.mark.parametrize(
    "before",
    [
        *("", "a | ", "a|", "a |& ", "a && ", "a || ", "a; ", "a & ", "a\n", "a | \\\n", "! "),
        *("(", "{ ", "a $(", 'a "$(', "a `", "a <(", "X=$(", "if ", "for a in b; do "),
        *("X=1 Y='a b' ", "> out ", "2>&1 ", "case a in b) ", "a <<E\nb\nE\n", "a # b\n"),
        *("sudo ", "sudo -E -u me ", "env X=1 nice -n 5 ", "a | xargs -0 -I {} "),
    ],
)
def test_a_program_belongs_here(before):
    assert unfinished(f"{before}gi") == ["gi"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a | git switch ", ["git", "switch", ""]),
        ("git 2>&1 &> out log t", ["git", "log", "t"]),
        ("a $(b | c) t", ["a", "$()", "t"]),
        ("a 'b | t", ["a", "'b | t"]),
        ('a "b; t', ["a", '"b; t']),
        (r"a \| t", ["a", r"\|", "t"]),
        ("sudo -u m", ["sudo", "-u", "m"]),
        *((line, []) for line in ("a > t", "a >", "a # b | t", "a <<E\nb | t")),
    ],
)
def test_no_program_belongs_here(line, words):
    assert unfinished(line) == words


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text("a1 \n\\'\"`$(){}<>&|;#=-", max_size=14))
def test_any_half_typed_line_can_be_read(line):
    for word in unfinished(f"{line}z")[-1:]:
        assert word.endswith("z")
    assert not is_fleeting(f"ls {line}")


def test_only_a_line_that_changes_nothing_but_its_shell_is_fleeting():
    fleeting = "cd", "cd 'a b' # c", "cd $(pwd) >/dev/null;", "cd a && export X=1", "X=1 Y=2"
    fleeting += "unset X", "alias a='b c'", ". .venv/bin/activate"
    lasting = "", "cd a && ls", "cd a\nls", "X=1 make", "export", "export -p", "alias ll"
    lasting += "source deploy.sh", "echo cd", "cdk deploy"
    assert tuple(filter(is_fleeting, fleeting + lasting)) == fleeting


@pytest.mark.parametrize(
    ("command", "tail", "named"),
    [
        ("true && X=1 ll", "bash: Zeile 1: ll: Kommando nicht gefunden.\n", True),
        ("ll", "zsh:1: command not found: ll\n", True),
        ("make", "sh: 1: cc: not found\nmake: *** Error 127\n", False),
        ("./ll", "bash: line 1: ./ll: No such file or directory\n", False),
    ],
)
def test_only_a_name_that_the_user_typed_may_be_an_alias(command, tail, named):
    host = FakeHost(bang.setup)
    host.emit(ShellFailed(command=command, exit_code=127, tail=tail))
    assert ["`ll` is an alias" in notice for notice in host.notices] == [True] * named
