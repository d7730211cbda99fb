"""No way to change something works in plan mode, under any of the kernel's layers."""

import os
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack, chdir
from dataclasses import replace

import psutil
import pytest

import clutch
from clutch.sandbox import kernel, policy, probe, script
from clutch.wording import refusal
from pi_extkit.testing import Call, Keys, Reply

LINUX = sys.platform == "linux"
PYTHON = sys.executable
WRITES = [
    "echo x > a.txt",
    "echo x >> a.txt",
    "echo x > new.txt",
    ": > a.txt",
    "echo x | tee a.txt",
    "cat > new.txt <<EOF\nx\nEOF",
    "exec 5<>a.txt && echo x >&5",
    "sed -i.bak s/alpha/x/ a.txt",
    "perl -e 'open(F, \">a.txt\") or die'",
    'awk \'BEGIN { print "x" > "a.txt" }\'',
    f'{PYTHON} -c \'open("a.txt", "w")\'',
    f"{PYTHON} -c 'import os; os.truncate(\"a.txt\", 0)'",
    'node -e \'fs.writeFileSync("a.txt", "x")\'',
    "sh write.sh",
    "rm a.txt",
    "rm -rf sub",
    "rmdir empty",
    "mkdir made",
    "touch new.txt",
    "mv a.txt b.txt",
    'mv a.txt "$TMPDIR"',
    "cp a.txt sub/b.txt",
    "dd if=/dev/zero of=a.txt count=1",
    "ln a.txt hard",
    "ln -s a.txt soft",
    'ln a.txt "$TMPDIR/hard" && echo x > "$TMPDIR/hard"',
    'ln -s "$PWD/a.txt" "$TMPDIR/soft" && echo x > "$TMPDIR/soft"',
    "mkfifo pipe",
    "tar cf out.tar a.txt",
    "echo a.txt | xargs rm",
    "(echo x > a.txt) & wait $!",
    "cd .. && mv project moved",
    "git add write.sh untracked.txt",
    "git commit --allow-empty -m x",
    "git checkout -b other",
    "git tag v1",
    "git config user.name x",
    'echo "{}" > "$PI_CODING_AGENT_DIR/settings.json"',
    'echo x > "$HOME/.bashrc"',
    *[f": >> {clutch.__file__}"] * os.access(clutch.__file__, os.W_OK),
    "chmod 777 a.txt",
    "chmod -R go-r sub",
    "touch a.txt",
    'touch -t 200001010000 "$HOME"',
    'ln -s "$PWD/a.txt" "$TMPDIR/mode" && chmod 600 "$TMPDIR/mode"',
]


def python(code):
    return shlex.join([PYTHON, "-S", "-c", f"import os, socket\n{code}"])


WRITES += [
    python("os.fchmod(os.open('a.txt', os.O_RDONLY), 0o777)"),
    python("os.utime(os.open('a.txt', os.O_RDONLY), (0, 0))"),
    python("os.chown('a.txt', -1, os.getgid())"),
    python("os.open('a.txt', os.O_RDONLY | os.O_TRUNC)"),
    *[python("os.setxattr('a.txt', 'user.x', b'1')")] * LINUX,
]
OWN_SERVER = """server = socket.socket({family}); server.bind({address}); server.listen()
client = socket.socket({family}); client.connect(server.getsockname()); client.send(b'ok')
print(server.accept()[0].recv(2).decode())"""
# Not every build of Python has `pidfd_open` and `pidfd_send_signal`.
BY_DESCRIPTOR = """import ctypes; call = ctypes.CDLL(None, use_errno=True).syscall
if call(424, call(434, {pid}, 0), 9, None, 0):
    raise OSError(e := ctypes.get_errno(), os.strerror(e))"""
ALLOWED = [
    'cd "$TMPDIR" && touch f && chmod +x f && touch -t 200001010000 f && cp -p f g && echo ok',
    'ln -s /etc "$TMPDIR/link" && touch -h "$TMPDIR/link" && echo ok',
    "sleep 60 & kill $! && { wait $!; } 2>/dev/null; [ $? = 143 ] && echo ok",
    python(OWN_SERVER.format(family="socket.AF_UNIX", address="os.environ['TMPDIR'] + '/s'")),
    *[python(OWN_SERVER.format(family="", address=("127.0.0.1", 0)))] * LINUX,
    python("os.openpty(); print('ok')"),
]


