"""`pi install` of this repository from a git server on loopback, up to its removal."""

import os
import re
import shutil
import sys
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from pi_extkit.testing import Call, Keys, Terminal
from tests.test_installs import (
    DIST,
    FEATURES,
    ROOT,
    add_a_library,
    assert_features_work,
    commit,
    edit,
    run,
)

pytestmark = pytest.mark.install

NOT_READY = "need their Python environment set up"


class Server:
    """Serves a copy of this repository to git, and stands in for an index that has nothing."""

    def __init__(self, folder):
        self.checkout = folder / "checkout"
        for name in "packages", "extensions", "installer":
            unwanted = shutil.ignore_patterns("__py*", "tests")
            shutil.copytree(ROOT / name, self.checkout / name, ignore=unwanted)
        for name in "package.json", "pyproject.toml", ".npmrc", ".gitignore":
            shutil.copy(ROOT / name, self.checkout)
        run("git", "init", cwd=self.checkout)
        self.publish()
        self.looked_up = looked_up = set()

        class Files(SimpleHTTPRequestHandler):
            def log_message(self, *_):
                looked_up.update(re.findall(r"^/simple/([^/]+)", self.path))

            def send_head(self):
                del self.headers["If-Modified-Since"]  # Two commits can fall in one second.
                return super().send_head()

        (folder / "us").mkdir()
        (folder / "us" / "suite").symlink_to(self.checkout / ".git")
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder))
        threading.Thread(target=self.http.serve_forever, args=[0.02]).start()
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        self.source = f"git:{self.url}/us/suite"

    def publish(self):
        commit(self.checkout)
        run("git", "repack", "-d", cwd=self.checkout)  # This also lists the files for HTTP.

    def close(self):
        self.http.shutdown()
        self.http.server_close()


@pytest.fixture(scope="session")
def wheelhouse(tmp_path_factory):
    """Other projects' wheels from `dist/`, and those that a build of our packages needs."""
    folder = tmp_path_factory.mktemp("wheelhouse")
    for wheel in DIST.glob("*.whl"):
        if not wheel.name.startswith(("pi_extkit", "cc_steer", "bang", "clutch")):
            wheel.copy_into(folder)
    run(sys.executable, "-m", "pip", "download", "--quiet", "hatchling", "editables", cwd=folder)
    return folder


@pytest.fixture
def server(workspace, wheelhouse, tmp_path):
    with closing(Server(tmp_path / "server")) as server:
        index = f"{server.url}/simple"
        workspace.env |= {"UV_DEFAULT_INDEX": index, "PIP_INDEX_URL": index}
        workspace.env |= dict.fromkeys(["UV_FIND_LINKS", "PIP_FIND_LINKS"], str(wheelhouse))
        workspace.env |= {"UV_PYTHON_DOWNLOADS": "never", "npm_config_offline": "true"}
        workspace.env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_COMPILE": "0"}
        workspace.env |= {"PIP_USE_FEATURE": "inprocess-build-deps"}
        yield server
    assert server.looked_up.isdisjoint(["pi-extkit", *FEATURES])


def offer(workspace, *installers):
    """Give the workspace a `PATH` with pi, the system's tools, and only these installers."""
    folder = workspace.root / "bin"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    programs = {name: shutil.which(name) for name in ("pi", "node", "npm", "git", "uv")}
    programs["python3.15"] = os.path.realpath(sys.executable)
    for place in os.defpath.split(os.pathsep):
        programs = {file.name: file for file in Path(place).iterdir()} | programs
    for name in programs.keys() - ({"uv", "python3.15"} - {*installers}):
        (folder / name).symlink_to(programs[name])
    workspace.env["PATH"] = str(folder)


def succeed(workspace, *command):
    done = workspace.run(*command)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def clone(workspace):
    return workspace.agent / "git" / "127.0.0.1" / "us" / "suite"


def update(workspace, server):
    """Offline, `pi update` does nothing. A second `pi install` takes the same steps as it would."""
    server.publish()
    return workspace.run("pi", "install", server.source)


def assert_guarded(workspace, pi):
    number = len(workspace.model.requests) + 2
    workspace.model.script(Call("write", path="made", content=""), f"refused {number}")
    pi.submit("write")
    pi.see(f"refused {number}")
    pi.see_idle()
    assert not (workspace.project / "made").exists()


