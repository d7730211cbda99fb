"""The bridge's unit tests, its layout and its generated types."""

import re
import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from tools import protocol

ROOT = Path(__file__).parent.parent
BRIDGE = ROOT / protocol.FILE.parent.parent
# Each folder may import only itself and those before it. Types count too.
FOLDERS = ["rpc", "pi", "input", "messages", "shell", "guard", "extras", "bridge"]
SOURCES = {file: file.read_text("utf-8") for file in BRIDGE.rglob("*.[jt]s")}


def violations(file, source):
    folder = file.parent.name
    for target in re.findall(r'(?:from |import\(?\s*)"(\.[^"]+)"', source):
        if FOLDERS.index((file.parent / target).resolve().parent.name) > FOLDERS.index(folder):
            yield f"{folder}/{file.name} imports {target}"
    seams = SOURCES[BRIDGE / "pi" / "seams.js"]
    for member in re.findall(r'(?:[\w)]\.|")(_[a-z]\w+)', source):
        if folder != "pi" or f'"{member}"' not in seams:
            yield f"{folder}/{file.name} uses {member}"


def test_folders_import_in_one_direction_and_each_private_member_is_a_seam():
    assert {file.parent.name for file in SOURCES} == set(FOLDERS)
    assert [found for pair in SOURCES.items() for found in violations(*pair)] == []


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("rpc/a.js", '/** @import { X } from "../pi/screen.js" */'),
        ("input/a.js", 'import { Jobs } from "../shell/jobs.js";'),
        ("extras/a.js", 'await import("../bridge.js");'),
        ("guard/a.js", "session._toolRegistry"),
        ("pi/a.js", 'wrap(session, "_unlisted")'),
    ],
)
def test_the_layout_check_notices(file, source):
    assert len(list(violations(BRIDGE / file, source))) == 1


def test_no_modules_import_each_other_in_a_cycle():
    imports = {
        file: {(file.parent / one).resolve() for one in re.findall(r'from "(\.[^"]+)";', source)}
        for file, source in SOURCES.items()
        if file.suffix == ".js"
    }
    order = list(TopologicalSorter(imports).static_order())
    assert order.index(BRIDGE / "rpc" / "worker.js") < order.index(BRIDGE / "index.js")


def test_the_generated_types_are_current():
    """If they are not, run `nox -s generate`."""
    assert (ROOT / protocol.FILE).read_text(encoding="utf-8") == protocol.generate()


def test_the_logic_passes_its_node_tests():
    files = sorted(ROOT.glob("packages/core/tests/bridge/*.test.mjs"))
    assert files
    done = subprocess.run(["node", "--test", *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
