"""Our keys can be found: the first start names the main ones, and `/keys` lists them all."""

import re
import shutil

from pi_extkit.testing import Keys

FEATURES = ("cc_steer", "bang", "clutch")
POINTER = "/keys lists the other keys."


def test_the_first_start_names_the_main_keys_once(workspace, model, start):
    workspace.load(*FEATURES)
    shutil.rmtree(workspace.agent / "extkit" / "introduced")
    pi = start()
    pi.see(POINTER)
    assert "bang is on" in pi.screen
    pi.see("alt+e: turn plan mode on or off")
    pi.see("interrupt the agent and send your message now")
    assert workspace.ask(pi, "hello").texts() == ["hello"]
    assert POINTER not in pi.screen

    again = start()
    again.press(Keys.ALT_E)
    again.see("Plan mode on")
    assert POINTER not in again.screen


def test_keys_names_what_is_really_bound(workspace, model, start):
    workspace.load(*FEATURES)
    workspace.configure({"clutch": {"key": "alt+p"}, "cc-steer": {"queueKeys": []}})
    (workspace.agent / "keybindings.json").write_text('{"app.message.followUp": "f9"}')
    pi = start()
    pi.command("/keys")
    pi.see("review the plan")
    assert re.search(r"alt\+p +turn plan mode on or off", pi.screen)
    assert re.search(r"f9 +hold a message", pi.screen)
    assert "move one waiting message" not in pi.screen
    assert not model.requests
