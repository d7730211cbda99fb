"""What an `EditorWrapper` sees and does in real pi."""

from pi_extkit.testing import Keys

WRAPPERS = """
import time
from pi_extkit import Badge, Binding, EditorWrapper, Taken

class Report(EditorWrapper):
    def bindings(self):
        yield Binding("f6", self.report, in_autocomplete=True)
        yield Binding("#", self.slow)
        yield Binding("f7", self.overtaken)

    def overtaken(self, editor, host):
        host.return_text("came back")
        editor.text = editor.text.upper()
        return True

    def report(self, editor, host):
        host.notify(f"saw {len(editor.text)} {editor.cursor} {editor.autocomplete}")
        return False

    def slow(self, editor, host):
        time.sleep(0.2)
        editor.text = editor.text.upper()
        return False

    def badge(self):
        return Badge("ab", "first")

class Second(EditorWrapper):
    def badge(self):
        return Badge("cd", "second")

def setup(api):
    @api.on.user_input
    def refuse(typed, host):
        if typed.text == "bounce":
            host.return_text("bounced")
            return Taken()

    api.wrap_editor(Report())
    api.wrap_editor(Second())
"""


def start(workspace):
    (workspace.root / "wrappers.py").write_text(WRAPPERS)
    workspace.load(workspace.root / "wrappers.py")
    return workspace.start()


def test_a_wrapper_sees_text_cursor_and_autocomplete_and_badges_stack(workspace):
    pi = start(workspace)
    pi.until(lambda: pi.border.endswith("─abcd"))
    pi.press("/mod")
    pi.see("→ model")
    pi.press("\x1b[17~")
    pi.see("saw 4 (0, 4) True")
    pi.press(Keys.ESCAPE, "\n")
    pi.paste("x" * 50_000)
    pi.press("\x01\x1b[17~")
    pi.see("saw 50005 (1, 0) False")


def test_a_burst_across_a_held_key_keeps_its_order(workspace, model):
    start(workspace).press("one#two#three\r")
    assert model.request(1).texts() == ["ONE#TWO#three"]


def test_text_that_reaches_the_editor_while_a_key_is_held_is_kept(workspace):
    pi = start(workspace)
    pi.press("draft\x1b[18~")
    pi.see_draft("came back\nDRAFT")


def test_a_follow_up_in_a_compaction_can_be_handed_back_or_left_to_pi(workspace, model):
    pi = start(workspace)
    pi.submit("hello")
    pi.see("reply 1")
    pi.see_idle()
    model.summary.hold = "start"
    pi.command("/compact")
    pi.until(lambda: model.summaries)
    pi.press("for pi", Keys.ALT_ENTER, "bounce", Keys.ALT_ENTER)
    pi.see_draft("bounced")
    model.summary.release()
    assert model.request(2).texts()[-1] == "for pi"
