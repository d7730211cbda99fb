"""Fetch the programs that the checks need into `.cache`.

toolchain.py PI_VERSION [NPM_PACKAGE ...]   prints the folders to put on PATH for Node and pi
toolchain.py PROGRAM                        prints the path of actionlint, go or cargo
"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CACHE = Path(__file__).resolve().parent.parent / ".cache"
PROGRAMS = {"actionlint": "actionlint", "go": "go-nocgo", "cargo": "rust"}
OLDEST_NODE = (22, 19)


def is_recent(node: str | None) -> bool:
    if node is None:
        return False
    printed = subprocess.run(
        [node, "--version"], capture_output=True, text=True, check=False
    ).stdout
    return tuple(map(int, re.findall(r"\d+", printed)[:2])) >= OLDEST_NODE


def from_conda_forge(program: str, spec: str) -> Path:
    """Return the path of `program`, installing `spec` the first time."""
    prefix = CACHE / program
    if not (prefix / "installed.txt").exists():
        import rattler

        async def install() -> None:
            records = await rattler.solve(
                ["conda-forge"],
                [spec],
                gateway=rattler.Gateway(cache_dir=CACHE / "conda" / "index"),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            packages = CACHE / "conda" / "packages"
            await rattler.install(records, prefix, cache_dir=packages, show_progress=False)

        print(f"Fetching {spec} from conda-forge...", file=sys.stderr)
        asyncio.run(install())
        (prefix / "installed.txt").write_text(spec)
    return prefix / "bin" / program


def node_folders() -> list[str]:
    """Return nothing if the Node on PATH will do."""
    if is_recent(shutil.which("node")) and shutil.which("npm"):
        return []
    return [str(from_conda_forge("node", "nodejs >=22.19,<23").parent)]


def fetch_pi(version: str, *extras: str) -> None:
    folders = node_folders()
    prefix = CACHE / "pi" / version
    wanted = [f"@earendil-works/pi-coding-agent@{version}", *extras]
    record = prefix / "installed.txt"
    installed = record.read_text().split() if record.exists() else []
    if version == "latest" or not set(wanted) <= set(installed):
        prefix.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", *wanted],
            env={**os.environ, "PATH": os.pathsep.join([*folders, os.environ["PATH"]])},
            stdout=sys.stderr,
            check=True,
        )
        record.write_text("\n".join({*installed, *wanted}))
    print(os.pathsep.join([str(prefix / "node_modules" / ".bin"), *folders]), flush=True)


if __name__ == "__main__":
    if spec := PROGRAMS.get(sys.argv[1]):
        print(shutil.which(sys.argv[1]) or from_conda_forge(sys.argv[1], spec))
    else:
        fetch_pi(*sys.argv[1:])
    # rattler's threads can abort an interpreter that is shutting down.
    sys.stdout.flush()
    os._exit(0)
