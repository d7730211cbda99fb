"""Check a release tag against the version and the changelog, and set its artifacts apart.

Usage: release.py TAG   (after `nox -s build`; fills `release/`)
"""

import re
import shutil
import sys
import tomllib
from pathlib import Path


def check(root: Path, tag: str) -> tuple[str, str, str]:
    """Return the distribution, the version and the release notes."""
    name, _, version = tag.rpartition("-v")
    for file in root.glob("packages/*/pyproject.toml"):
        project = tomllib.loads(file.read_text(encoding="utf-8"))
        if project["project"]["name"] == name:
            break
    else:
        raise SystemExit(f"{tag} is not <distribution>-vX.Y.Z for a package of this repository")
    source = file.parent / project["tool"]["hatch"]["version"]["path"]
    if f'__version__ = "{version}"' not in source.read_text(encoding="utf-8").splitlines():
        raise SystemExit(f"{source} does not have the version {version}")
    changelog = (file.parent / "CHANGELOG.md").read_text(encoding="utf-8")
    heading, _, notes = [*re.split(r"^## ", changelog, flags=re.M), ""][1].partition("\n")
    if heading.split()[:1] != [version] or not notes.strip():
        raise SystemExit(f"the changelog of {name} does not begin with notes for {version}")
    return name, version, notes.strip() + "\n"


def main(tag: str) -> None:
    name, version, notes = check(Path(), tag)
    stem = f"{re.sub(r'[-.]', '_', name)}-{version}"
    Path("release/files").mkdir(parents=True)
    Path("release/notes.md").write_text(notes, encoding="utf-8")
    for artifact in f"{stem}.tar.gz", f"{stem}-py3-none-any.whl":
        shutil.copy(Path("dist", artifact), "release/files")
    print(f"name={name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
