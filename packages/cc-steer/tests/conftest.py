import pytest


@pytest.fixture
def workspace(workspace):
    workspace.load("cc_steer")
    return workspace


@pytest.fixture
def working(workspace, model):
    """Start pi with its agent held in a tool; the model's next replies are the arguments."""

    def start(*replies, arguments=(), **terminal):
        model.script(workspace.gate(), *replies)
        pi = workspace.start(*arguments, **terminal)
        pi.submit("the task")
        pi.see("gate is waiting")
        return pi

    return start


@pytest.fixture
def compacting(workspace, model):
    """pi, held in `/compact` after two finished turns."""
    pi = workspace.start()
    for number in 1, 2:
        pi.submit(f"prompt {number}")
        pi.see(f"reply {number}")
        pi.see_idle()
    model.summary.hold = "start"
    pi.command("/compact")
    pi.until(lambda: model.summaries)
    return pi
