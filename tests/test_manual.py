"""The manual's code runs, its links lead somewhere, and the demo and release check work."""

import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

import pytest

import pi_extkit
from pi_extkit.api.hooks import Hooks
from pi_extkit.testing import Keys, Pi
from tools.release import check

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("packages/*/README.md")]


@pytest.mark.parametrize("page", ["docs/writing-an-extension.md", "packages/core/README.md"])
@pytest.mark.slow
def test_the_tutorials_code_passes_mypy_and_its_own_tests(tmp_path, page):
    text = (ROOT / page).read_text(encoding="utf-8")
    files = dict(re.findall(r"```python\n# (\S+\.py)\n(.*?)```", text, re.S))
    assert len(files) == text.count("```python")
    for name, code in files.items():
        (tmp_path / name).write_text(code, encoding="utf-8")
    extensions = [name for name in files if not name.startswith("test_")]
    for tool in (
        ["mypy", "--strict", *extensions],
        ["pytest", "-p", "pi_extkit.testing.fixtures", f"--basetemp={tmp_path / 'tmp'}"],
    ):
        done = subprocess.run(
            [sys.executable, "-m", *tool], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout


def test_the_reference_names_the_whole_api():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    code = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", page))))
    names = {*dir(pi_extkit.Host), *dir(pi_extkit.Api), *dir(Hooks()), *pi_extkit.__all__}
    assert {name for name in names - code if not name.startswith("_")} == set()


def test_every_link_leads_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page, link) for page, link in links if not (page.parent / link).exists()] == []


def test_ci_runs_the_readmes_test_commands():
    commands = (ROOT / ".ci" / "run").read_text().splitlines()[-2:]
    assert set(commands) <= set((ROOT / "README.md").read_text(encoding="utf-8").splitlines())


def test_the_scheduled_workflow_runs_the_newest_pi_its_binary_and_the_neighbours():
    workflow = (ROOT / ".github" / "workflows" / "weekly.yml").read_text()
    sessions = set(re.search(r"session: \[(.*)\]", workflow)[1].split(", "))
    assert "- cron:" in workflow
    assert "nox -s ${{ matrix.session }}" in workflow
    assert {"newest", "bun", "neighbours"} <= sessions
    assert sessions <= set(re.findall(r"^def (\w+)\(", (ROOT / "noxfile.py").read_text(), re.M))


@pytest.mark.parametrize("command", ["pi-extkit", "cc-steer", "bang", "clutch"])
def test_each_command_has_help_and_a_version(workspace, command):
    assert re.fullmatch(rf"{command} \d+\.\d+\.\d+\n", workspace.run(command, "--version").stdout)
    described = workspace.run(command, "--help").stdout
    assert all(verb in described for verb in ("install", "uninstall", "run", "doctor"))


@pytest.mark.slow
def test_a_features_run_needs_no_install_and_takes_more_extensions(workspace):
    pi = workspace.start("--", "--disengaged", program=["clutch", "run", "bang"])
    pi.press("!x")
    pi.see_draft("! x")
    pi.see("─┤   ├─")
    assert "packages" not in workspace.settings


@pytest.mark.slow
def test_a_bare_run_has_all_that_is_installed(workspace):
    pi = workspace.start("--", "--disengaged", program=["pi-extkit", "run"])
    pi.press("!x")
    pi.see_draft("! x")
    pi.see("─┤   ├─")


@pytest.mark.slow
def test_a_bare_doctor_and_uninstall_cover_all_that_is_installed(workspace):
    done = workspace.run("pi-extkit", "doctor")
    assert done.returncode == 1
    assert "no extension is registered\n      Run: pi-extkit install\n" in done.stdout

    workspace.run("pi-extkit", "install", "cc-steer", "clutch")
    done = workspace.run("pi-extkit", "doctor")
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("ok    shell guard") == 1
    assert "(to add: pi-extkit install bang)" in done.stdout

    (workspace.project / "mine.py").write_text("def setup(api): pass")
    workspace.load(workspace.project / "mine.py")
    shutil.rmtree(workspace.agent / "extkit" / "packages" / "clutch")
    assert workspace.run("pi-extkit", "uninstall").stdout.count("Removed") == 3
    assert workspace.settings["packages"] == []


