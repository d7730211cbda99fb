"""Plan mode with the toolchains that are too large for the default tests."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from clutch.wording import refusal
from pi_extkit.testing import Call, Keys, Reply

ROOT = Path(__file__).parents[1]
MODULES = ROOT / ".cache" / "toolchains" / "node_modules"
YARN_1, YARN_4 = (f"node {MODULES / name}/bin/yarn.js" for name in ("yarn", "@yarnpkg/cli-dist"))
PROJECTS = {
    "go vet": {"go.mod": "module p\n\ngo 1.21\n", "p.go": "package p\n\nconst P = 1\n"},
    "cargo check": {
        "Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub const P: u8 = 1;\n",
    },
    "npm --prefix packages/a test": {
        "package.json": '{"workspaces": ["packages/*"]}',
        "packages/a/package.json": '{"type": "module", "scripts": {"test": "vitest run"}}',
        "packages/a/node_modules/other/index.js": "",
        "packages/a/vitest.config.ts": "export default { test: { globals: true } };",
        "packages/a/p.test.ts": 'test("p", () => {});',
    },
    "node_modules/.bin/jest": {"package.json": "{}", "p.test.js": 'test("p", () => {});'},
    "java P.java": {
        "P.java": """class P { public static void main(String[] all) throws Exception {
            java.nio.file.Files.delete(java.nio.file.Files.createTempFile("p", null)); } }"""
    },
}
ANSWERS = {
    "/thing": {
        "name": "thing",
        "dist-tags": {"latest": "1.2.3"},
        "versions": {"1.2.3": {"name": "thing", "version": "1.2.3", "dist": {}}},
    },
    "/simple/thing/": {
        "meta": {"api-version": "1.1"},
        "name": "thing",
        "versions": ["1.2.3"],
        "files": [
            {"filename": (wheel := "thing-1.2.3-py3-none-any.whl"), "url": f"/{wheel}"}
            | {"hashes": {}, "size": 1, "core-metadata": True}
        ],
    },
    f"/{wheel}.metadata": "Metadata-Version: 2.1\nName: thing\nVersion: 1.2.3\n",
}


@pytest.fixture
def workspace(workspace):
    workspace.load("clutch")
    return workspace


@pytest.fixture
def server():
    """The host and port of a registry with one package, for npm's clients and Python's."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = ANSWERS.get(self.path, "")
            body = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
            self.send_response(200 if body else 404)
            simple = self.path.startswith("/simple")
            self.send_header("Content-Type", f"application/{'vnd.pypi.simple.v1+' * simple}json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as started:
        threading.Thread(target=started.serve_forever, args=(0.01,)).start()
        yield "{}:{}".format(*started.server_address)
        started.shutdown()


def write(folder, files):
    for name, text in files.items():
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def with_network(workspace, commands):
    """Run the commands once the user has allowed the network, and return their results."""
    calls = [Call("bash", command=command) for command in commands]
    workspace.model.script(Call("bash", command="# needs network: look\ntrue"), Reply(calls=calls))
    pi = workspace.start("go", "--disengaged")
    pi.see("asks for the network")
    pi.press(Keys.DOWN * 2, Keys.ENTER)
    return workspace.model.request(3, timeout=120).texts("tool")[1:]


@pytest.mark.parametrize("cached", [False, True], ids=["no cache yet", "with caches"])
@pytest.mark.parametrize("command", PROJECTS)
def test_the_check_passes_and_leaves_the_project_as_it_was(workspace, model, command, cached):
    workspace.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    workspace.env |= {"CARGO_NET_OFFLINE": "true", "GOTOOLCHAIN": "local", "GOPROXY": "off"}
    workspace.env["npm_config_offline"] = "true"
    write(workspace.project, PROJECTS[command])
    if "package.json" in PROJECTS[command]:
        managers = shutil.ignore_patterns("*pnpm*", "*yarn*")
        shutil.copytree(MODULES, workspace.project / "node_modules", symlinks=True, ignore=managers)
    if "cargo" in command:
        assert workspace.run("cargo", "generate-lockfile").returncode == 0
    if cached:
        assert workspace.run(*command.split()).returncode == 0
    if "npm" in command:  # Vitest clears its cache when the installed packages have changed.
        write(workspace.project, {"node_modules/.package-lock.json": "{}"})
    before = contents(workspace.project)
    # The project lies in the system's temporary folder, so that is closed.
    model.script(Call("bash", command=f"{command} && echo passed"))
    workspace.run("pi", "-p", "check", "--disengaged")
    assert model.request(2).texts("tool")[0].endswith("passed\n")
    assert contents(workspace.project) == before


def test_with_the_network_each_package_manager_looks_a_package_up(workspace, server):
    url = f"http://{server}"
    write(workspace.project, {"package.json": '{"private": true}', "yarn.lock": ""})
    berry = f"YARN_NPM_REGISTRY_SERVER={url} YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1"
    workspace.env |= {"YARN_ENABLE_TELEMETRY": "0", "pnpm_config_update_notifier": "false"}
    workspace.env["PIP_CONFIG_FILE"] = os.devnull
    commands = [
        f"npm view thing version --registry {url}",
        f"{MODULES}/.bin/pnpm view thing version --registry {url}",
        f"YARN_REGISTRY={url} {YARN_1} info thing version",
        f"{berry} {YARN_4} npm info thing --fields version",
        f"{sys.executable} -m pip index versions thing --index-url {url}/simple",
        f"echo thing | uv pip compile --no-config --default-index {url}/simple -",
    ]
    before = contents(workspace.project)
    for command, answer in zip(commands, with_network(workspace, commands), strict=True):
        assert "1.2.3" in answer and "Plan mode" not in answer, (command, answer)
    assert contents(workspace.project) == before


def test_gh_does_not_get_to_blame_the_token(workspace, model, server):
    hosts = f'"{server}":\n  user: me\n  oauth_token: made-up\n  users: {{me: {{}}}}\n'
    write(workspace.root / "gh", {"hosts.yml": hosts, "config.yml": 'version: "1"\n'})
    workspace.env |= {"GH_CONFIG_DIR": str(workspace.root / "gh"), "GH_NO_UPDATE_NOTIFIER": "1"}
    workspace.env["GH_TELEMETRY"] = "false"
    model.script(Call("bash", command="gh auth status 2>&1 | head"))
    workspace.run("pi", "-p", "check", "--disengaged")
    (answer,) = model.request(2).texts("tool")
    assert "is invalid" in answer and answer.endswith(refusal())


def test_gradle_costs_one_question_once(workspace, model):
    files = {"settings.gradle": 'rootProject.name = "p"\ninclude "a"', "a/build.gradle": ""}
    write(workspace.project, files)
    # Java takes the home folder from the account, not from `HOME`.
    workspace.env["GRADLE_USER_HOME"] = str(home := workspace.agent.parent / ".gradle")
    command = "gradle --offline projects 2>&1 | tail -n 20"
    asking = f"# needs write to ~/.gradle, .gradle: Gradle's caches\n{command}"
    model.script(Call("bash", command=command), Call("bash", command=asking), "all done")
    pi = workspace.start("go", "--disengaged")
    pi.see("asks to write in:", timeout=120)
    pi.press(Keys.DOWN * 3, Keys.ENTER)
    refused, allowed = model.request(3, timeout=180).texts("tool")
    assert "native library" in refused and refused.endswith(refusal(sure=False))
    assert "BUILD SUCCESSFUL" in allowed, allowed
    pi.close()
    model.script(Call("bash", command=command))
    workspace.run("pi", "-p", "again", "--disengaged")
    assert "BUILD SUCCESSFUL" in model.requests[-1].texts("tool")[0]
    made = {path.name for path in workspace.project.iterdir()}
    assert made == {"settings.gradle", "a", ".gradle"} and (home / "caches").is_dir()
    assert "No Gradle daemons are running" in workspace.run("gradle", "--status").stdout


@pytest.fixture
def remote(workspace):
    """A repository behind an sshd, whose only key is in an agent."""
    folder, sshd = workspace.root, shutil.which("sshd")
    made = workspace.run(
        "sh",
        "-ec",
        """cd ..; for key in host user; do ssh-keygen -qt ed25519 -N '' -f $key; done
        git init -q remote; cd remote; git -c user.name=t -c user.email=t commit --allow-empty -mx
        """,
    )
    assert made.returncode == 0, made.stderr
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    options = [f"ListenAddress=127.0.0.1:{port}", f"AuthorizedKeysFile={folder}/user.pub"]
    options += ["StrictModes=no", "PidFile=none", f"HostKey={folder}/host", "PermitUserRC=no"]
    workspace.env["SSH_AUTH_SOCK"] = agent = str(folder / "agent")
    workspace.env["GIT_SSH_COMMAND"] = (
        f"ssh -o UserKnownHostsFile={folder}/known -o IdentityFile=none "
        f"-o ControlMaster=auto -o ControlPath={folder}/master"
    )
    with ExitStack() as stack:
        for command in (
            ["ssh-agent", "-D", "-a", agent],
            [sshd, "-De", "-f", os.devnull, *(f"-o{option}" for option in options)],
        ):
            started = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            stack.enter_context(started)
            stack.callback(started.terminate)
            ready = (b"SSH_AUTH_SOCK", b"listening")
            assert any(word in line for line in started.stdout for word in ready), command
        assert workspace.run("ssh-add", str(folder / "user")).returncode == 0
        yield f"ssh://{getpass.getuser()}@127.0.0.1:{port}{folder}/remote"


def test_git_reaches_a_remote_over_ssh_with_the_users_agent(workspace, request):
    if os.geteuid() != 0:
        (answer,) = with_network(workspace, [f"git ls-remote {request.getfixturevalue('remote')}"])
        assert "\tHEAD\n" in answer, answer
        return
    with tempfile.TemporaryDirectory(prefix="user-") as home:
        options = ["-q", "-pno:cacheprovider", f"--basetemp={home}/tests", "-k", "over_ssh"]
        as_user = [sys.executable, ROOT / "packages/clutch/tests/ordinary_user.py", home]
        subprocess.run([*as_user, sys.executable, "-m", "pytest", *options, __file__], check=True)
