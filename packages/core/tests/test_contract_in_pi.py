"""What a `Host` promises. Each test runs against `FakeHost` and against real pi."""

import ast
from itertools import count

import psutil
import pytest

from pi_extkit import Block, Session
from pi_extkit.pi.declaration import load_setup
from pi_extkit.testing import Call, FakeHost, Keys

PROBE = """
import asyncio, threading
from pathlib import Path
from pydantic import BaseModel
from pi_extkit import *

ASK = "Question?"

class State(Entry):
    names: list[str] = []

class Item(BaseModel):
    name: str

class Items(BaseModel):
    items: list[Item]

def setup(api):
    store, seen = api.entries("state", State), []
    for hook in api.on.session_start, api.on.receipt, api.on.user_message, api.on.idle:
        hook(lambda event, host: seen.append(event.model_dump()))

    api.nudge("news")
    api.subscribe("ours")(lambda news, host: host.notify(f"heard {news.data}"))
    api.command("nothing", "")(lambda line, host: host.notify("did nothing"))

    @api.command("eval", "")
    def evaluate(line, host):
        file, code = line.split(maxsplit=1)
        try:
            value = eval(code, globals() | {"host": host, "store": store, "seen": seen})
        except Exception as error:
            value = f"{type(error).__name__}: {error}"
        (host.session.cwd / "draft").write_text(repr(value))
        (host.session.cwd / "draft").rename(host.session.cwd / file)

    @api.on.tool_call
    async def check(call, host):
        await asyncio.sleep(0)
        return Block(f"not {host.tool_input(call)['path']}") if call.name == "read" else None

    @api.tool
    def divide(a: int, host: Host, b: int = 2) -> dict[str, float]:
        return {"result": a / b}

    class Upper(EditorWrapper):
        def bindings(self):
            yield Binding("f6", self.upper)

        async def upper(self, editor, host):
            editor.text = editor.text.upper()
            return True

        def rows(self):
            return [Row(f"row {name}") for name in store.latest().names]

    api.wrap_editor(Upper())
"""


class World:
    """What both hosts share: a file that answers each `/eval`."""

    def __init__(self, workspace):
        self.workspace, self.serial = workspace, count()
        self.file = workspace.root / "probe.py"
        self.file.write_text(PROBE)

    def eval(self, code, answer=None):
        file = self.workspace.project / f"answer-{next(self.serial)}"
        self.command(f"/eval {file.name} {code}", answer)
        self.until(file.exists)
        return ast.literal_eval(file.read_text())


class InMemory(World):
    def __init__(self, workspace):
        super().__init__(workspace)
        self.host = FakeHost(load_setup(str(self.file)), session=Session(cwd=workspace.project))
        self.host.templates["/fix"] = "Fix it."

    def until(self, condition):
        assert condition()

    def command(self, line, answer):
        self.host.answer = lambda title, options: answer
        self.host.command(line)

    def shows(self, text):
        lines = [line for lines in self.host.shown.values() for line in lines]
        cards = [span.text for card in self.host.cards for span in card.lines[0]]
        assert text in self.host.notices + self.host.rows + lines + cards

    def has_draft(self, text):
        assert self.host.draft == text

    def type_and_press_f6(self, text):
        self.host.draft = text
        self.host.press("f6")

    def prompt(self, text):
        self.host.submit(text)
        self.host.settle(reply="reply 1")

    def finish_turn(self):
        self.host.confirm()
        self.host.settle()
        return self.host.conversation[-1].text

    def results(self, *calls):
        def result(call):
            verdict = self.host.call_tool(call.name, **call.arguments)
            if isinstance(verdict, Block):
                return verdict.reason
            return self.host.run_tool(call.name, **call.arguments).text

        return list(map(result, calls))

    def told(self):
        self.host.settle()
        return [tell.text for tell in self.host.told]

    def finish_line(self):
        self.host.command(self.host.running_line.line)
        self.host.end_line()

    def restart(self):
        self.host.restart()

    def reopen(self):
        self.host.reopen(killed=True)