@pytest.mark.slow
def test_doctor_names_a_node_that_is_too_old(workspace, old_node):
    workspace.run("bang", "install")
    workspace.env["PATH"] = os.pathsep.join([str(Path(old_node).parent), workspace.env["PATH"]])
    done = workspace.run("bang", "doctor")
    assert done.returncode == 1
    assert re.search(r"runs on Node 22\.\d+\.\d+\. Install Node 26", done.stdout), done.stdout


@pytest.mark.slow
def test_clutchs_doctor_checks_the_shell_guard(workspace):
    assert "Run: clutch install" in workspace.run("clutch", "doctor").stdout
    workspace.run("clutch", "install")
    assert "ok    shell guard" in workspace.run("clutch", "doctor").stdout
    workspace.configure(shellPath=shutil.which("false"))
    done = workspace.run("clutch", "doctor")
    assert done.returncode == 1
    assert "FAIL  shell guard: not enforced" in done.stdout


@pytest.mark.slow
def test_the_demo_plays_itself_without_a_terminal():
    done = subprocess.run(
        [sys.executable, "-m", "demo"], cwd=ROOT, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith("All three features worked.\n")


@pytest.mark.install
def test_the_readmes_demo_line_opens_pi_from_a_clean_checkout_and_takes_keys(tmp_path):
    (line,) = re.findall(r"^.* -s demo$", (ROOT / "README.md").read_text(encoding="utf-8"), re.M)
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / name)
    # Only the downloads of Node and pi are shared. The `toolchain` session makes them afresh.
    (ROOT / ".cache").mkdir(exist_ok=True)
    (tmp_path / ".cache").symlink_to(ROOT / ".cache")
    ours = {sysconfig.get_path("scripts"), str(Path(shutil.which("pi")).parent)}
    path = [sysconfig.get_config_var("BINDIR"), *(p for p in os.get_exec_path() if p not in ours)]
    env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    env |= {"PATH": os.pathsep.join(path), "TERM": "xterm-256color", "PIP_COMPILE": "0"}

    with closing(Pi(["sh", "-c", line], cwd=tmp_path, env=env)) as pi:
        try:
            pi.until(lambda: pi.border or pi.process.poll() is not None, "pi", timeout=600)
            pi.see("test 1 passed")
            pi.press("hello", Keys.ALT_S)
            pi.see("You stopped me to say: “hello”")
            pi.see_idle()
            pi.submit("!ls")
            pi.see("I saw your command")
            pi.see_idle()
            pi.press(Keys.ALT_E)
            pi.see("─┤   ├─")
            pi.command("/quit")
            assert pi.process.wait(30) == 0
        finally:
            if pi.process.poll() is None:
                os.killpg(pi.process.pid, signal.SIGTERM)


@pytest.mark.parametrize(
    ("tag", "changelog", "problem"),
    [
        ("a-very-v1.2.3", "# Changes\n\n## 1.2.3\n\nNew.\n\n## 1.2.2\n\nOld.\n", None),
        ("other-v1.2.3", "## 1.2.3\nNew.", "is not <distribution>"),
        ("a-very-v1.2.4", "## 1.2.4\nNew.", "does not have the version"),
        ("a-very-v1.2.3", "## Unreleased\nNew.\n## 1.2.3\nOld.", "does not begin with notes"),
        ("a-very-v1.2.3", "## 1.2.3\n", "does not begin with notes"),
    ],
)
def test_a_release_needs_tag_version_and_changelog_to_agree(tmp_path, tag, changelog, problem):
    folder = tmp_path / "packages" / "any"
    folder.mkdir(parents=True)
    (folder / "pyproject.toml").write_text(
        'project.name = "a-very"\ntool.hatch.version.path = "v.py"'
    )
    (folder / "v.py").write_text('__version__ = "1.2.3"\n')
    (folder / "CHANGELOG.md").write_text(changelog)
    if problem:
        with pytest.raises(SystemExit, match=problem):
            check(tmp_path, tag)
    else:
        assert check(tmp_path, tag) == ("a-very", "1.2.3", "New.\n")
