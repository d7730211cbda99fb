"""Fetch the programs that the checks need into `.cache`.

toolchain.py pi VERSION [NPM_PACKAGE ...]   prints the folders to put on PATH for Node and pi
toolchain.py binary VERSION BUN             prints the folder of that pi, compiled with that Bun
toolchain.py old-node                       prints the path of a Node that pi runs on and we do not
toolchain.py PROGRAM                        prints the path of a program in `PROGRAMS`
"""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

CACHE = Path(__file__).resolve().parent.parent / ".cache"
PROGRAMS = {"go": "go-nocgo", "cargo": "rust", "java": "openjdk", "sshd": "openssh"}
PROGRAMS |= {"bwrap": "bubblewrap", "rg": "ripgrep"}
PROGRAMS |= {name: name for name in ("actionlint", "gradle", "gh", "socat")}
"""The conda-forge package of each."""
NODE, OLD_NODE = 26, 22


def from_conda_forge(program: str, package: str, major: int | None = None) -> Path:
    """Return the path of `program`, installing `package` the first time."""
    spec = f"{package} {major}.*" if major else package
    prefix = CACHE / (f"{program}-{major}" if major else program)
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
    if shutil.which("node") and shutil.which("npm"):
        asked = subprocess.run(["node", "--version"], capture_output=True, text=True, check=False)
        if asked.returncode == 0 and int(asked.stdout.lstrip("v").partition(".")[0]) >= NODE:
            return []
    return [str(from_conda_forge("node", "nodejs", NODE).parent)]


def fetch_pi(version: str, *extras: str) -> list[str]:
    """Return the folders that hold pi and Node."""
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
    return [str(prefix / "node_modules" / ".bin"), *folders]


def compile_pi(version: str, bun: str) -> Path:
    """Make pi's standalone binary as its `build:binary` script does, and return its folder."""
    fetch_pi(version, f"bun@{bun}")
    modules = CACHE / "pi" / version / "node_modules"
    package, folder = modules / "@earendil-works" / "pi-coding-agent", modules.parent / "binary"
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(
        [
            next(modules.glob("@oven/bun-*/bin/bun")),
            *("build", "--compile", "--compile-autoload-package-json"),
            *("--no-compile-autoload-bunfig", "--no-compile-autoload-dotenv"),
            *("dist/bun/cli.js", "dist/utils/image-resize-worker.js"),
            *("dist/extensions/codemode/worker.js", "--outfile", folder / "pi"),
        ],
        cwd=package,
        stdout=sys.stderr,
        check=True,
    )
    drawing = "dist/modes/interactive/theme", "dist/modes/interactive/assets"
    for asset in "package.json", "CHANGELOG.md", "docs", "examples", *drawing:
        (package / asset).copy_into(folder)
    return folder


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["pi", version, *extras]:
            print(os.pathsep.join(fetch_pi(version, *extras)))
        case ["binary", version, bun]:
            print(compile_pi(version, bun))
        case ["old-node"]:
            print(from_conda_forge("node", "nodejs", OLD_NODE))
        case [program] if program in PROGRAMS:
            print(shutil.which(program) or from_conda_forge(program, PROGRAMS[program]))
        case _:
            sys.exit(__doc__)
    # rattler's threads can abort an interpreter that is shutting down.
    sys.stdout.flush()
    os._exit(0)
