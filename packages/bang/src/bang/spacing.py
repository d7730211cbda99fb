"""The prefix as people type it: `!` becomes `! `, and a full-width one counts too."""

import re

from pi_extkit import Action, Binding, Editor, EditorWrapper, Host

# The editor has had the key by now, so no encoding or editing mode concerns us.
# (draft before, character typed, draft after) -> what the draft becomes
FIXES = {
    ("", "!", "!"): "! ",
    ("! ", "!", "! !"): "!! ",
    ("! ", " ", "!  "): "! ",
    ("!! ", " ", "!!  "): "!! ",
    ("! ", "", "!"): "",
    ("!! ", "", "!!"): "! ",
}
WIDE = ("！", "!！", "! ！")


class Prefix(EditorWrapper):
    def __init__(self, *, auto_space: bool) -> None:
        self._auto_space = auto_space
        actions = Action.EDITED, Action.SUBMIT, Action.FOLLOW_UP
        self._bindings = [Binding(action, self.narrow, beginning=WIDE) for action in actions]
        if auto_space:
            afters = tuple(sorted({after for *_, after in FIXES}))
            self._bindings.append(Binding(Action.EDITED, self.fix, text=afters))

    def bindings(self) -> list[Binding]:
        return self._bindings

    def narrow(self, editor: Editor, host: Host) -> bool:
        """The key goes on, so that pasted text is submitted as it now reads."""
        text = re.sub(r"^[!！] ?！|^！!", "!!", editor.text)
        text = re.sub(r"^！", "!", text)
        editor.text = text + " " * (self._auto_space and bool(editor.typed) and text in ("!", "!!"))
        return False

    def fix(self, editor: Editor, host: Host) -> bool:
        fixed = FIXES.get((editor.previous, editor.typed, editor.text))
        if fixed is not None:
            editor.text = fixed
        return fixed is not None
