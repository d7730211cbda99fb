"""What is opened to a command, and what the launcher accepts, without pi."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from clutch.sandbox import policy, script
from clutch.sandbox.places import Places
from clutch.sandbox.probe import probe
from clutch.sandbox.shared import SharedFolders
from pi_extkit import Session


@pytest.fixture
def folders(tmp_path, monkeypatch):
    project, shared = (tmp_path.resolve() / name for name in ("project", "shared"))
    project.mkdir()
    shared.mkdir()
    monkeypatch.setenv("TMPDIR", str(shared))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return project, shared


@pytest.fixture
def places(folders, layers):
    project, shared = folders
    session = Session(cwd=project)
    made = Places(session, layers, [str(shared / "out")])
    yield made
    made.clean_up()


@pytest.fixture
def layers():
    if isinstance(found := probe("/bin/sh"), str):
        pytest.skip(found)
    return found


def test_a_name_that_a_command_once_used_is_kept_when_the_user_takes_it(folders):
    project, folder = folders
    shared = SharedFolders([folder], project, limit=1)
    assert shared.open() == {folder: []}
    for name in "left", "taken":
        (folder / name).touch()
    shared.rest()
    (folder / "draft").touch()
    (folder / "draft").replace(folder / "taken")
    assert shared.open() == {folder: [str(folder / "taken")]}
    shared.rest()
    (folder / "one too many").touch()
    assert shared.open() == {}


def test_a_folder_of_another_user_is_kept_if_anything_in_it_could_change(folders, monkeypatch):
    project, folder = folders
    for name in "open", "closed":
        (folder / name).mkdir()
    (folder / "file").touch()
    monkeypatch.setattr(os, "geteuid", lambda: -1)
    monkeypatch.setattr(
        os, "access", lambda path, mode: mode == os.X_OK and "closed" not in Path(path).name
    )
    assert SharedFolders([folder], project, limit=9).open() == {folder: [str(folder / "open")]}


def test_a_writable_folder_that_has_become_a_link_is_closed(folders, places):
    project, shared = folders

    def writable():
        return places.policy("true", network=False, write=False)["writable"]

    (shared / "out").mkdir()
    assert str(shared / "out") in writable()
    (shared / "out").rmdir()
    (shared / "out").symlink_to(project)
    assert str(shared / "out") not in writable()


def test_an_allowed_folder_that_cannot_be_made_is_left_out(folders, places):
    made, impossible = (folders[0] / name for name in ("build", "x" * 300))
    rules = places.policy("true", network=False, write=False, folders=[made, impossible])
    assert str(made) in rules["writable"] and str(impossible) not in rules["writable"]


@pytest.mark.parametrize("write", [False, True])
def test_the_private_folder_comes_back_after_it_was_cleared_away(places, write):
    places.clean_up()
    places.policy("true", network=False, write=write)
    assert places.root.is_dir()


def test_a_policy_that_was_changed_runs_nothing_and_is_stored_again(tmp_path, layers):
    def run(confined):
        return subprocess.run(["sh", "-c", confined], capture_output=True, text=True, check=False)

    rules = policy.make(layers, [], {"WORD": "ran"})
    waiting = script.wrap("echo $WORD", rules, tmp_path)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes().replace(b"ran", b"bad"))
    assert ((done := run(waiting)).returncode, done.stdout) == (1, "")
    assert "has been changed" in done.stderr
    assert run(script.wrap("echo $WORD", rules, tmp_path)).stdout == "ran\n"


def loaded_by(code, *options):
    program = [sys.executable, *options, "-c", f"import sys; {code}; print(*sys.modules)"]
    return set(subprocess.check_output(program, text=True).split())


def test_the_launcher_does_without_the_modules_that_are_slow_to_load():
    code = f"sys.path.append({str(script.LAUNCHER.parent)!r})"
    code += "; import launcher.start, launcher.linux, launcher.supervise"
    assert not {"os", "ctypes", "struct", "typing"} & loaded_by(code, "-I", "-S")


def test_the_sandbox_is_not_loaded_with_the_package():
    assert "clutch.sandbox" not in loaded_by("import clutch")
