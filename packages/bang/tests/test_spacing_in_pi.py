"""Auto-space. Each case ends with `x`, which shows the spaces before it."""

from pi_extkit.testing import Keys

BANGS = {"legacy": "!", "kitty": "\x1b[49:33;2u", "modifyOtherKeys": "\x1b[27;2;33~"}
CASES = {
    "!": "! x",
    "!!": "!! x",
    "! ": "! x",
    "!! ": "!! x",
    "! !": "!! x",
    "!\x7f": "x",
    "!!\x7f": "! x",
    "!!\x7f\x7f": "x",
    "!ls !": "! ls !x",
    "hi!": "hi!x",
    "!!!": "!! !x",
}


def check(pi, keys, expected):
    pi.press(keys, "x")
    pi.see_draft(expected)
    pi.press(Keys.CTRL_U)
    pi.see_draft("")


def test_a_bang_gets_its_space_in_a_fast_burst(workspace):
    pi = workspace.start()
    for bang in BANGS.values():
        for keys, expected in CASES.items():
            check(pi, keys.replace("!", bang), expected)


def test_a_pasted_or_escaped_bang_is_untouched(workspace):
    pi = workspace.start()
    check(pi, "\x1b[200~!\x1b[201~", "!x")
    check(pi, "\x1b[200~!ls\x1b[201~", "!lsx")
    check(pi, "\x1b!", "x")
    check(pi, "\x1b[49:33;2:3u", "x")


def test_backspace_leaves_bash_mode(workspace):
    pi = workspace.start()

    def colour():
        return pi.cells[pi.lines.index(pi.border)][0].fg

    plain = colour()
    pi.press("!")
    pi.until(lambda: colour() != plain)
    pi.press(Keys.BACKSPACE)
    pi.until(lambda: colour() == plain and pi.draft == "")


def test_auto_space_has_its_own_setting(workspace):
    workspace.configure(bang={"mode": "off"})
    check(workspace.start(), "!", "! x")
    workspace.configure(bang={"autoSpace": False})
    check(workspace.start(), "!", "!x")
