"""The reader, as a user sees it in real pi."""

import json
import signal
import subprocess

import pytest

from pi_extkit.testing import Keys

READERS = r"""
from pi_extkit import Option, Passage, Spot

LINES = "\n".join(f"line {number}." for number in range(1, 61))
OPTIONS = ["Leave", Option(label="Sign", after_reading=True), Option(label="Note", asks="Why?")]

def setup(api):
    def report(answer, host):
        passage = answer and answer.pointer and answer.pointer.passage
        host.notify(f"got {answer and (answer.option, passage, answer.text)}")

    @api.command("long", "")
    def long(rest, host):
        report(host.read("Long", "\x1b]0;raw\x07\x1b[2J" + LINES, OPTIONS, insist=False), host)

    @api.command("huge", "")
    def huge(rest, host):
        report(host.read("Huge", "x" * 500_000 + "\nrow" * 125_000 + "\nlast", OPTIONS), host)

    @api.command("marked", "")
    def marked(rest, host):
        texts = {"# Head\n": "", "7. **bold** step": "old", "    - nested": "", ">" * 5000: ""}
        passages = [Passage(text=text, markdown=True, note=note) for text, note in texts.items()]
        report(host.read("Marked", passages, OPTIONS, pointer=Spot()), host)

    @api.on.idle
    def unasked(_, host):
        report(host.read("Unasked", "short", OPTIONS), host)
"""
OTHER = """
pi.registerCommand("other", { handler: (_, ctx) => {
  process.once("SIGUSR2", () => ctx.ui.select("Another question", ["Fine"]));
  ctx.ui.notify("armed");
} });
"""


def start(workspace, *more, **size):
    (workspace.root / "readers.py").write_text(READERS)
    workspace.load(workspace.root / "readers.py", *more)
    return workspace.start(**size)


@pytest.mark.parametrize("mode", ["fullscreen", "regular"])
def test_a_long_text_scrolls_above_its_options_and_is_signed_only_once_read(workspace, mode):
    workspace.configure(tuiMode=mode)
    pi = start(workspace, columns=80, rows=24)
    pi.command("/long")
    pi.see("line 21.")
    assert pi.lines[0].startswith("─ Long ─")
    assert pi.lines[-1] == "→ 1 Leave   2 Sign   3 Note"
    assert not any(b"\x1b]0;raw" in data for _, data in pi.output)
    pi.press(Keys.DOWN)
    pi.see("line 22.")
    pi.press(Keys.END)
    pi.see("line 60.")
    pi.press("2")
    pi.see("Scroll through it all first")
    assert pi.lines[1] == " line 23."

    pi.resize(40, 12)
    pi.until(lambda: pi.lines[-1] == "  1 Leave → 2 Sign   3 Note" and "─ Long" in pi.lines[0])
    for last in 51, 59, 60:
        while f"line {last}." not in pi.screen:
            before = pi.screen
            pi.press(Keys.PAGE_DOWN)
            pi.until(lambda before=before: pi.screen != before)
    pi.press(Keys.ENTER)
    pi.see("got (1, None, '')")

    pi.command("/long")
    pi.see("line 9.")
    pi.press("hello 1")
    pi.see_draft("hello 1")


def test_markdown_a_pointer_a_typed_line_and_a_megabyte(workspace):
    pi = start(workspace, columns=80, rows=24)
    pi.command("/marked")
    pi.see("▌Head")
    assert pi.lines[2:6] == ["", " 7. bold step", " » old", "     - nested"]
    pi.press(Keys.DOWN, "3", " and 2", Keys.ENTER)
    pi.see("got (2, 1, 'old and 2')")

    pi.command("/huge")
    pi.see("x" * 78)
    pi.press(Keys.END)
    pi.see(" last")
    pi.press(Keys.ESCAPE)
    pi.see("got None")


def test_a_reader_that_opens_by_itself_takes_no_digits_and_hides_no_other_dialog(workspace):
    pi = start(workspace, workspace.javascript("other", OTHER))
    pi.command("/other")
    pi.see("armed")
    pi.submit("go")
    pi.see("→ Leave   Sign   Note")
    pi.press("2")
    pi.see_draft("2")
    pi.see("─ Unasked")
    pi.process.send_signal(signal.SIGUSR2)
    pi.see("→ Fine")
    pi.press(Keys.ENTER)
    pi.see("─ Unasked")
    pi.press(Keys.DOWN, Keys.ENTER)
    pi.see("got (1, None, '')")
    pi.see_draft("2")


def test_an_rpc_client_gets_the_whole_text_and_is_asked_for_the_line(workspace):
    (workspace.root / "readers.py").write_text(READERS)
    workspace.load(workspace.root / "readers.py")
    command = [workspace.program, "--mode", "rpc"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=workspace.project, env=workspace.env, **pipes) as pi:
        print(json.dumps({"type": "prompt", "message": "/long"}), file=pi.stdin, flush=True)
        asked = (one for one in map(json.loads, pi.stdout) if "method" in one)
        for ending, value in ("line 60.", "Note"), ("Why?", "because"):
            question = next(one for one in asked if one["method"] in ("select", "input"))
            assert question["title"].endswith(ending)
            answer = {"type": "extension_ui_response", "id": question["id"], "value": value}
            print(json.dumps(answer), file=pi.stdin, flush=True)
        notice = next(one for one in asked if one["method"] == "notify")
    assert notice["message"] == "got (2, None, 'because')"
