"""Help for those who write an extension."""

from pathlib import Path

import pytest

from pi_extkit.testing import Call
from tools import reference

TYPO = "def setup(api): api.on.tool_finished{}(lambda call, host: host.notfy('done'))"
DYING = "import os\ndef setup(api): api.on.tool_finished.advise(lambda call, host: os._exit(1))"


def write(workspace, source):
    (file := workspace.root / "mine.py").write_text(source)
    return file


@pytest.mark.parametrize(
    ("source", "result"),
    [
        (TYPO.format(""), "mine failed while checking this call."),
        (TYPO.format(".advise"), "Successfully wrote"),
        (DYING, "Successfully wrote"),
    ],
    ids=["default", "advisory", "advisory and stopped"],
)
def test_only_a_handler_that_advises_may_fail_openly(workspace, model, source, result):
    workspace.load(write(workspace, source))
    model.script(Call("write", path="a", content="b"))
    done = workspace.run("pi", "-p", "write")
    assert model.request(2).texts("tool")[0].startswith(result)
    assert "mine" in done.stderr


def test_a_reload_names_a_new_command_that_needs_a_new_install(workspace):
    source = "def setup(api):\n    api.command('old', '')(lambda _, host: host.notify('old ran'))\n"
    workspace.load(write(workspace, source))
    pi = workspace.start(columns=200)
    pi.command("/old")
    pi.see("old ran")
    assert "does not know" not in pi.screen
    write(workspace, f"{source}    api.command('added', '')(lambda *_: None)\n")
    pi.command("/reload")
    pi.see("mine: pi does not know /added yet. Run `pi-extkit install ")


@pytest.mark.parametrize("file", reference.PAGES, ids=str)
def test_the_generated_pages_are_current(file):
    """If they are not, run `nox -s generate`."""
    written = (Path(__file__).parent.parent / file).read_text(encoding="utf-8")
    assert written == reference.page(*reference.PAGES[file])
