import pytest


@pytest.fixture
def workspace(workspace):
    workspace.load("bang")
    return workspace


@pytest.fixture(params=[[], ["--disengaged"]], ids=["alone", "in plan mode beside cc-steer"])
def company(request, workspace):
    """The workspace, with the `flags` to start pi with."""
    workspace.flags = request.param
    if workspace.flags:
        workspace.load("cc_steer", "clutch")
    return workspace
