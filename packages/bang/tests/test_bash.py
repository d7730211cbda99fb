"""Programs and arguments from real bash, with completion files of the tests' own."""

import os

import pytest

import bang
from pi_extkit import Completing, Session
from pi_extkit.testing import FakeHost


@pytest.fixture
def offered(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("BASH_COMPLETION_USER_FILE", str(tmp_path / ".bash_completion"))
    host = FakeHost(bang.setup, session=Session(cwd=tmp_path))

    def offered(line, completion=""):
        (tmp_path / ".bash_completion").write_text(completion)
        groups = host.emit(Completing(text=f"!{line}")).groups
        return [text for texts in groups.values() for text in texts]

    return offered


def replying(words, options=""):
    return f"f() {{ COMPREPLY=({words}); }}; complete {options} -F f tool"


def test_only_programs_are_offered(offered, tmp_path, monkeypatch):
    for name, mode in ("xyrun", 0o755), ("xydata", 0o644), ("xy; rm", 0o755):
        (tmp_path / name).touch(mode)
    (tmp_path / "xyfolder").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path}:{tmp_path}/missing:{os.environ['PATH']}")
    assert offered("xy") == ["xyrun "]
    assert "export " in offered("expor")
    assert offered("cat xy") == []


@pytest.mark.parametrize(
    ("line", "completion", "expected"),
    [
        ("tool a", "complete -W 'ab ac b' tool", ["ab ", "ac "]),
        ("tool x a", """complete -C 'printf %s- "$COMP_POINT"' tool""", ["8-tool-a-x- "]),
        ("tool ", replying("'a ' b=", "-o nospace"), ["a ", "b="]),
        ("tool ", replying(r"'a\ b' '$(c)' $'\e[2J'"), [r"\$\(c\) ", r"a\ b "]),
        ("tool ", "f() { compopt -o filenames; COMPREPLY=(. 'a b'); }; complete -F f tool",
         ["./", r"a\ b "]),
        ("tool --to=a:b", replying("$2-$3-$COMP_CWORD"), ["--to=a:b-:-5 "]),
        ("tool --to=", replying("x$2"), ["--to=x "]),
        ("./bin/tool 'a' \"$HOME\" ", replying('"$COMP_LINE."'), [r"tool\ a\ _\ . "]),
        ("tool ", "f() { complete -W late tool; return 124; }; complete -F f tool", ["late "]),
        ("tool $(a)b", replying("asked"), []),
        ("tool ", "if then", []),
    ],
)  # fmt: skip
def test_each_kind_of_completion_is_asked_as_bash_asks_it(offered, line, completion, expected):
    assert offered(line, completion) == expected


@pytest.mark.parametrize("loader", ["__load_completion", "_comp_load"])
def test_the_installed_package_finds_the_file(offered, tmp_path, monkeypatch, loader):
    (folder := tmp_path / "share/bash-completion").mkdir(parents=True)
    (folder / "bash_completion").write_text(f'{loader}() {{ complete -W loaded "${{!#}}"; }}')
    monkeypatch.setenv("XDG_DATA_DIRS", str(folder.parent))
    assert offered("tool l") == ["loaded "]
