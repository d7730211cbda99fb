"""`pi-extkit install`, `uninstall`, `run` and `doctor`, with real pi."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from pi_extkit.pi.installed import add_command
from pi_extkit.testing import Terminal, Workspace

pytestmark = pytest.mark.slow

HELLO = """
from pi_extkit import Settings

class Mine(Settings):
    name: str = "world"

def setup(api):
    name = api.settings(Mine).name

    @api.command("hello", "Greet")
    def hello(_, host):
        print("printed")
        host.notify(f"hello, {name}")
"""
AGAIN = "Run: pi-extkit install '/"


@pytest.fixture
def workspace(tmp_path):
    with closing(Workspace(tmp_path / "a folder's näme")) as workspace:
        (workspace.project / "hello.py").write_text(HELLO)
        yield workspace


def greets(pi, name="world"):
    pi.command("/hello")
    pi.see(f"hello, {name}")


def trust(workspace, decision):
    """Save a decision about the project, as pi's /trust does."""
    (workspace.agent / "trust.json").write_text(json.dumps({str(workspace.project): decision}))


def test_install_can_be_repeated_and_uninstall_undoes_it(workspace):
    workspace.configure(hello={"name": "you"}, unknown={"kept": [1]}, packages=[])
    before = workspace.settings
    for _ in range(2):
        assert workspace.run("pi-extkit", "install", "hello.py").stdout.startswith(
            "Installed hello"
        )
    assert len(workspace.settings["packages"]) == 1
    assert {**workspace.settings, "packages": []} == before
    assert "extkit/packages/hello" in workspace.run("pi", "list").stdout
    assert workspace.run("pi-extkit", "uninstall", "hello.py").stdout == "Removed hello.\n"
    assert workspace.settings == before
    assert list(workspace.agent.glob("extkit/packages/*")) == []
    assert "was not installed" in workspace.run("pi-extkit", "uninstall", "hello.py").stdout
    workspace.run("pi-extkit", "install", "hello.py")
    greets(workspace.start(), "you")


def test_it_shows_in_pi_config(workspace):
    workspace.load(workspace.project / "hello.py")
    with closing(Terminal(["pi", "config"], cwd=workspace.project, env=workspace.env)) as config:
        config.see("hello.js")


def test_a_local_install_is_for_this_project_and_loads_once_beside_a_global_one(workspace):
    assert workspace.run("pi-extkit", "install", "-l", "hello.py").returncode == 0
    assert "packages" not in workspace.settings
    project = workspace.project / ".pi" / "settings.json"
    project.write_text(json.dumps({**json.loads(project.read_text()), "hello": {"name": "team"}}))
    greets(workspace.start("--approve"), "team")
    workspace.run("pi-extkit", "install", "hello.py")
    greets(workspace.start("--approve"), "team")
    trust(workspace, True)
    assert workspace.run("pi-extkit", "doctor").stdout.count("ok    worker") == 2
    removed = workspace.run("pi-extkit", "uninstall", "-l", "hello").stdout
    assert "hello is still installed globally" in removed
    assert json.loads(project.read_text())["packages"] == []
    greets(workspace.start("--no-approve"))


def test_settings_that_pi_cannot_read_are_left_alone(workspace):
    (workspace.agent / "settings.json").write_text("{ broken")
    done = workspace.run("pi-extkit", "install", "hello.py")
    assert done.returncode == 1
    assert "settings" in done.stderr
    assert (workspace.agent / "settings.json").read_text() == "{ broken"


@pytest.mark.parametrize(
    ("script", "problem"),
    [(None, "pi is not on PATH"), ("echo 1.8.9", "older than 1.9"), ("exit 1", "does not run")],
)
def test_a_missing_or_old_pi_gets_one_line_that_says_what_to_do(workspace, script, problem):
    command = shutil.which("pi-extkit")
    workspace.env["PATH"] = str(workspace.root)
    if script:
        (workspace.root / "pi").write_text(f"#!/bin/sh\n{script}\n")
        (workspace.root / "pi").chmod(0o755)
    done = workspace.run(command, "install", "hello.py")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert problem in line
    assert "npm install -g" in line


@pytest.mark.parametrize(
    ("source", "cause"),
    [(None, "No such file"), ("x =", "SyntaxError"), ("x = 1", "has no function setup(api)")],
)
def test_a_file_that_cannot_load_is_refused_with_the_cause(workspace, source, cause):
    if source:
        (workspace.project / "bad.py").write_text(source)
    done = workspace.run("pi-extkit", "run", "bad.py")
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_missing_import_says_how_to_add_a_library_wherever_it_shows(workspace):
    file = workspace.project / "hello.py"
    workspace.load(file)
    file.write_text("import absent.part")
    hint = f"'absent'. Add the library that provides it with `{add_command()}`"
    for words in ["install", "hello.py"], ["run", "hello.py"], ["doctor"]:
        done = workspace.run("pi-extkit", *words)
        assert done.returncode == 1
        assert hint in done.stdout + done.stderr
    pi = workspace.start(columns=500)
    pi.command("/hello")
    pi.see(hint)

    file.write_text("import json.absent")
    assert workspace.run("pi-extkit", "run", "hello.py").stderr.endswith("'json.absent'\n")