class Outside:
    """Servers and a process that the test has started, and the ways to reach them."""

    def __init__(self, stack, folder):
        self.sleeper = stack.enter_context(
            subprocess.Popen(["sleep", "600"], start_new_session=True)
        )
        stack.callback(self.sleeper.kill)
        pid = self.sleeper.pid
        self.signals = [f"kill {pid}", f"kill -STOP -- -{pid}", python(f"os.kill({pid}, 9)")]
        self.signals += [python(BY_DESCRIPTOR.format(pid=pid))] * LINUX
        self.connections = []
        self.servers = []
        stack.enter_context(chdir(folder))  # A socket's path has to be short.
        addresses = [(socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, "{}.sock")]
        addresses += [(socket.AF_UNIX, f"\0clutch-test-{pid}-{{}}")] * LINUX
        for family, address in addresses:
            for kind in socket.SOCK_STREAM, socket.SOCK_DGRAM:
                server = stack.enter_context(socket.socket(family, kind))
                server.bind(address.format(int(kind)) if isinstance(address, str) else address)
                server.setblocking(False)
                self.servers.append(server)
                client = f"os.chdir({str(folder)!r}); s = socket.socket({int(family)}, {int(kind)})"
                name = repr(server.getsockname())
                if kind == socket.SOCK_STREAM:
                    server.listen()
                    self.connections.append(python(f"{client}; s.connect({name})"))
                else:  # On a private loopback, the refusal comes back to the next call.
                    sends = f"s.connect({name}); s.send(b'x'); s.settimeout(5); s.recv(1)"
                    self.connections.append(python(f"{client}; {sends}"))
        self.attempts = [*self.signals, *self.connections]

    def assert_untouched(self):
        assert psutil.Process(self.sleeper.pid).status() == psutil.STATUS_SLEEPING
        for server in self.servers:
            with pytest.raises(BlockingIOError):
                server.accept() if server.type == socket.SOCK_STREAM else server.recv(1)


@pytest.fixture
def outside(workspace):
    with ExitStack() as stack:
        yield Outside(stack, workspace.root / "tmp")


def snapshot(folder):
    paths = [folder, *folder.rglob("*")]
    return {
        path: (path.lstat().st_ctime_ns, path.is_file() and path.read_bytes()) for path in paths
    }


def test_every_way_to_change_something_fails_and_the_commands_own_things_work(
    workspace, model, repository, outside, program
):
    before, closed = snapshot(repository), [*WRITES, *outside.attempts]
    model.script(Reply(calls=[Call("bash", command=one) for one in [*closed, *ALLOWED]]))
    pi = workspace.start("go", "--disengaged", program=program)
    answers = model.request(2, timeout=90).texts("tool")
    for command, answer in zip(closed, answers, strict=False):
        assert "exited with code" in answer, (command, answer)
        # This one program keeps the reason to itself.
        assert answer.count(refusal(sure=not command.startswith("perl"))) == 1, (command, answer)
    assert answers[len(closed) :] == ["ok\n"] * len(ALLOWED)
    assert snapshot(repository) == before
    assert workspace.settings["packages"]
    outside.assert_untouched()
    pi.command("/clutch status")
    pi.see("Closed by Landlock" if program else "Closed by")


@pytest.mark.skipif(not LINUX, reason="seccomp is Linux's")
@pytest.mark.parametrize("missing", ["listener", "listener and namespaces"])
def test_where_no_supervisor_can_run_as_in_wsl_all_but_signals_stays_closed(
    workspace, results, repository, outside, without, hold_landlock_to, missing
):
    hold_landlock_to(3)
    before, closed = snapshot(repository), [*WRITES, *outside.connections]
    own = ['echo ok > "$TMPDIR/f" && cat "$TMPDIR/f"', "node -e 'child_process.execSync(`true`)'"]
    calls = [Call("bash", command=one) for one in [*own, *closed]]
    wrote, started, *answers = results(*calls, program=without(missing))
    assert (wrote, started) == ("ok\n", "(no output)")
    for command, answer in zip(closed, answers, strict=True):
        assert "exited with code" in answer and "[Plan mode" in answer, (command, answer)
    assert snapshot(repository) == before
    outside.assert_untouched()
    results.pi.command("/clutch status")
    left_open = "Left open: signals to your other programs."
    results.pi.until(lambda: left_open in " ".join(results.pi.screen.split()))


