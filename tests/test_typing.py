"""mypy catches the mistakes that an author is likely to make."""

from mypy import api

SOURCE = """
from pi_extkit import Api, Block, Entry, Host, Idle, Prompt, Reword, Span, Taken, ToolCall, Veto
from pi_extkit import Promt  # wrong
from pi_extkit.testing import FakeHost

class State(Entry):
    armed: bool = False

def setup(api: Api) -> None:
    state = api.entries("mine", State)

    @api.on.tool_call
    def right(call: ToolCall, host: Host) -> Block | None:
        return Block("no") if state.latest().armed else None

    @api.on.tool_call  # wrong
    def event(call: Idle, host: Host) -> None: ...

    @api.on.tool_call  # wrong
    def answer(call: ToolCall, host: Host) -> Taken:
        return Taken()

    @api.on.idle  # wrong
    def unasked(idle: Idle, host: Host) -> Block:
        return Block("no")

    @api.on.prompt
    def reword(prompt: Prompt, host: Host) -> Reword:
        host.set_status(Span("typed", "pink"))  # wrong
        return Reword(host.execute("date").stdout + prompt.text)

    @api.on.prompt  # wrong
    def veto(prompt: Prompt, host: Host) -> Veto:
        return Veto()

    api.on.tool_cal  # wrong
    state.latest().armd  # wrong

host: Host = FakeHost(setup)
"""


def test_mypy_rejects_a_wrong_event_a_wrong_answer_and_a_misspelt_hook(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(SOURCE)
    report, _, _ = api.run(["--strict", "--config-file=", f"--cache-dir={tmp_path}", str(file)])
    found = {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line}
    assert found == {n for n, line in enumerate(SOURCE.splitlines(), 1) if "# wrong" in line}
