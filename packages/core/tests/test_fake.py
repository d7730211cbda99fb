"""`FakeHost` raises the events that pi would, and has an answer to every call."""

import pytest
from pydantic import ValidationError

import pi_extkit
from pi_extkit import (
    Amend,
    Block,
    Card,
    Instructions,
    Reword,
    Span,
    Summary,
    Taken,
    ToolResult,
    Veto,
)
from pi_extkit.host.base import Change, Dialog, Effect, Query
from pi_extkit.testing import FakeHost


def test_every_call_has_a_handler_and_every_name_can_be_imported():
    assert all(getattr(pi_extkit, name) for name in pi_extkit.__all__)
    models = [
        model
        for family in (Effect, Query, Change, Dialog)
        for near in family.__subclasses__()
        for model in [near, *near.__subclasses__()]
        if model.__module__.startswith("pi_extkit.host") and "op" in model.model_fields
    ]
    ops = sorted(f"_do_{model.model_fields['op'].default}" for model in models)
    assert ops == [name for name in dir(FakeHost) if name.startswith("_do_")]


def test_prompts_are_reworded_or_taken_and_instructions_are_asked_for_once():
    texts = iter(["first", "second"])

    def setup(api):
        api.on.prompt(lambda p, host: Taken() if p.text == "mine" else Reword(f"{p.when} {p.text}"))
        api.on.first_request(lambda _, host: Instructions(next(texts)))

    host = FakeHost(setup)
    for text in "mine", "a", "b":
        host.submit(text)
    host.reopen()
    host.submit("c")
    assert [sent.text for sent in host.conversation] == ["idle a", "now b", "idle c"]
    assert host.system_prompt().endswith("first")


def test_a_result_is_amended_withheld_or_left():
    def setup(api):
        @api.on.tool_finished
        def check(call, host):
            answers = {"read": Amend(host.tool_output(call).upper()), "bash": Block("no")}
            return answers.get(call.name)

        @api.tool
        def last() -> ToolResult:
            return ToolResult(text="x" * 300_000, final=True)

    host = FakeHost(setup)
    failed = ToolResult(text="a", is_error=True)
    assert host.finish_tool("read", failed) == ToolResult(text="A", is_error=True)
    assert host.finish_tool("bash", "a") == ToolResult(text="no", is_error=True)
    assert host.finish_tool("ls", "a") == ToolResult(text="a")
    assert host.run_tool("last").final and "Cut here" in host.run_tool("last").text


def test_a_compaction_waits_for_the_agent_and_can_be_vetoed():
    outcomes = []

    def setup(api):
        api.command("go", "")(lambda text, host: host.compact(text))
        api.on.compacting(lambda c, host: Summary(c.instructions) if c.instructions else Veto())
        api.on.compacted(lambda ended, host: outcomes.append(ended.outcome))

    host = FakeHost(setup)
    host.submit("hello")
    host.command("/go brief")
    assert outcomes == []
    host.settle()
    host.command("/go")
    assert (outcomes, host.summaries) == (["completed", "aborted"], ["brief"])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda host: Span("a", "pink"), "color"),
        (lambda host: Card(1), "text"),
        (lambda host: Reword(""), "text"),
        (lambda host: host.execute(), "command"),
        (lambda host: host.execute("true", timeout=0), "timeout"),
        (lambda host: host.agrees("?", timeout=-1), "timeout"),
        (lambda host: host.set_working(interval=0), "interval"),
    ],
)
def test_a_bad_value_is_refused_by_name(call, cause):
    with pytest.raises(ValidationError, match=cause):
        call(FakeHost(lambda api: None))