class InPi(World):
    def __init__(self, workspace):
        super().__init__(workspace)
        workspace.load(self.file)
        (workspace.agent / "prompts").mkdir()
        (workspace.agent / "prompts" / "fix.md").write_text("Fix it.")
        self.pi, self.model = workspace.start(), workspace.model

    def until(self, condition):
        self.pi.until(condition)

    def command(self, line, answer):
        self.pi.command(line)
        if "ASK" in line:
            self.pi.see("Question?")
            keys = {None: Keys.ESCAPE, "b": Keys.DOWN + Keys.ENTER, "old, new": ", new\r"}
            keys |= {"Yes": Keys.ENTER, "a line": "a line\r"}
            self.pi.press(keys[answer])
            self.pi.see_no("Question?")

    def shows(self, text):
        self.pi.see(text)

    def has_draft(self, text):
        self.pi.see_draft(text)

    def type_and_press_f6(self, text):
        self.pi.press(text, "\x1b[17~")

    def prompt(self, text):
        self.pi.submit(text)
        self.finish_turn()

    def finish_turn(self):
        self.pi.see("reply 1")
        self.pi.see_idle()
        return self.model.request(1).texts()[-1]

    def results(self, *calls):
        self.model.script(*calls)
        self.pi.submit("go")
        return self.model.request(len(calls) + 1).texts("tool")

    def told(self):
        self.finish_turn()
        return self.model.request(1).texts()

    def finish_line(self):
        self.pi.until(lambda: self.eval("seen[-1].get('outcome')") == "completed")

    def restart(self):
        psutil.Process(self.pi.process.pid).children()[0].kill()
        self.pi.see("was restarted")

    def reopen(self):
        self.pi.process.kill()
        self.pi = self.workspace.start("--continue")


@pytest.fixture(params=[InMemory, InPi], ids=["fake", "pi"])
def world(request, workspace):
    return request.param(workspace)


def test_state_outlasts_what_it_is_kept_for(world):
    world.prompt("hello")
    assert world.eval("host.saved") is True
    world.eval("store.append(State(names=['a']))")
    world.shows("row a")
    assert "LookupError" in world.eval("host.remember_item('items', Item(name='x'))")
    world.eval("host.remember(Items(items=[])), host.remember_item('items', Item(name='m'))")
    assert world.eval("host.save_private_item(Item(name='x'))") is False
    save = (
        "host.save_private(Items(items=[])), [host.save_private_item(Item(name=n)) for n in 'pq']"
    )
    assert world.eval(save) == (True, [True, True])
    world.restart()
    assert world.eval("seen") == [{"reason": "restart"}]
    assert world.eval("host.recall(Items).model_dump()") == {"items": [{"name": "m"}]}
    world.reopen()
    assert world.eval("host.recall(Items), store.latest().names") == (None, ["a"])
    assert world.eval("[i.name for one in host.load_private(Items) for i in one.items]") == [
        "p",
        "q",
    ]


def test_a_sent_message_gets_one_receipt_and_the_agent_rests_after_it(world):
    assert world.eval("host.busy, list(host.delivered(['1']))") == (False, [])
    sending = "host.send('hi', ids=['1'], labels=['x']), host.busy"
    assert world.eval(sending) == (None, True)
    assert world.finish_turn() == "hi"
    assert world.eval("seen[1:]") == [
        {"labels": ("x",)},
        {"ids": ("1",), "outcome": "delivered", "reason": ""},
        {"outcome": "completed", "error": "", "worked": True},
    ]
    assert world.eval("host.busy, list(host.delivered(['1', '2']))") == (False, ["1"])


def test_a_typed_message_carries_the_labels_and_the_reply_can_be_fetched(world):
    world.eval("host.set_labels(['mine']), store.append(State(names=[]))")
    world.prompt("hello")
    assert world.eval("seen[1]") == {"labels": ("mine",)}
    world.eval("store.append(State(names=[]))")
    replies = "[(one.text, one.complete, one.before) for one in host.replies(['state'])]"
    assert world.eval(replies) == [("reply 1", True, {"state": 1})]
    world.eval("host.remember(Item(name=''), labels=['held'])")
    assert world.eval("list(host.waiting_labels())") == ["held"]


def test_text_is_entered_and_the_model_is_chosen(world):
    world.eval("host.enter('as if typed')")
    assert world.finish_turn() == "as if typed"
    assert world.eval("dict(host.model)") == {"id": "scripted/model", "thinking": "off"}
    choose = "host.set_model(host.model.model_copy(update={{'id': {!r}}}))".format
    assert world.eval(choose("scripted/model")) is None
    assert world.eval(choose("no/such")) == "there is no model no/such"


