"""pytest fixtures. Turn them on with `-p pi_extkit.testing.fixtures`."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from pi_extkit.testing import ScriptedModel, Workspace


@pytest.fixture
def workspace(tmp_path: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Workspace]:
    """A scratch home and project for real pi. Without pi, the test fails; it is never skipped."""
    space = Workspace(tmp_path, shared=tmp_path_factory.getbasetemp() / "pi-extkit")
    yield space
    space.close()


@pytest.fixture
def model(workspace: Workspace) -> ScriptedModel:
    """The workspace's model."""
    return workspace.model
