"""The folder that makes a Python extension a pi package.

It holds no code of the extension: `<name>.js` reads the declaration and the bridge from the
Python environment at every start. `spare/` serves only when that environment has gone.
If the environment's files have moved, the script runs this module to write the folder again.
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pi_extkit.codec import encode
from pi_extkit.pi.declaration import declare
from pi_extkit.pi.program import HOW_TO_TRUST, Pi, PiError, agent_folder, approval

Json = dict[str, Any]
BRIDGE = Path(__file__).with_name("bridge")


@dataclass(frozen=True)
class Source:
    """An extension: a package that ships `declaration.json`, or a single `.py` file."""

    name: str
    target: str

    @classmethod
    def of(cls, what: str | os.PathLike[str]) -> Source:
        """Find the extension for a `.py` path or the import name of a package."""
        target = os.fspath(what)
        if target.endswith(".py"):
            path = Path(target).absolute()
            return cls(re.sub(r"[\W_]+", "-", path.stem).strip("-") or "extension", str(path))
        shipped = cls("", target).shipped if target.isidentifier() else None
        if shipped is None:
            raise PiError(f"{target} is neither a .py file nor an installed extension package.")
        return cls(json.loads(shipped.read_bytes())["name"], target)

    @property
    def shipped(self) -> Path | None:
        """The declaration inside the installed package."""
        spec = None if self.target.endswith(".py") else find_spec(self.target)
        path = Path(spec.origin).with_name("declaration.json") if spec and spec.origin else None
        return path if path and path.exists() else None

    def declaration(self) -> bytes:
        """Generate the declaration from the Python definition."""
        try:
            declared = encode(declare(self.name, self.target))
        except Exception as error:
            raise PiError(f"Cannot load {self.target}: {type(error).__name__}: {error}") from error
        return json.dumps(json.loads(declared), indent=2).encode() + b"\n"


def write(source: Source, folder: Path, *, log_prints: bool = False) -> Path:
    """Make `folder` a pi package that runs `source` with this interpreter."""
    shipped = source.shipped
    declaration = shipped.read_bytes() if shipped else source.declaration()
    shutil.rmtree(folder / "spare", ignore_errors=True)
    shutil.copytree(BRIDGE, folder / "spare")
    (folder / "spare" / "declaration.json").write_bytes(declaration)
    shutil.copyfile(BRIDGE / "entry.js", folder / f"{source.name}.js")
    files = {
        "registration.json": {
            "python": sys.executable,
            "bridge": BRIDGE,
            "declaration": shipped or folder / "spare" / "declaration.json",
            "userBase": os.environ.get("PYTHONUSERBASE"),
            "logPrints": log_prints,
        },
        "package.json": {
            "name": source.name,
            "private": True,
            "engines": json.loads((BRIDGE / "package.json").read_bytes())["engines"],
            "pi": {"extensions": [f"./{source.name}.js"]},
        },
    }
    for name, content in files.items():
        (folder / name).write_bytes(encode(content) + b"\n")
    (folder / ".gitignore").write_text("*\n", encoding="ascii")  # Its paths are this machine's.
    return folder


def _root(*, local: bool) -> Path:
    return (Path(".pi").absolute() if local else agent_folder()) / "extkit" / "packages"


def _scope(pi: Pi, *, local: bool) -> list[str]:
    """Return pi's flags for changing the global packages, or those of a project that it trusts."""
    if not local:
        return ["--no-approve"]
    if not pi.trusts_project():
        raise PiError(f"pi does not trust {Path.cwd()}. {HOW_TO_TRUST}")
    # pi trusts a project that has no settings, but would stop once we had written the first.
    return ["--local", "--approve"]


def install(sources: Sequence[Source], *, local: bool) -> None:
    pi = Pi()
    scope = _scope(pi, local=local)
    folders = [write(source, _root(local=local) / source.name) for source in sources]
    said = {folder: pi.run("install", str(folder), *scope) for folder in folders}
    known = listed(pi, trusted=local)
    for folder, answer in said.items():
        if folder.resolve() not in known:  # pi leaves settings that it cannot read as they are.
            raise PiError(f"pi did not record {folder.name}: {' '.join(answer.split())[:500]}")


def uninstall(names: Sequence[str], *, local: bool) -> set[str]:
    """Return the names for which there was anything to remove."""
    pi = Pi()
    if local and not Path(".pi").exists():
        return set()
    scope = _scope(pi, local=local)
    folders = {_root(local=local) / name for name in names}
    removed = {folder.name for folder in folders if folder.exists()}
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)  # pi lists a folder only while it exists.
    known = listed(pi, trusted=local)
    for folder in folders:
        if folder.resolve() in known:
            pi.run("remove", str(folder), *scope)
            removed.add(folder.name)
        shutil.rmtree(folder)
    return removed


def is_local(folder: Path) -> bool:
    return not folder.is_relative_to(_root(local=False))


def listed(pi: Pi, *, trusted: bool) -> set[Path]:
    """Return the resolved folders of pi's global packages and of a `trusted` project's."""
    lines = map(str.strip, pi.run("list", approval(trusted)).splitlines())
    return {Path(line).resolve() for line in lines if os.path.isabs(line)}


def registered(*, local: bool) -> list[Path]:
    """Return the folders of this project's registrations, or of the global ones."""
    return sorted(record.parent for record in _root(local=local).glob("*/registration.json"))


def _declared(file: Path) -> Source:
    declaration = json.loads(file.read_bytes())
    return Source(declaration["name"], declaration["target"])


def read(folder: Path) -> tuple[Json, Source]:
    """Return a registration's record, and the extension that it runs."""
    source = _declared(folder / "spare" / "declaration.json")
    return json.loads((folder / "registration.json").read_bytes()), source


def bundled(package: Path) -> list[tuple[Json, Source]]:
    """Return the same for each extension of a pi package that has built its own environment.

    Such a package registers nothing. It lists its records in `.registrations.json`, each with the
    `advice` to give when it fails.
    """
    file = package / ".registrations.json"
    if not file.exists():
        return []
    try:
        records = json.loads(file.read_bytes())
        return [(record, _declared(Path(record["declaration"]))) for record in records]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise PiError(f"{file} is damaged ({error}). Install its package again.") from error


if __name__ == "__main__":
    moved = Path(sys.argv[1])
    write(read(moved)[1], moved)
