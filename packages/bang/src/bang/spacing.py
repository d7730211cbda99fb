"""Auto-space: `!` becomes `! `, so the command stands apart from its prefix."""

from collections.abc import Iterator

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


class AutoSpace(EditorWrapper):
    def bindings(self) -> Iterator[Binding]:
        yield Binding(Action.EDITED, self.fix, text=tuple(sorted({after for *_, after in FIXES})))

    def fix(self, editor: Editor, host: Host) -> bool:
        fixed = FIXES.get((editor.previous, editor.typed, editor.text))
        if fixed is not None:
            editor.text = fixed
        return fixed is not None
