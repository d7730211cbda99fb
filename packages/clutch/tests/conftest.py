import sys

import pytest

from pi_extkit.testing import Reply

# As in Docker, or on Ubuntu 24.04: pi and all that it starts cannot make namespaces.
NO_NAMESPACES = """import ctypes, os, platform, struct, sys
number = {"x86_64": 272, "aarch64": 97}[platform.machine()]
steps = (0x20, 0, 0, 0), (0x15, 0, 1, number), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0
assert libc.prctl(22, 2, struct.pack("HP", 4, ctypes.addressof(program)), 0, 0) == 0
os.execvp("pi", ["pi", *sys.argv[1:]])"""


@pytest.fixture(params=["as it is", *["without namespaces"] * (sys.platform == "linux")])
def program(request):
    """What starts pi on each kind of machine."""
    return [] if request.param == "as it is" else [sys.executable, "-c", NO_NAMESPACES]


@pytest.fixture
def workspace(workspace):
    workspace.load("clutch")
    return workspace


@pytest.fixture
def repository(workspace):
    made = workspace.run(
        "sh",
        "-ec",
        """mkdir sub empty; printf 'alpha\\nbeta\\n' > a.txt; echo b > sub/b.txt
        echo 'echo x > a.txt' > write.sh
        git init -q; git config user.name t; git config user.email t@example.com
        git add .; git commit -qm first; echo u > untracked.txt""",
    )
    assert made.returncode == 0, made.stderr
    return workspace.project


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
