import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pi_extkit.testing import Reply

# Starts pi under a seccomp filter that takes away what the first argument names.
FILTERED = """import ctypes, os, platform, struct, sys
unshare, seccomp = {"x86_64": (272, 317), "aarch64": (97, 277)}[platform.machine()]
unused, refuse, ask, listen = 0xFFFF, 0x50001, 0x7FC00000, 8
namespaces, listener = (word in sys.argv[1] for word in ("namespaces", "listener"))
steps = [(0x20, 0, 0, 0), *[(0x15, 0, 1, unshare), (6, 0, 0, refuse)] * namespaces]
steps += (0x15, 0, 1, unused), (6, 0, 0, ask), (6, 0, 0, 0x7FFF0000)
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0
description = struct.pack("HP", len(steps), ctypes.addressof(program))
assert (held := libc.syscall(seccomp, 1, listen * listener, description)) >= 0
os.set_inheritable(held, True)
os.execvp("pi", ["pi", *sys.argv[2:]])"""
OLDER_LANDLOCK = """from clutch.sandbox import kernel
actual = kernel.landlock_version()
kernel.landlock_version = lambda: min(actual, {version})
def setup(api): pass
"""


@pytest.fixture
def without():
    """What starts pi without `namespaces`, as in Docker, or a seccomp `listener`, as in WSL."""
    return lambda *missing: [sys.executable, "-c", FILTERED, " ".join(missing)]


@pytest.fixture(params=["as it is", *["without namespaces"] * (sys.platform == "linux")])
def program(request, without):
    """What starts pi on each kind of machine."""
    return [] if request.param == "as it is" else without("namespaces")


@pytest.fixture
def hold_landlock_to(workspace):
    """Have clutch take this kernel for an older one, through an extension in the same worker."""

    def hold(version):
        (file := workspace.root / "older.py").write_text(OLDER_LANDLOCK.format(version=version))
        workspace.load(file)

    return hold


@pytest.fixture
def server():
    """The address of a server outside the sandbox, which answers `served`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"served")

    with HTTPServer(("127.0.0.1", 0), Handler) as started:
        threading.Thread(target=started.serve_forever, args=(0.01,)).start()
        yield started.server_address
        started.shutdown()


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

    def run(*calls, plan=True, program=()):
        first = len(model.requests)
        model.script(Reply(calls=calls), "all done")
        pi = workspace.start(*(["--disengaged"] if plan else []), program=program)
        pi.submit("go on")
        request = model.request(first + 2, timeout=90)
        pi.see("all done")
        run.pi = pi
        return request.texts("tool")

    return run
