import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import import_module
from pathlib import Path

import psutil
import pytest

from pi_extkit.pi.registration import Source

FEATURES = ("cc_steer", "bang", "clutch")
# What `install` writes, without its three runs of pi. `test_installs.py` covers those.
REGISTER = """import pathlib, sys
from pi_extkit.pi.registration import Source, write
for name, folder in zip(sys.argv[1::2], sys.argv[2::2]):
    write(Source.of(name), pathlib.Path(folder))"""


class Environment:
    """A Python environment with its own copy of our packages, and this one's dependencies."""

    def __init__(self, folder, workspace, *features):
        venv.create(folder, symlinks=True)
        self.folder = folder
        self.python = folder / "bin" / "python"
        (self.site,) = folder.glob("lib/python*/site-packages")
        (self.site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        for name in "pi_extkit", *features:
            shutil.copytree(Path(import_module(name).__file__).parent, self.site / name)
        folders = [workspace.agent / "extkit" / "packages" / Source.of(f).name for f in features]
        pairs = [str(word) for pair in zip(features, folders, strict=True) for word in pair]
        assert workspace.run(str(self.python), "-c", REGISTER, *pairs).returncode == 0
        workspace.configure(packages=[*workspace.settings.get("packages", []), *map(str, folders)])


@pytest.fixture
def environment(workspace):
    def make(*features, name="env"):
        return Environment(workspace.root / name, workspace, *(features or FEATURES))

    return make


@pytest.fixture
def workers():
    """Return the live Python workers of a pi that the test started."""

    def find(pi):
        found = []
        for child in psutil.Process(pi.process.pid).children():
            try:
                if "pi_extkit.pi.worker" in child.cmdline():
                    found.append(child)
            except psutil.Error:
                continue
        return found

    return find


@pytest.fixture(scope="session")
def old_node():
    """The path of a Node 22, which pi runs on and we do not.

    Start pi on it with `workspace.start(program=[old_node, workspace.program])`.
    """
    toolchain = Path(__file__).parent.parent / "tools" / "toolchain.py"
    return subprocess.check_output([sys.executable, toolchain, "old-node"], text=True).strip()


@pytest.fixture
def examples():
    """pi's own example extensions."""
    program = Path(shutil.which("pi")).resolve()
    return next(up for up in program.parents if (up / "examples").is_dir()) / "examples/extensions"


@pytest.fixture
def start(workspace):
    """Start pi, and wait until Python is up."""

    def start(*arguments, **terminal):
        pi = workspace.start(*arguments, **terminal)
        pi.command("/bang status")
        pi.see("bang is on")
        return pi

    return start


@pytest.fixture
def git(workspace):
    """Make the project a repository with one commit, of `file`. Return a way to run git there."""

    def git(*words):
        done = workspace.run("git", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    (workspace.agent.parent / ".gitconfig").write_text("[user]\nname = A\nemail = a@example.com")
    (workspace.project / "file").write_text("first\n")
    git("init", "--initial-branch=trunk")
    git("add", "file")
    git("commit", "--message=first")
    return git
