import pytest

from pi_extkit.testing import Reply


@pytest.fixture
def workspace(workspace):
    workspace.load("clutch")
    return workspace


@pytest.fixture
def results(workspace, model):
    """Have the model make these calls in plan mode, and return their results."""

    def run(*calls, plan=True):
        first = len(model.requests)
        model.script(Reply(calls=calls), "all done")
        pi = workspace.start(*(["--disengaged"] if plan else []))
        pi.submit("go on")
        request = model.request(first + 2, timeout=90)
        pi.see("all done")
        run.pi = pi
        return request.texts("tool")

    return run
