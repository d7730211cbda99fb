"""The model learns when the sandbox is the cause, or may be, and only then."""

import json
import socket
import subprocess
import sys

import pytest

from clutch.sandbox.launcher.connections import NOTE
from clutch.wording import DEFINITION, refusal
from pi_extkit.testing import Call

LINUX = sys.platform == "linux"
SURE, MAYBE = refusal(), refusal(sure=False)
HEALTH = """import socket, sys
try:
    with socket.socket(type=getattr(socket, sys.argv[1]) | socket.SOCK_NONBLOCK) as client:
        client.settimeout(5)
        client.connect(("127.0.0.1", int(sys.argv[2])))
        client.send(b"x"), client.recv(1)
except OSError:
    print("down")"""
LATE_SERVER = """import socket
server = socket.socket(); server.bind(("127.0.0.1", 0))
assert socket.socket().connect_ex(server.getsockname())
server.listen(); socket.create_connection(server.getsockname()); server.accept()"""
BUILD = """#!/bin/sh
{ true > cache; } 2>/dev/null || { echo "Failed to load native library"; exit 1; }"""


def lines(results, commands, **options):
    """Return the plan-mode line that each command gets, if any."""
    answers = results(*(Call("bash", command=command) for command in commands), **options)
    found = [next((line for line in (SURE, MAYBE) if line in one), None) for one in answers]
    return dict(zip(commands, found, strict=True))


@pytest.mark.skipif(not LINUX, reason="only Linux tells of a failed connection")
def test_a_server_that_is_out_of_reach_never_looks_dead(results, workspace, server, program):
    (workspace.project / "health.py").write_text(HEALTH)
    (workspace.project / "late.py").write_text(LATE_SERVER)
    (_, port), url = server, "http://{}:{}".format(*server)
    with socket.socket(type=socket.SOCK_DGRAM) as resolver:
        resolver.bind(("127.0.0.1", 0))
        expected = {
            f"curl -s {url}": SURE,
            f"curl -s {url} | head -n1": SURE,
            f"{sys.executable} -S health.py SOCK_STREAM {port}": SURE,
            f"{sys.executable} -S health.py SOCK_DGRAM {resolver.getsockname()[1]}": SURE,
            f"ss -ltn | grep :{port}": MAYBE,
            f"lsof -ni :{port} || echo nobody": MAYBE,
            f"{sys.executable} -S late.py": None,
        }
        assert lines(results, expected, program=program) == expected
    assert "not found" not in str(workspace.model.requests[-1].texts("tool"))
    assert "this machine's servers" in DEFINITION and "this machine's servers" in SURE


def test_the_line_follows_the_cause_and_not_the_exit_code(results, repository):
    (repository / "errors.py").write_text('raise OSError("x: Read-only file system")\n')
    (repository / "build").write_text(BUILD)
    (repository / "build").chmod(0o755)
    hidden = ["./build", "./build 2>&1 | tail -n3", "cd sub && X=1 timeout 9 ../build; echo $?"]
    hidden += ["git tag v1 2>/dev/null", 'echo "$(./build)"; true']
    innocent = ["grep nothing a.txt", "exit 3", "grep -n OSError errors.py /dev/null", "ls missing"]
    innocent += ["echo 'x: Permission denied'", "grep -i 'read-only file system' errors.py"]
    innocent += ["git grep nothing", "node -p 1 | grep 'no; such' 2>/dev/null", "cat build | head"]
    innocent += ["grep nothing $(ls *.txt) sub/b.txt", "grep no <<E\nnode\nE", "no-such-program"]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        shown = ["echo y > f; ls", "touch f || true", f"kill -CONT {other.pid}; true"]
        expected = dict.fromkeys(shown, SURE) | dict.fromkeys(hidden, MAYBE)
        expected |= dict.fromkeys(innocent)
        assert lines(results, expected) == expected


def test_a_script_in_codemode_reads_the_line_in_the_output(results, workspace, server):
    workspace.configure(defaultTools=["+codemode"])
    commands = [
        "touch f",
        "touch f; true",
        "curl -s http://{}:{}".format(*server),
        "grep x /dev/null",
    ]
    code = "return (await tools.bash({{command: {}}})).output"
    answers = results(*(Call("codemode", code=code.format(json.dumps(one))) for one in commands))
    assert [answer.count("[Plan mode") for answer in answers] == [1, 1, 1, 0]
    assert (NOTE in answers[2]) == LINUX