def test_run_tries_a_file_with_no_install_and_reload_takes_up_edits(workspace):
    pi = workspace.start("--", "--no-session", "hi", program=["pi-extkit", "run", "hello.py"])
    pi.see("reply 1")
    greets(pi)
    pi.see_idle()
    (workspace.project / "hello.py").write_text(HELLO.replace("world", "edited"))
    pi.command("/reload")
    pi.see("Reloaded")
    greets(pi, "edited")
    pi.command("/quit")
    assert pi.process.wait(30) == 0
    assert "printed" in (workspace.agent / "extkit" / "worker.log").read_text()
    assert "packages" not in workspace.settings
    assert workspace.sessions() == list(workspace.root.glob("tmp/pi-extkit-*")) == []


def test_doctor_passes_a_healthy_install_and_names_the_log(workspace):
    workspace.run("pi-extkit", "install", "hello.py")
    done = workspace.run("pi-extkit", "doctor")
    *findings, log = done.stdout.splitlines()
    assert done.returncode == 0
    assert [line.split(":")[0] for line in findings[:5]] == [
        f"ok    {subject}" for subject in ("pi", "registration", "seams", "worker", "settings")
    ]
    assert Path(log.removeprefix("Log: ")) == workspace.agent / "extkit" / "worker.log"


def test_a_name_that_is_no_extension_is_refused_before_anything_changes(workspace):
    done = workspace.run("pi-extkit", "install", "hello.py", "no-such")
    assert done.returncode == 1
    assert "no-such is neither a .py file nor an installed extension package" in done.stderr
    assert "packages" not in workspace.settings


@pytest.mark.parametrize(
    ("damage", "finding", "fix"),
    [
        (lambda w: w.configure(packages=[]), "registration: pi does not list", AGAIN),
        (lambda w: (w.project / "hello.py").write_text("1 / 0"), "worker: hello does not", AGAIN),
        (
            lambda w: shutil.rmtree(w.agent / "extkit/packages/hello/spare"),
            "registration: /",
            "uninstall hello",
        ),
        (lambda w: w.configure(hello={"nam": 1}), 'settings: hello: setting "nam"', "Correct it"),
        (lambda w: (w.agent / "settings.json").write_text("{"), "settings: ", "Correct it"),
    ],
    ids=["registration", "worker", "damaged", "setting", "settings file"],
)
def test_doctor_says_how_to_fix_each_finding(workspace, damage, finding, fix):
    workspace.load(workspace.project / "hello.py")
    damage(workspace)
    done = workspace.run("pi-extkit", "doctor")
    assert done.returncode == 1
    assert fix in done.stdout.split(f"FAIL  {finding}")[1].splitlines()[1]


@pytest.fixture
def program(workspace):
    """A program of the project's. It leaves `ran` beside itself."""
    file = workspace.project / "program"
    file.write_text('#!/bin/sh\ntouch "$(dirname "$0")/ran"\n')
    file.chmod(0o755)
    return file


@pytest.mark.parametrize("why", ["never", "not asked", "refused", "no settings"])
def test_doctor_starts_a_projects_python_only_if_pi_would(workspace, program, why):
    assert workspace.run("pi-extkit", "install", "-l", "hello.py").returncode == 0
    record = workspace.project / ".pi/extkit/packages/hello/registration.json"
    record.write_text(json.dumps({**json.loads(record.read_text()), "python": str(program)}))
    default = {"not asked": "ask", "refused": "always"}.get(why, "never")
    workspace.configure(defaultProjectTrust=default)
    if why == "refused":
        trust(workspace, False)
    if why == "no settings":  # pi then calls the project trusted, and loads nothing from it.
        (workspace.project / ".pi/settings.json").unlink()
    done = workspace.run("pi-extkit", "doctor")
    assert not (workspace.project / "ran").exists()
    assert done.returncode == 1
    assert ("pi does not list" if why == "no settings" else "pi does not trust") in done.stdout


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_an_untrusted_project_is_neither_approved_nor_changed(workspace, program, verb):
    """To list a package from npm, pi runs the `npmCommand` of a project that is approved."""
    workspace.configure(packages=["npm:absent"], npmCommand=["true"])
    settings = workspace.project / ".pi" / "settings.json"
    settings.parent.mkdir()
    settings.write_text(before := json.dumps({"npmCommand": [str(program)]}))
    done = workspace.run("pi-extkit", verb, "-l", "hello.py")
    assert not (workspace.project / "ran").exists()
    assert done.returncode == 1
    assert "pi does not trust" in done.stderr
    assert (list(settings.parent.iterdir()), settings.read_text()) == ([settings], before)


@pytest.mark.parametrize(("answer", "reads"), [("no", False), ("yes", True)])
def test_doctor_reads_a_projects_settings_as_the_users_trust_extension_decides(
    workspace, answer, reads
):
    """Those settings also name the shell that an extension's own check may start."""
    decides = f'pi.on("project_trust", () => ({{ trusted: "{answer}" }}));'
    workspace.load(workspace.javascript("decides", decides), workspace.project / "hello.py")
    trust(workspace, not reads)
    (workspace.project / ".pi").mkdir()
    (workspace.project / ".pi" / "settings.json").write_text('{"hello": {"nam": 1}}')
    done = workspace.run("pi-extkit", "doctor")
    assert ('setting "nam"' if reads else "settings: valid") in done.stdout


def test_two_extensions_install_together_in_a_new_project(workspace):
    (workspace.project / "other.py").write_text("def setup(api): pass")
    done = workspace.run("pi-extkit", "install", "-l", "hello.py", "other.py")
    assert done.returncode == 0, done.stderr
    assert len(json.loads((workspace.project / ".pi/settings.json").read_text())["packages"]) == 2