def test_the_user_is_told_asked_and_given_text(world):
    world.eval("host.notify('take' + ' note')")
    world.shows("take note")
    assert world.eval("host.select(ASK, ['a', 'b'])", "b") == 1
    assert world.eval("host.select(ASK, ['a', 'b'])", None) is None
    assert world.eval("host.edit(ASK, 'old')", "old, new") == "old, new"
    assert world.eval("host.agrees(ASK)", "Yes") is True
    assert world.eval("host.agrees(ASK, timeout=60)", None) is False
    assert world.eval("host.input(ASK, 'a hint')", "a line") == "a line"
    for call in "set_status", "set_widget", "set_header", "set_footer":
        world.eval(f"host.{call}('by ' + '{call}')")
        world.shows(f"by {call}")
    world.eval("host.show_card(Card('a' + ' card'))")
    world.shows("a card")
    assert world.eval("host.set_theme('light'), host.set_theme('x')") == (
        None,
        "there is no theme x",
    )
    world.type_and_press_f6("draft")
    world.has_draft("DRAFT")


def test_a_thread_may_call_the_host_and_bad_calls_fail_in_their_caller(world):
    assert "ValidationError" in world.eval("host.notify('x', 'loud')")
    assert "is not being decided" in world.eval("host.tool_input(ToolCall(id='1', name='x'))")
    start = "(t := threading.Thread(target=lambda: [host.return_text(x) for x in 'ab'])).start()"
    world.eval(f"{start}, t.join()")
    world.has_draft("b\na")


def test_tools_run_and_are_checked(world):
    calls = Call("divide", a=3), Call("divide", a=1, b=0), Call("divide"), Call("read", path="x")
    fine, failed, invalid, blocked = world.results(*calls)
    assert (fine, failed) == ('{"result":1.5}', "ZeroDivisionError: division by zero")
    assert "a: " in invalid
    assert blocked == "not x"


def test_lines_are_classed_expanded_and_run_and_the_model_is_told(world):
    lines = ["hi", "/fix", "/nothing", "!ls"]
    assert world.eval(f"list(map(host.kind_of, {lines}))") == [
        "message",
        "template",
        "command",
        "shell",
    ]
    assert world.eval(f"list(map(host.expand, {lines}))") == ["hi", "Fix it.", "/nothing", "!ls"]
    world.eval("host.run('/nothing', 'line')")
    world.finish_line()
    world.shows("did nothing")
    assert world.eval("seen[1:]") == [
        {"ids": ("line",), "outcome": "delivered", "reason": ""},
        {"outcome": "completed", "error": "", "worked": False},
    ]
    world.eval("host.tell('news', 'quiet', 'a label', turn=False)")
    world.eval("host.tell('news', 'loud', Card('a label'))")
    assert world.told() == ["quiet", "loud"]


def test_the_session_is_described_and_programs_and_models_answer(world):
    world.prompt("hello")
    assert world.eval("host.transcript()") == "[User]: hello\n\n[Assistant]: reply 1"
    assert world.eval("host.tools()") == ["read", "bash", "edit", "write", "divide"]
    sources = world.eval("{one.name: one.source for one in host.commands()}")
    assert (sources["eval"], sources["fix"]) == ("extension", "template")
    assert world.eval("host.usage().cost, 'coding assistant' in host.system_prompt()") == (0, True)
    assert world.eval("host.session_name, host.set_session_name('ours')") == (None, None)
    assert world.eval("host.session_name") == "ours"
    mark = (
        "host.set_bookmark(next(host.replies()).id, {!r}), list(host.bookmarks().values())".format
    )
    assert [world.eval(mark(label))[1] for label in ("good", None)] == [["good"], []]
    assert "LookupError" in world.eval("host.set_bookmark('none', 'x')")
    assert "is not being decided" in world.eval("host.tool_output(ToolCall(id='1', name='x'))")
    world.eval("host.publish('theirs', 1), host.publish('ours', (2, 3))")
    world.shows("heard [2, 3]")

    assert world.eval("host.ask_model('Well?')") == "The story so far."
    assert world.eval("host.ask_model('Well?', model='no/such')").endswith("no model no/such")

    def execute(arguments):
        return world.eval(f"tuple(dict(host.execute({arguments})).values())")

    script = "'sh', '-c', 'cat; basename $PWD >&2; exit 3', input='é', cwd='../home'"
    assert execute(script) == (3, "é", "home\n", "")
    assert execute("'sleep', '60', timeout=0.1") == (None, "", "", "it ran for 0.1 s")
    assert execute("'sh', '-c', 'kill $$'") == (None, "", "", "it was killed by SIGTERM")
    assert execute("'no-such-program'")[3].startswith("cannot run no-such-program in ")