def test_install_update_and_remove_with_uv(workspace, server):
    offer(workspace, "uv", "python3.15")
    said = succeed(workspace, "pi", "install", server.source)
    assert re.search(r"\[1/3\] .* with uv…\n\[2/3\] .*\n\[3/3\] .*\n.* are ready", said)
    assert "pydantic" in server.looked_up
    assert_features_work(workspace, FEATURES)

    # An extension of the user's own runs in the same environment, with a library that they add.
    usage = succeed(workspace, "pi", "-p", "/extkit")
    command = re.search(r"of your own is (.*)", usage)[1]
    assert "came with `pi install`" in workspace.run(command, "install").stderr
    add_a_library(workspace, command, partial(succeed, workspace))

    edit(server.checkout, "bang/src/bang/wiring.py", "bang is on", "new bang is on")
    edit(server.checkout, "bang/src/bang/__init__.py", '__version__ = "', '__version__ = "9')
    assert update(workspace, server).returncode == 0
    assert list(clone(workspace).glob(".environment/lib/*/site-packages/bang-9*.dist-info"))
    pi = workspace.start(columns=300)
    pi.command("/bang status")
    pi.see("new bang is on")
    pi.command("/extkit doctor")
    pi.see("Log: ", timeout=60)
    assert re.findall(r"ok    worker: (\S+) starts", pi.screen) == ["mine", *FEATURES]
    assert "FAIL" not in pi.screen
    assert "not this command's Python" not in pi.screen
    pi.close()

    # An update that cannot be built says why, and leaves the environment that worked.
    edit(server.checkout, "bang/pyproject.toml", "dependencies = [", 'dependencies = ["absent",')
    failed = update(workspace, server)
    assert failed.returncode != 0
    assert re.search(r"their libraries failed:\n.*absent", failed.stderr, re.S)
    pi = workspace.start()
    pi.see(NOT_READY)
    pi.command("/bang status")
    pi.see("new bang is on")
    pi.close()

    assert "Removed mine" in succeed(workspace, command, "uninstall")
    succeed(workspace, "pi", "remove", server.source)
    assert workspace.settings["packages"] == []
    assert [file.name for file in workspace.agent.glob("git/**/*")] == [".gitignore"]
    assert list(workspace.agent.glob("extkit/packages/*")) == []
    assert workspace.run("pi", "-p", "hello").stderr == ""


def test_without_uv_python_does_it_and_pi_config_turns_each_off(workspace, server):
    offer(workspace, "python3.15")
    assert "with python3.15…" in succeed(workspace, "pi", "install", server.source)
    command = clone(workspace) / ".environment" / "bin" / "pi-extkit"
    add_a_library(workspace, command, partial(succeed, workspace))

    listing = """pi.on("session_start", () => {
        console.error(pi.getCommands().map(({ name }) => name).join(" "));
        process.exit(0);
    });"""
    probe = str(workspace.javascript("probe", listing))

    def commands():
        return succeed(workspace, "pi", "--extension", probe, "-p", "hello").split()

    everything, settings = commands(), workspace.agent / "settings.json"
    for feature, own in zip(FEATURES, ["background", "bang", "clutch"], strict=True):
        workspace.configure(packages=[server.source])
        with closing(Terminal(["pi", "config"], cwd=workspace.project, env=workspace.env)) as menu:
            menu.see(f"[x] {feature}.js")
            menu.press(feature)
            menu.until(lambda menu=menu: menu.screen.count("[x]") == 1, "the filter")
            menu.press(" ")
            menu.see(f"[ ] {feature}.js")
            menu.until(lambda: "extensions/" in settings.read_text(), "the settings to be saved")
        assert {"background", "bang", "clutch", "extkit"} - {*commands()} == {own}

    # Registered a second time, from another environment, each still loads once.
    workspace.configure(packages=[server.source])
    workspace.load("cc_steer", "bang", "clutch")
    assert commands() == everything
    assert_features_work(workspace, FEATURES)
    report = succeed(workspace, str(Path(sys.executable).with_name("bang")), "doctor")
    assert f"ok    pi package: {clone(workspace)}" in report


def test_with_neither_uv_nor_python_one_message_says_what_to_install(workspace, server):
    offer(workspace)
    done = workspace.run("pi", "install", server.source)
    assert done.returncode != 0
    assert done.stderr.count("need uv or Python 3.15") == 1
    assert "npm error" not in done.stderr
    assert not clone(workspace).exists()
    assert not workspace.settings.get("packages")
    assert workspace.run("pi", "-p", "hello").stderr == ""


def test_without_install_scripts_pi_says_how_and_plan_mode_holds_throughout(workspace, server):
    offer(workspace, "uv", "python3.15")
    workspace.env["npm_config_ignore_scripts"] = "true"
    succeed(workspace, "pi", "install", server.source)
    assert workspace.run("pi", "-p", "hello").stderr.count("\n") == 1

    pi = workspace.start("--disengaged")
    pi.see(NOT_READY)
    assert_guarded(workspace, pi)
    pi.command("/extkit setup")
    pi.see("Reloaded", timeout=120)
    pi.see("┤   ├")
    assert_guarded(workspace, pi)
    pi.press("!x")
    pi.see_draft("! x")
    pi.press(Keys.CTRL_U)
    pi.close()

    (library,) = clone(workspace).glob(".environment/lib/*/site-packages/pydantic")
    shutil.rmtree(library)
    pi = workspace.start("--continue")
    pi.see("No module named 'pydantic'")
    assert_guarded(workspace, pi)
    pi.command("/extkit setup")
    pi.see("Reloaded", timeout=120)
    pi.command("/bang status")
    pi.see("bang is on")
