"""The profile for macOS. These tests read it, and do not run it."""

import multiprocessing.util
import tempfile

import pytest

from clutch.sandbox import policy, probe, seatbelt
from clutch.sandbox.kernel import Layers
from clutch.sandbox.places import Places
from pi_extkit import Session

MACOS = Layers(seatbelt=True)


def profile(**rights):
    return policy.make(MACOS, [], {}, **rights)["wrapper"][-1]


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """A temporary folder whose name is as long as macOS makes it, or longer."""
    (folder := tmp_path.resolve() / ("T" * 50)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder


@pytest.fixture
def places(tmp_path, temporary):
    (project := tmp_path.resolve() / "project").mkdir()
    made = Places(Session(cwd=project), MACOS, [])
    yield made
    made.clean_up()


def test_a_path_cannot_become_part_of_the_profile():
    path = '/tmp/") (allow default'
    *parameters, text = policy.make(MACOS, [], {}, [path])["wrapper"]
    assert any(word.endswith(f"={path}") for word in parameters)
    assert path not in text
    assert "(deny network*)" in text and "(allow network" not in text


def test_only_named_services_are_open_and_the_keychain_only_with_the_network():
    for text in profile(), profile(network=True, write=True):
        assert text.index("(deny mach-lookup)") < text.index("(allow mach-lookup (global-name")
        assert "pasteboard" not in text and "(allow mach-lookup)" not in text
    assert "SecurityServer" in profile(network=True) and "SecurityServer" not in profile()


def test_the_agents_socket_is_open():
    *parameters, text = policy.make(MACOS, [], {}, network=True, agents=["/agent"])["wrapper"]
    assert "P0=/agent" in parameters
    assert '(allow network-outbound (subpath (param "P0")))' in text


def test_no_command_gets_more_kept_paths_than_fit_or_than_the_probe_has_tried(places, temporary):
    tried = probe._rules(MACOS, temporary / "closed", temporary / "open")["kept"]
    assert seatbelt.KEPT_BYTES <= len("".join(tried)) < 65_535
    for count, is_open in (100, True), (900, False):
        for number in range(count):
            (temporary / str(number)).touch()
        rules = places.policy("true", network=False, write=False)
        assert (str(temporary) in rules["shared"]) == is_open
        assert len("".join(rules["kept"])) <= seatbelt.KEPT_BYTES
        places.rest()


def test_multiprocessing_binds_its_socket_in_the_private_folder(places, monkeypatch):
    private = places.policy("true", network=False, write=False)["environment"]["TMPDIR"]
    monkeypatch.setattr(multiprocessing.util, "_SUN_PATH_MAX", 92)  # Its value on macOS.
    monkeypatch.setattr(tempfile, "tempdir", private)
    assert multiprocessing.util._get_base_temp_dir(tempfile) == private
