"""`@api.tool`, and the signatures that registration refuses."""

import inspect
from datetime import date
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field
from typing_extensions import Doc

from pi_extkit import Binding, Editor, EditorWrapper, Host, Idle, ToolCall, ToolResult
from pi_extkit.api.tools import RESULT_LIMIT
from pi_extkit.testing import FakeHost


def with_tool(function):
    return FakeHost(lambda api: api.tool(function))


def test_the_name_docstring_and_annotations_describe_the_tool():
    def add(
        a: Annotated[int, Field(description="First")], host: Host, json: Literal[1, 2] = 1
    ) -> str:
        """Add two numbers."""
        host.progress("adding")
        return str(a + json)

    host = with_tool(add)
    tool = host.running.api.tools["add"]
    assert (tool.description, tool.read_only) == ("Add two numbers.", False)
    assert tool.schema == {
        "type": "object",
        "additionalProperties": False,
        "required": ["a"],
        "properties": {
            "a": {"type": "integer", "description": "First"},
            "json": {"type": "integer", "enum": [1, 2], "default": 1},
        },
    }
    assert host.run_tool("add", a=2, json=2) == ToolResult(text="4")
    assert host.progress_texts == ["adding"]


class Trip(BaseModel):
    day: date


def test_arguments_arrive_as_their_types_and_bad_ones_are_named():
    async def plan(trip: Trip) -> object:
        return {"weekday": trip.day.isoweekday()}

    host = with_tool(plan)
    assert host.run_tool("plan", trip={"day": "2027-01-04"}).text == '{"weekday":1}'
    result = host.run_tool("plan", trip={"day": "soon"}, host="mine")
    assert result.is_error
    assert "trip.day: " in result.text and "host: Extra inputs" in result.text


@pytest.mark.parametrize(
    ("value", "text"),
    [(None, ""), ("x" * (RESULT_LIMIT + 5), "x\n[Cut here: 5 more characters]"), ([1], "[1]")],
    ids=["none", "long", "list"],
)
def test_a_result_becomes_text_of_a_bounded_length(value, text):
    def give() -> object:
        return value

    assert with_tool(give).run_tool("give").text.endswith(text)


def one(event): ...
def swapped(host: Host, event: Idle): ...
def other_event(call: ToolCall, host: Host): ...
def untyped(a): ...
def starred(*names: str): ...
def opaque(what: Editor): ...
async def eventually(): ...
def yields(event, host):
    yield


class Late(EditorWrapper):
    async def rows(self): ...


@pytest.mark.parametrize(
    ("register", "function", "expected"),
    [
        (lambda api, f: api.on.idle(f), one, "(event: Idle, host: Host)"),
        (lambda api, f: api.on.idle(f), swapped, "(event: Idle, host: Host)"),
        (lambda api, f: api.on.idle(f), other_event, "(event: Idle, host: Host)"),
        (lambda api, f: api.on.idle(f), yields, "a function that returns"),
        (lambda api, f: api.on.idle.when(f), one, "the parameters ()"),
        (lambda api, f: api.on.idle.when(f), eventually, "def, not async def"),
        (lambda api, f: api.command("x", "")(f), one, "(arguments: str, host: Host)"),
        (lambda api, f: Binding("f6", f), one, "(editor: Editor, host: Host)"),
        (lambda api, f: api.wrap_editor(Late()), Late.rows, "def, not async def"),
        (lambda api, f: api.tool(f), untyped, "a type annotation on a"),
        (lambda api, f: api.tool(read_only=True)(f), starred, "passed by name, unlike names"),
        (lambda api, f: api.tool(f), opaque, "parameters that JSON can express"),
    ],
)
def test_a_wrong_signature_is_refused_with_its_file_and_line(register, function, expected):
    with pytest.raises(TypeError) as refusal:
        FakeHost(lambda api: register(api, function))
    line = inspect.getsourcelines(function)[1]
    assert str(refusal.value).startswith(f"{__file__}:{line}: {function.__name__} cannot be ")
    assert expected in str(refusal.value)


def test_signatures_that_can_take_the_arguments_are_accepted():
    seen = []

    def loose(event: Idle | ToolCall, host: object, extra: int = 1):
        seen.append(extra)

    def unresolved(event: Missing, host: Host):  # noqa: F821
        seen.append(2)

    handlers = loose, unresolved, lambda *_: seen.append(3)
    FakeHost(lambda api: list(map(api.on.idle, handlers))).settle()
    assert seen == [1, 2, 3]


def test_a_doc_in_a_parameters_type_describes_it():
    def wait(seconds: Annotated[int, Doc("How long"), Field(gt=0)] = 1) -> None: ...

    assert with_tool(wait).running.api.tools["wait"].schema["properties"]["seconds"] == {
        "type": "integer",
        "description": "How long",
        "exclusiveMinimum": 0,
        "default": 1,
    }


TYPED_LATE = """from typing import TYPE_CHECKING
from pi_extkit import Binding
if TYPE_CHECKING:
    from pi_extkit import Api, Editor, Host, Idle, ToolResult
def on_idle(idle: Idle, host: Host) -> None: host.notify("idle")
def on_key(editor: Editor, host: Host) -> bool: return True
def where(host: Host) -> str | ToolResult: return host.session.cwd.name
def edit(what: list[Editor]) -> None: ...
def setup(api: Api) -> None:
    api.on.idle(on_idle)
    api.tool(where)
    Binding("f6", on_key)
"""


@pytest.mark.parametrize("future", ["", "from __future__ import annotations\n"])
def test_names_that_only_a_type_checker_imports_may_annotate_handlers(future):
    exec(future + TYPED_LATE, module := {})
    host = FakeHost(module["setup"])
    host.settle()
    assert host.notices == ["idle"]
    assert host.run_tool("where").text == host.session.cwd.name
    with pytest.raises(TypeError, match=r"edit cannot be a tool.*Editor"):
        with_tool(module["edit"])
