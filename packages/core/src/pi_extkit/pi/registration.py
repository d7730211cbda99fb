"""The folder that makes a Python extension a pi package.

It holds no code of the extension: `<name>.js` reads the declaration and the bridge from the
Python environment at every start. `spare/` serves only when that environment has gone.
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pi_extkit.codec import encode
from pi_extkit.pi.declaration import declare
from pi_extkit.pi.program import Pi, PiError, agent_folder

Json = dict[str, Any]
BRIDGE = Path(__file__).with_name("bridge")


@dataclass(frozen=True)
class Source:
    """An extension: a package that ships `declaration.json`, or a single `.py` file."""

    name: str
    target: str

    @classmethod
    def of(cls, what: str | os.PathLike[str]) -> "Source":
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
            "pi": {"extensions": [f"./{source.name}.js"]},
        },
    }
    for name, content in files.items():
        (folder / name).write_bytes(encode(content) + b"\n")
    (folder / ".gitignore").write_text("*\n", encoding="ascii")  # Its paths are this machine's.
    return folder


def _root(*, local: bool) -> Path:
    return (Path(".pi").absolute() if local else agent_folder()) / "extkit" / "packages"


def _scope(*, local: bool) -> list[str]:
    # Asking for this project's settings to change is the trust that pi wants for the one command.
    return ["--local", "--approve"] if local else []


def install(source: Source, *, local: bool) -> Path:
    pi = Pi()
    folder = write(source, _root(local=local) / source.name)
    said = pi.run("install", str(folder), *_scope(local=local))
    if not is_listed(pi, folder):  # pi leaves settings that it cannot read as they are.
        raise PiError(f"pi did not record {source.name}: {' '.join(said.split())[:500]}")
    return folder


def uninstall(name: str, *, local: bool) -> bool:
    """Return whether there was anything to remove."""
    pi = Pi()
    folder = _root(local=local) / name
    existed = folder.exists()
    if local and not Path(".pi").exists():
        return False
    folder.mkdir(parents=True, exist_ok=True)  # pi lists a folder only while it exists.
    listed = is_listed(pi, folder)
    if listed:
        pi.run("remove", str(folder), *_scope(local=local))
    shutil.rmtree(folder)
    return existed or listed


def is_listed(pi: Pi, folder: Path) -> bool:
    trust = "--no-approve" if folder.is_relative_to(_root(local=False)) else "--approve"
    lines = [line.strip() for line in pi.run("list", trust).splitlines()]
    return any(os.path.isabs(line) and Path(line).resolve() == folder.resolve() for line in lines)


def registered() -> Iterator[tuple[Path, Json, Json]]:
    """Yield the folder, record and declaration of each registration, the project's first."""
    for root in dict.fromkeys(_root(local=local) for local in (True, False)):
        for record in sorted(root.glob("*/registration.json")):
            declaration = record.with_name("spare") / "declaration.json"
            yield (
                record.parent,
                json.loads(record.read_bytes()),
                json.loads(declaration.read_bytes()),
            )
