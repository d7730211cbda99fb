"""Every documented way to install, outside the checkout, up to a feature that works in real pi."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import tomllib
import venv
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distributions
from pathlib import Path

import pytest

from pi_extkit.testing import Call, Keys

pytestmark = pytest.mark.install

ROOT = Path(__file__).parent.parent
DIST = ROOT / "dist"
FEATURES = ["cc-steer", "bang", "clutch"]
PROJECTS = {
    file.parent.name: tomllib.loads(file.read_text())["project"]
    for file in ROOT.glob("packages/*/pyproject.toml")
}
NAMES = {folder: project["name"] for folder, project in PROJECTS.items()}
SUITE = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["name"]


def run(*command, cwd, **env):
    done = subprocess.run(command, cwd=cwd, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(autouse=True)
def quick_pip(monkeypatch):
    """Builds stay isolated, but pip does not start itself again for each of them."""
    monkeypatch.setenv("PIP_USE_FEATURE", "inprocess-build-deps")
    monkeypatch.setenv("PIP_COMPILE", "0")


@pytest.fixture(autouse=True)
def looked_up(monkeypatch):
    """The names that installers ask an index for, as one more index, which is empty, sees them."""
    names = set()

    class Index(BaseHTTPRequestHandler):
        def do_GET(self):
            names.add(self.path.strip("/"))
            self.send_error(404)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Index) as index:
        threading.Thread(target=index.serve_forever, args=[0.02]).start()
        for variable in "PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL":
            others = os.environ.get(variable, "")
            monkeypatch.setenv(variable, f"http://127.0.0.1:{index.server_port} {others}".strip())
        yield names
        index.shutdown()
    assert names.isdisjoint(map(NAMES.get, FEATURES))


@pytest.fixture
def home(tmp_path):
    """Where the user installs: a folder with a space in its name."""
    (folder := tmp_path / "my tools").mkdir()
    return folder


@pytest.fixture
def pip(home):
    venv.create(home, symlinks=True)
    command = sys.executable, "-m", "pip", "--python", home / "bin" / "python"
    return lambda *words, cwd=home: run(
        *command,
        *words,
        cwd=cwd,
    )


@pytest.fixture
def tool(home):
    """Run uv or pipx, with `home` for its environments and commands."""
    places = {"PIPX_HOME": home.with_name("pipx"), "UV_TOOL_DIR": home / "uv"}
    places |= dict.fromkeys(["PIPX_BIN_DIR", "PIPX_MAN_DIR", "UV_TOOL_BIN_DIR"], home / "bin")
    places |= {"UV_PYTHON": sys.executable, "UV_CACHE_DIR": home.with_name("cache")}
    env = {name: str(place) for name, place in places.items()}
    return lambda *words, cwd=home: run(*words, cwd=cwd, **env)


def tool_environment(home, name):
    (found,) = [*home.glob(f"uv/{name}"), *home.parent.glob(f"pipx/venvs/{name}")]
    return found


def wheel(folder):
    return next(DIST.glob(f"{re.sub(r'[-.]', '_', NAMES[folder])}-*.whl"))


def edit(checkout, file, old, new):
    path = checkout / "packages" / file
    path.write_text(path.read_text().replace(old, new))


def commit(checkout):
    run("git", "add", ".", cwd=checkout)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    run("git", *identity, "commit", "-m", "Packages", cwd=checkout)


@pytest.fixture
def checkout(tmp_path):
    """A git repository of its own with the current packages."""
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "packages", folder / "packages", ignore=shutil.ignore_patterns("__py*"))
    shutil.copy(ROOT / "pyproject.toml", folder)
    run("git", "init", cwd=folder)
    commit(folder)
    return folder


def assert_ours(home, features, *, by_location=True):
    """Each distribution with one of our names is ours, and none came from an index."""
    sites = [str(site) for site in home.glob("**/lib/python*/site-packages")]
    found = {one.name: one for one in distributions(path=sites) if one.name in NAMES.values()}
    assert found.keys() == {NAMES[folder] for folder in ("core", *features)}
    for folder in "core", *features:
        assert found[NAMES[folder]].metadata["Summary"] == PROJECTS[folder]["description"]
        if by_location:
            origin = json.loads(found[NAMES[folder]].read_text("direct_url.json"))
            assert origin["url"].startswith("file://")


def add_a_library(workspace, command, run):
    """Write `mine.py`, which lacks a library, and `run` what the `pi-extkit` `command` advises."""
    (workspace.project / "mine.py").write_text("import pathspec\ndef setup(api): pass")
    hint = workspace.run(str(command), "install", "mine.py").stderr
    run(*shlex.split(re.search(r"provides it with `(.*)LIBRARY`", hint)[1]), "pathspec")
    done = workspace.run(str(command), "install", "mine.py")
    assert done.returncode == 0, done.stderr


def assert_works(workspace, home, features, commands=("pi-extkit",)):
    for command in commands:
        done = workspace.run(str(home / "bin" / command), "install")
        assert done.returncode == 0, done.stderr
    assert sorted(Path(one).name for one in workspace.settings["packages"]) == sorted(features)
    assert_features_work(workspace, features)


def assert_features_work(workspace, features):
    model, pi = workspace.model, workspace.start()
    if "bang" in features:
        pi.submit("!echo out''put-1")
        assert model.request(1).count("output-1") == 1
        pi.see("reply 1")
        pi.see_idle()
    if "cc-steer" in features:
        model.script(workspace.gate(), "steered")
        pi.submit("task")
        pi.see("gate is waiting")
        pi.submit("note")
        pi.see("↳ note")
        workspace.open_gate()
        pi.see("steered")
        assert model.requests[-1].count("<user-message>\nnote\n") == 1
        pi.see_idle()
    if "clutch" in features:
        model.script(Call("bash", command="touch made"), "planned")
        pi.press(Keys.ALT_E, "plan\r")
        pi.see("planned")
        assert "─┤   ├─" in pi.border
        assert model.requests[-1].count("files are read-only") == 1
        assert not (workspace.project / "made").exists()
    pi.close()


@pytest.mark.parametrize("features", [*([one] for one in FEATURES), FEATURES], ids="+".join)
def test_from_the_wheelhouse(workspace, home, pip, features):
    pip("install", "--no-index", "--find-links", DIST, *map(NAMES.get, features))
    assert_ours(home, features, by_location=False)
    assert_works(workspace, home, features, features if len(features) == 1 else ["pi-extkit"])


def test_from_sdists(workspace, home, pip):
    stems = (re.sub(r"[-.]", "_", name) for name in NAMES.values())
    pip("install", *(next(DIST.glob(f"{stem}-*.tar.gz")) for stem in stems))
    assert_ours(home, FEATURES)
    assert_works(workspace, home, FEATURES)


def test_one_package_by_path_or_git_url(workspace, home, pip, checkout):
    from_git = f"git+{checkout.as_uri()}#subdirectory=packages/cc-steer"
    pip("install", "./packages/core", from_git, cwd=checkout)
    shutil.rmtree(checkout)
    assert_ours(home, ["cc-steer"])
    assert_works(workspace, home, ["cc-steer"])
    add_a_library(workspace, home / "bin" / "pi-extkit", partial(run, cwd=home))


@pytest.mark.parametrize("where", [".", "git+{url}"])
def test_all_three_from_the_root(workspace, home, pip, checkout, looked_up, where):
    pip("install", where.format(url=checkout.as_uri()), cwd=checkout)
    assert "pydantic" in looked_up
    shutil.rmtree(checkout)
    assert_ours(home, FEATURES)
    assert_works(workspace, home, FEATURES)


@pytest.mark.parametrize(
    ("installer", "upgrade"),
    [(["uv", "tool"], "upgrade"), (["pipx"], "reinstall")],
    ids=["uv", "pipx"],
)
def test_all_three_as_one_tool_from_git_and_its_upgrade(
    workspace, home, checkout, tool, looked_up, installer, upgrade
):
    tool(*installer, "install", f"git+{checkout.as_uri()}")
    assert "pydantic" in looked_up
    assert {file.name for file in home.glob("bin/*")} >= {"pi-extkit", *FEATURES}
    assert workspace.run(str(home / "bin" / "pi-extkit"), "install").returncode == 0

    edit(checkout, "bang/src/bang/__init__.py", '__version__ = "', '__version__ = "9')
    commit(checkout)
    tool(*installer, upgrade, SUITE)
    shutil.rmtree(checkout)
    shutil.rmtree(home.with_name("cache"))
    assert_ours(tool_environment(home, SUITE), FEATURES)
    assert_works(workspace, home, FEATURES, commands=())
    assert workspace.run(str(home / "bin" / "bang"), "--version").stdout.startswith("bang 9")


@pytest.mark.parametrize("installer", ["uv", "pipx"])
def test_all_three_as_one_tool_from_wheels(workspace, home, tool, installer):
    core, *features = (shutil.copy(wheel(folder), home) for folder in ("core", *FEATURES))
    if installer == "uv":
        tool("uv", "tool", "install", core, *(f"--with={feature}" for feature in features))
    else:
        tool("pipx", "install", core)
        tool("pipx", "inject", NAMES["core"], *features)
    for file in core, *features:
        os.remove(file)
    assert_ours(tool_environment(home, NAMES["core"]), FEATURES)
    assert_works(workspace, home, FEATURES)
    add_a_library(workspace, home / "bin" / "pi-extkit", tool)


@pytest.mark.parametrize(
    ("words", "features"),
    [
        (["pipx", "install", "--preinstall"], ["bang"]),
        (["uv", "tool", "install", "--with"], ["cc-steer", "clutch"]),
    ],
    ids=["pipx", "uv"],
)
def test_each_in_an_environment_of_its_own(workspace, home, checkout, tool, words, features):
    for feature in features:
        tool(*words, "./packages/core", f"./packages/{feature}", cwd=checkout)
        assert_ours(tool_environment(home, NAMES[feature]), [feature])
    shutil.rmtree(checkout)
    assert_works(workspace, home, features, commands=features)


def test_core_alone_has_nothing_to_install_and_says_so(workspace, home, tool):
    tool("uv", "tool", "install", wheel("core"))
    command = str(home / "bin" / "pi-extkit")
    done = workspace.run(command, "install")
    assert done.returncode == 1
    assert "No extension package is installed" in done.stderr
    assert "Run: pi-extkit install FILE.py" in workspace.run(command, "doctor").stdout


def test_a_newer_wheel_takes_effect_and_pip_uninstall_leaves_pi_clean(
    workspace, home, pip, checkout
):
    pip("install", "--no-index", "--find-links", DIST, NAMES["bang"])
    assert_works(workspace, home, ["bang"])
    for file, old, new in (
        ("bang/src/bang/__init__.py", '__version__ = "', '__version__ = "9'),
        ("bang/src/bang/wiring.py", "bang is on:", "new Python:"),
        ("bang/src/bang/declaration.json", "Choose when", "New declaration"),
        (
            "core/src/pi_extkit/pi/bridge/pi/notices.js",
            "ui.notify(safe,",
            "ui.notify(`new bridge, ${safe}`,",
        ),
    ):
        edit(checkout, file, old, new)
    pip("wheel", "--no-deps", "--wheel-dir=new", "./packages/core", "./packages/bang", cwd=checkout)
    pip("install", "--no-deps", "--force-reinstall", *checkout.glob("new/*.whl"))
    pi = workspace.start()
    pi.press("/bang")
    pi.see("New declaration")
    pi.press(Keys.ESCAPE, Keys.CTRL_U)
    pi.see_no("New declaration")
    pi.command("/bang status")
    pi.see("new bridge, new Python:")
    pi.close()

    pip("uninstall", "--yes", NAMES["bang"], NAMES["core"])
    assert workspace.run("pi", "-p", "hello").stderr == ""
    pi = workspace.start()
    pi.press("!x")
    pi.see_draft("!x")
    assert "rror" not in pi.screen
