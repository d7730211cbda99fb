"""A question about a call, in the reader."""

import pytest

from pi_extkit.testing import Call, Keys

LINES = "".join(f"echo {number} >/dev/null\n" for number in range(30))
COMMAND = f"# needs write: to try it\n{LINES}touch made"


def alerts(pi):
    return b"".join(data for _, data in pi.output).count(b"\x1b]777;notify;pi in project;")


@pytest.mark.parametrize(("columns", "rows"), [(80, 24), (40, 12)])
def test_a_command_is_allowed_only_once_read_and_a_denial_can_say_why(
    workspace, model, columns, rows
):
    workspace.configure(clutch={"alertAfterSeconds": 1e-6})
    model.script(Call("bash", command=COMMAND), Call("bash", command=f"{COMMAND} too"))
    model.script("<plan>\nDone.\n</plan>")
    pi = workspace.start("go", "--disengaged", columns=columns, rows=rows)
    pi.see("→ Deny")
    assert "Deny with a reason" in pi.screen and "touch made" not in pi.screen
    assert alerts(pi) == 1
    pi.press(Keys.RIGHT, Keys.ENTER)
    pi.see("Scroll through it all first")
    pi.press(Keys.RIGHT * 2, Keys.ENTER)
    pi.see("Tell the model why")
    pi.press("use 1 file", Keys.ENTER)
    assert 'denied it, and said: "use 1 file"' in model.request(2).texts("tool")[0]
    assert not (workspace.project / "made").exists()

    pi.see("→ Deny")
    while "touch made too" not in (before := pi.screen):
        pi.press(Keys.PAGE_DOWN)
        pi.until(lambda before=before: pi.screen != before)
    pi.press(Keys.RIGHT, Keys.ENTER)
    pi.see("Plan ready")
    assert (workspace.project / "made").exists()
    pi.until(lambda: alerts(pi) == 3, "an alert for each question and for the plan")
