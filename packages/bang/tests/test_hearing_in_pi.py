"""A working agent hears a command at its next boundary."""

from pi_extkit.testing import Keys, Reply


def run(pi, command, shown):
    pi.submit(command)
    pi.see(shown)
    pi.see_no("Running...")


def test_output_follows_the_tool_results_with_no_extra_turn_and_stays_there(workspace, model):
    model.script(workspace.gate())
    pi = workspace.start()
    pi.submit("task")
    pi.see("gate is waiting")
    run(pi, "!echo di''ff", "\n diff")
    run(pi, "!!echo sec''ret", "\n secret")
    run(pi, "!echo hu''sh # quiet", "\n hush")
    pi.submit("look at that")
    pi.see("Steering: look at that")
    workspace.open_gate()
    heard = model.request(2).texts()
    assert [text.split("\n")[2] for text in heard[3:5]] == ["diff", "hush"]
    assert (heard[2], heard[5:]) == ("gate is waiting\n", ["look at that"])
    pi.see("reply 2")
    pi.see_idle()
    places = [pi.screen.index(text) for text in ("\n diff", "look at that", "reply 2")]
    assert places == sorted(places)
    pi.close()
    assert workspace.ask(workspace.start("--continue")).texts() == [*heard, "reply 2", "prompt"]


def test_a_retry_carries_the_output_and_off_means_as_in_plain_pi(workspace, model):
    workspace.configure(retry={"provider": {"maxRetries": 0}, "baseDelayMs": 1})
    model.script(failing := Reply("overloaded", status=503, hold="start"), workspace.gate())
    pi = workspace.start()
    pi.submit("task")
    model.request(1)
    run(pi, "!echo ea''rly", "\n early")
    failing.release()
    assert model.request(2).count("\nearly") == 1
    pi.command("/bang off")
    run(pi, "!echo la''te", "\n late")
    workspace.open_gate()
    assert model.request(3).count("\nlate") == 0
    pi.see("reply 3")
    pi.see_idle()
    assert workspace.ask(pi) is model.requests[3]
    assert model.requests[3].count("\nlate") == 1


def test_a_full_width_mark_counts_typed_or_pasted(workspace, model):
    pi = workspace.start()
    pi.press("！！echo sec''ret")
    pi.see_draft("!! echo sec''ret")
    pi.press(Keys.ENTER)
    pi.see("\n secret")
    pi.see_no("Running...")
    pi.command("！！echo pas''ted")
    pi.see("\n pasted")
    pi.see_no("Running...")
    pi.command("！echo 好！")
    assert model.request(1).texts()[:-1] == ["Ran `echo 好！`\n```\n好！\n\n```"]
    pi.see_draft("")
