"""What an `EditorWrapper` sees and does in real pi."""

from pi_extkit.testing import Keys

WRAPPERS = """
import time
from pi_extkit import Badge, Binding, EditorWrapper

class Report(EditorWrapper):
    def bindings(self):
        yield Binding("f6", self.report, in_autocomplete=True)
        yield Binding("#", self.slow)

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