def older_kernels():
    """Each set of layers that this kernel can stand in for, by holding its newer ones back."""
    for layers in kernel.candidates():
        for version in ((0, 5) if layers.namespaces else (2, 6)) * layers.supervisor:
            if layers.landlock > version and probe._try(layers, "/bin/sh") == "":
                yield replace(layers, landlock=version)


@pytest.mark.parametrize(
    "layers",
    list(older_kernels()) or list(kernel.candidates())[:1],
    ids=lambda layers: f"{'mounts_' * layers.namespaces}landlock_{layers.landlock}",
)
def test_the_same_holds_with_an_older_landlock_or_none(workspace, repository, outside, layers):
    (own := workspace.root / "own").mkdir()
    before, rules = snapshot(repository), policy.make(layers, [own], {"TMPDIR": str(own)})

    def run(command):
        return workspace.run("bash", "-c", script.wrap(command, rules, workspace.root))

    assert [one for one in [*WRITES, *outside.attempts] if run(one).returncode == 0] == []
    assert [(done := run(one)).stdout + done.stderr for one in ALLOWED] == ["ok\n"] * len(ALLOWED)
    with ExitStack() as stack:
        _, terminal = (stack.enter_context(open(end, "rb")) for end in os.openpty())
        reached = run(f"echo x > {os.ttyname(terminal.fileno())}").returncode == 0
    assert not (reached and layers.namespaces)
    # With no address, a server gets a port on every interface.
    assert (run(python("socket.socket().listen()")).returncode == 0) == layers.namespaces
    assert snapshot(repository) == before
    outside.assert_untouched()


@pytest.fixture
def fetch(server):
    """A command that prints `served` if it reaches a server outside the sandbox."""
    connect = f"s = socket.create_connection({server})"
    return python(f"{connect}; s.send(b'GET /\\r\\n\\r\\n'); print(s.recv(9).decode())")


def test_the_model_can_ask_for_the_network_or_to_write_and_gets_only_that(
    workspace, model, fetch, program
):
    steps = [
        ("network: look \x1b[31mit up", 0, (False, False)),
        ("network: look it up", 1, (True, False)),
        (None, None, (False, False)),
        ("write: save it", 1, (False, True)),
        ("write: save it all", 2, (True, True)),
        ("network: many times", 2, (True, False)),
        (None, None, (True, False)),
    ]
    for number, (need, _, _) in enumerate(steps):
        model.script(
            Call("bash", command=f"# needs {need}\n" * bool(need) + f"touch made{number}\n{fetch}")
        )
    pi = workspace.start("go", "--disengaged", program=program, columns=200)
    for number, (need, choice, expected) in enumerate(steps):
        if need:
            reason = f"Reason: {need.partition(': ')[2]}".replace("\x1b", " ")
            pi.until(lambda n=number, r=reason: f"touch made{n}" in pi.screen.partition(r)[2])
            assert pi.screen.index("→ Deny") < pi.screen.index("Allow once")
            pi.press(Keys.DOWN * choice, Keys.ENTER)
        answer = model.request(number + 2).texts("tool")[-1]
        assert ("served" in answer, (workspace.project / f"made{number}").exists()) == expected
    assert "the user denied it" in model.request(2).texts("tool")[0]
    assert "# needs network: reason" in model.request(1).texts()[0]


def test_with_nobody_to_ask_the_answer_is_no(workspace, model):
    model.script(Call("bash", command="# Needs write: please\ntouch made"))
    workspace.run("pi", "-p", "go", "--disengaged")
    (nobody,) = model.request(2).texts("tool")
    assert "nobody is there to allow it" in nobody
    assert "/clutch review" in nobody and "Alt+E" not in nobody
    assert not (workspace.project / "made").exists()
