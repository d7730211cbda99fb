import pytest


@pytest.fixture
def workspace(workspace):
    workspace.load("bang")
    return workspace
