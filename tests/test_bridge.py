"""The bridge's unit tests, its layout and its generated types."""

import re
import subprocess
from pathlib import Path

import pytest

from tools import protocol

ROOT = Path(__file__).parent.parent
BRIDGE = ROOT / protocol.FILE.parent.parent
# What each folder may import, besides its own files. Types count too.
ALLOWED = {
    "logic": set(),
    "rpc": {"logic", "node"},
    "pi": {"pi itself", "node"},
    "capabilities": {"logic", "rpc", "pi", "pi itself", "node"},
}


def violations(file, source):
    folder = file.parent.name
    for target in re.findall(r'(?:from |import\(?\s*)"([^"]+)"', source):
        if target.startswith("."):
            reached = (file.parent / target).resolve().parent.name
        else:
            reached = "node" if target.startswith("node:") else "pi itself"
        if reached not in ALLOWED[folder] | ({folder} - {"capabilities"}):
            yield f"{folder}/{file.name} imports {target}"
    if folder != "pi":
        yield from (f"{folder}/{file.name} uses {one}" for one in re.findall(r"\._\w+", source))


def test_each_folder_imports_only_what_it_may_and_only_one_reaches_into_pi():
    files = list(BRIDGE.glob("*/*.js"))
    assert {file.parent.name for file in files} == set(ALLOWED)
    assert [found for file in files for found in violations(file, file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("logic/a.js", 'import { x } from "node:fs";'),
        ("rpc/a.js", '/** @import { X } from "../pi/screen.js" */'),
        ("capabilities/a.js", 'import { Keys } from "./keys.js";'),
        ("capabilities/a.js", 'await import("../compose.js");'),
        ("capabilities/a.js", "session._toolRegistry"),
    ],
)
def test_the_layout_check_notices(file, source):
    assert len(list(violations(BRIDGE / file, source))) == 1


def test_the_generated_types_are_current():
    """If they are not, run `nox -s generate`."""
    assert (ROOT / protocol.FILE).read_text(encoding="utf-8") == protocol.generate()


def test_the_logic_passes_its_node_tests():
    files = sorted(ROOT.glob("packages/core/tests/bridge/*.test.mjs"))
    assert files
    done = subprocess.run(["node", "--test", *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
