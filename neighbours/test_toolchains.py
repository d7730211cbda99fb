"""Go's and Rust's checks in plan mode. Their toolchains are too large for the default tests."""

import os
from pathlib import Path

import pytest

from pi_extkit.testing import Call

PROJECTS = {
    "go vet": {"go.mod": "module p\n\ngo 1.21\n", "p.go": "package p\n\nconst P = 1\n"},
    "cargo check": {
        "Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub const P: u8 = 1;\n",
    },
}


@pytest.mark.parametrize("cached", [False, True], ids=["no cache yet", "with caches"])
@pytest.mark.parametrize("command", PROJECTS)
def test_the_check_passes_and_leaves_the_project_as_it_was(workspace, model, command, cached):
    workspace.load("clutch")
    workspace.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    workspace.env |= {"CARGO_NET_OFFLINE": "true", "GOTOOLCHAIN": "local", "GOPROXY": "off"}
    for name, text in PROJECTS[command].items():
        (file := workspace.project / name).parent.mkdir(exist_ok=True)
        file.write_text(text)
    if "cargo" in command:
        assert workspace.run("cargo", "generate-lockfile").returncode == 0
    if cached:
        assert workspace.run(*command.split()).returncode == 0

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in workspace.project.rglob("*")}

    before = contents()
    model.script(Call("bash", command=f"{command} && echo passed"))
    workspace.run("pi", "-p", "check", "--disengaged")
    assert model.request(2).texts("tool")[0].endswith("passed\n")
    assert contents() == before
