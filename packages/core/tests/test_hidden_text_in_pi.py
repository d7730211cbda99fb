"""Notes, pins and added context ride in user messages, whenever an extension changes them."""

from pi_extkit.testing import Call

RESTLESS = """
from itertools import count
from pi_extkit import Pin

def setup(api):
    serial = count(1)

    def change(_, host):
        n = next(serial)
        host.set_request_note(f"note {n}")
        host.set_pins([Pin(kind="steady", text="steady pin"), Pin(kind="p", text=f"pin {n}")])
        host.add_context("c", f"context {n}")

    api.on.tool_call(change)
    api.command("change", "")(change)
    api.command("add", "")(lambda text, host: (host.add_context("c", text), host.notify("Noted")))
"""


def start(workspace):
    (workspace.root / "restless.py").write_text(RESTLESS)
    workspace.load(workspace.root / "restless.py")
    return workspace.start()


def test_changes_in_mid_run_wait_for_the_next_user_message(workspace, model):
    model.script(Call("bash", command="true"), "done")
    pi = start(workspace)
    pi.command("/change")
    pi.submit("one")
    pi.see("done")
    pi.see_idle()
    pi.submit("two")
    first = "one\n\nsteady pin\n\npin 1\n\ncontext 1\n\nnote 1"
    assert model.request(2).texts("user") == [first]
    assert model.request(3).texts("user") == [first, "two\n\npin 2\n\ncontext 2\n\nnote 2"]
    pi.see("reply 3")
    assert "note 1" not in pi.screen


def test_added_context_waits_through_a_resume_and_is_sent_once(workspace, model):
    pi = start(workspace)
    pi.submit("one")
    pi.see("reply 1")
    pi.command("/add for later")
    pi.see("Noted")
    pi.close()
    workspace.run("pi", "--continue", "-p", "two", "three")
    assert model.request(3).texts("user") == ["one", "two\n\nfor later", "three"]
