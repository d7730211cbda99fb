import pytest

from pi_extkit import (
    Api,
    Binding,
    Block,
    Editor,
    EditorWrapper,
    Entry,
    Idle,
    KeyName,
    Settings,
    Taken,
    ToolCall,
)
from pi_extkit.runtime.dispatch import Running
from pi_extkit.runtime.invocations import Invocation
from pi_extkit.runtime.scheduler import Scheduler
from pi_extkit.testing import FakeHost


class Driven:
    """An extension whose errors are collected, as in pi."""

    def __init__(self, setup):
        self.errors = []
        self.scheduler = Scheduler(self.report)
        self.running = Running(
            "mine", setup, FakeHost(lambda api: None), None, self.scheduler, self.report
        )

    def report(self, where, _):
        self.errors.append(where)

    def emit(self, event):
        return self.scheduler.run(Invocation("event", task=False), lambda: self.running.emit(event))

    def press(self, *arguments):
        return self.scheduler.run(
            Invocation("key", task=False), lambda: self.running.press(*arguments)
        )


def running(setup):
    return (driven := Driven(setup)), driven.errors


def fail(*_):
    raise RuntimeError


def test_a_failing_handler_does_not_stop_the_others():
    seen = []

    def setup(api):
        api.on.idle(fail)
        api.on.idle(lambda event, host: seen.append(event.outcome))

    extension, errors = running(setup)
    extension.emit(Idle(outcome="completed"))
    assert (seen, errors) == (["completed"], ["idle"])


@pytest.mark.parametrize("handler", [fail, lambda *_: Taken()], ids=["raises", "wrong answer"])
def test_a_tool_call_that_a_handler_fails_on_is_blocked(handler):
    extension, errors = running(lambda api: api.on.tool_call(handler))
    assert isinstance(extension.emit(ToolCall(id="1", name="write")), Block)
    assert errors == ["tool_call"]


def test_wrappers_stack_and_a_failing_one_changes_no_text():
    def wrapper(handler):
        class Wrapper(EditorWrapper):
            def bindings(self):
                return [Binding("f6", handler)]

        return Wrapper()

    def clear_and_fail(editor, host):
        editor.text = ""
        raise RuntimeError

    def append(mark, used):
        def handler(editor, host):
            editor.text += mark
            return used

        return handler

    def setup(api):
        api.wrap_editor(EditorWrapper())
        for handler in clear_and_fail, append("1", False), append("2", True), append("3", True):
            api.wrap_editor(wrapper(handler))

    extension, errors = running(setup)
    editor = Editor("draft")
    assert extension.press("f6", editor)
    assert not extension.press("f7", editor)
    assert (editor.text, errors) == ("draft12", ["key f6"])


@pytest.mark.parametrize(
    ("register", "message"),
    [
        (lambda api: api.command("two words", ""), "'two words' cannot be the name of a command"),
        (lambda api: [api.flag("x", ""), api.flag("x", "")], "the flag 'x' is registered twice"),
        (
            lambda api: api.guard(api.entries("e", Entry), "on", armed_when=True, read_only=()),
            "e entries have no field 'on'",
        ),
    ],
)
def test_a_bad_registration_names_the_extension_and_the_cause(register, message):
    with pytest.raises(ValueError, match=f"mine: {message}"):
        register(Api("mine", FakeHost(lambda api: None)))


@pytest.mark.parametrize(
    ("given", "key"),
    [
        ("Alt+E", "alt+e"),
        ("ctrl+enter", "ctrl+enter"),
        *((k, "f6") for k in ("e", "enter", "alt-e", "", 5)),
    ],
)
def test_a_key_setting_is_a_real_key_that_typing_does_not_need(given, key):
    class Mine(Settings):
        my_key: KeyName = "f6"

    found = []
    host = FakeHost(lambda api: found.append(api.settings(Mine)), settings={"myKey": given})
    assert found[0].my_key == key
    assert bool(host.notices) == (key == "f6")
