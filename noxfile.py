"""Every check and task. `nox` and `nox -s slow` run all the tests; `nox --list` names the rest.

`--parallel` belongs on the command line. As an option here, it would take the terminal away from
the demo.

Our packages are installed from files, never by name: the features' names belong to other
projects on PyPI.
"""

import os
import re
import shutil
from pathlib import Path

import nox

nox.needs_version = ">=2026.12.24"
nox.options.default_venv_backend = "uv|venv"
nox.options.download_python = "never"
nox.options.error_on_missing_interpreters = True

PI, OLDEST_PI = "1.12.0", "1.9.1"
PYTHON = "3.15"
PYTHONS = [PYTHON, "3.15t", "3.16"]  # With the free-threaded build and the next pre-release.
FEATURES = ["cc-steer", "bang", "clutch"]
PACKAGES = ["core", *FEATURES]
BRIDGE = "packages/core/src/pi_extkit/pi/bridge"
BRIDGE_TESTS = "packages/core/tests/bridge"
IN_PI = "*_in_pi.py"
WITH_PI = ["tests", *map(str, sorted(Path().glob(f"packages/*/tests/{IN_PI}")))]
CACHE = Path(".cache").resolve()
DIST = Path("dist")
ROOT = nox.project.load_toml("pyproject.toml")
BUN = "1.5.0"
TYPESCRIPT = "typescript@7.1.2"
NODE_TOOLS = [TYPESCRIPT, "@types/node@26", "prettier@3.10.3"]
RATTLER = "py-rattler>=0.30"  # The toolchain fetches programs from conda-forge with it.


def project(folder: str) -> dict:
    return nox.project.load_toml(f"packages/{folder}/pyproject.toml")["project"]


def wheels(*folders: str) -> list[Path]:
    stems = (re.sub(r"[-.]", "_", project(folder)["name"]) for folder in folders)
    return [next(DIST.glob(f"{stem}-*.whl")) for stem in stems]


def install_sources(session: nox.Session, *more: str) -> None:
    session.install(*(f"--editable=packages/{folder}" for folder in PACKAGES), *more)


def fetch(session: nox.Session, *words: str) -> str:
    return session.run("python", "tools/toolchain.py", *words, silent=True, stderr=None).strip()


def use_pi(session: nox.Session, version: str = PI, *npm_packages: str) -> None:
    """Put Node 26 and this pi on the session's PATH."""
    found = fetch(session, "pi", version, *npm_packages)
    session.env["PATH"] = os.pathsep.join([found, session.env.get("PATH") or os.environ["PATH"]])
    session.env["NODE_COMPILE_CACHE"] = str(CACHE / "node-compile")


def use_programs(session: nox.Session, *programs: str) -> None:
    """Put these on the session's PATH, behind what is there."""
    for program in programs:
        session.env["PATH"] += os.pathsep + str(Path(fetch(session, program)).parent)


def npm_install(session: nox.Session, source: str) -> None:
    """Install what the `package.json` in `source` lists, in the cache under that name."""
    folder = CACHE / Path(source).name
    folder.mkdir(exist_ok=True)
    shutil.copy(f"{source}/package.json", folder)
    options = "--ignore-scripts", "--no-audit", "--legacy-peer-deps"
    session.run("npm", "install", "--prefix", folder, *options, external=True, silent=True)


def pytest(
    session: nox.Session,
    folders: list[str],
    *arguments: str,
    pi: str = PI,
    pins: tuple[str, ...] = (),
    binary: bool = False,
) -> None:
    """Run tests against the built wheels of `folders`."""
    session.install(*wheels(*folders), *pins, *nox.project.dependency_groups(ROOT, "test"))
    use_pi(session, pi, TYPESCRIPT)
    if binary:
        session.env["PATH"] = fetch(session, "binary", pi, BUN) + os.pathsep + session.env["PATH"]
    # These tests wait about as long as they compute.
    workers = min(2 * (os.cpu_count() or 1), 8)
    options = "-q", f"-n={workers}", "--dist=worksteal", "--maxfail=8"
    session.run("pytest", *options, *arguments, *session.posargs)


@nox.session(default=False, allow_parallel=True)
def toolchain(session: nox.Session) -> None:
    """Fetch Node, pi and the old Node once, for the sessions that run side by side."""
    session.install(RATTLER)
    use_pi(session, PI, *NODE_TOOLS)
    fetch(session, "old-node")


@nox.session(requires=["build", "toolchain"], allow_parallel=True)
def real(session: nox.Session) -> None:
    """Every feature in real pi, alone and together."""
    pytest(session, PACKAGES, *WITH_PI, "-m", "not (slow or install)")


@nox.session(default=False, requires=["build", "toolchain"])
def slow(session: nox.Session) -> None:
    """The remaining tests: installs, upgrades, `doctor`, faults, large inputs and a short soak."""
    session.install("pip>=26.3", "pipx>=1.22")
    pytest(session, PACKAGES, *WITH_PI, "-m", "slow or install")


@nox.session(requires=["toolchain"], allow_parallel=True)
def lint(session: nox.Session) -> None:
    """ruff, strict mypy, the import contracts, and tsc and prettier on the bridge."""
    install_sources(session, *nox.project.dependency_groups(ROOT, "lint", "test"))
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("mypy", "--platform=darwin")
    session.run("lint-imports")
    use_pi(session, PI, *NODE_TOOLS)
    scripts = BRIDGE, "installer", "extensions"
    session.run("prettier", "--check", "--print-width=100", *scripts, BRIDGE_TESTS, external=True)
    beside_types = CACHE / "pi" / PI / "checked"  # tsc finds pi's types in the folder above.
    shutil.rmtree(beside_types, ignore_errors=True)
    for folder in scripts:
        shutil.copytree(folder, beside_types / Path(folder).name)
    for file in "tools/tsconfig.json", f"{BRIDGE}/package.json":
        shutil.copy(file, beside_types)
    session.run("tsc", "--project", beside_types, external=True)


@nox.session(requires=["toolchain"], allow_parallel=True)
def workflows(session: nox.Session) -> None:
    """actionlint on the GitHub workflows."""
    session.install(RATTLER)
    session.run(
        fetch(session, "actionlint"), *Path(".github/workflows").glob("*.yml"), external=True
    )


@nox.session(allow_parallel=True)
def build(session: nox.Session) -> None:
    """Fill dist/ with our wheels and sdists, and the wheels that they need on this Python."""
    if os.environ.get("USE_BUILT_DIST"):  # A release tests the very files that it publishes.
        return
    shutil.rmtree(DIST, ignore_errors=True)
    session.install("build>=1.6", "hatchling>=1.33", "pip>=26.3")
    for folder in PACKAGES:
        options = "--no-isolation", "--outdir", DIST, f"packages/{folder}"
        session.run("python", "-m", "build", *options, silent=True)
    session.run("pip", "download", "--dest", DIST, *wheels(*PACKAGES), silent=True)


@nox.session(python=[PYTHON], requires=["build"], allow_parallel=True)
@nox.parametrize("folder", PACKAGES, ids=PACKAGES)
def unit(session: nox.Session, folder: str) -> None:
    """One package's fake-host tests, with only core beside it."""
    session.install(*wheels(*{"core", folder}), *nox.project.dependency_groups(ROOT, "unit"))
    session.run("pytest", "-q", f"packages/{folder}", f"--ignore-glob={IN_PI}", *session.posargs)


@nox.session(default=False, python=PYTHONS, requires=["build", "toolchain"])
@nox.parametrize("pi", [OLDEST_PI, PI], ids=["oldest", "pinned"])
def cross(session: nox.Session, pi: str) -> None:
    """Everything but the installs, on each Python and pi."""
    pytest(session, PACKAGES, "-m", "not install", pi=pi)


@nox.session(default=False, python=PYTHON, requires=["build", "toolchain"])
def oldest(session: nox.Session) -> None:
    """Everything, on the oldest pi and dependencies that we declare."""
    ours = {project(folder)["name"] for folder in PACKAGES}
    declared = [line for folder in PACKAGES for line in project(folder)["dependencies"]]
    declared += project("core")["optional-dependencies"]["testing"]
    floors = (re.match(r"([\w-]+)>=([\w.]+)", line).groups() for line in declared)
    pins = tuple({f"{name}=={floor}" for name, floor in floors if name not in ours})
    pytest(session, PACKAGES, "-m", "not install", pi=OLDEST_PI, pins=pins)


@nox.session(default=False)
def demo(session: nox.Session) -> None:
    """Try all three in real pi with a scripted model. Without a terminal, it plays itself."""
    install_sources(session, "pyte", RATTLER)
    use_pi(session)
    session.run("python", "-m", "demo", *session.posargs)


@nox.session(default=False, requires=["build", "toolchain"])
def newest(session: nox.Session) -> None:
    """Everything, on the newest pi."""
    pytest(session, PACKAGES, "-m", "not install", pi="latest")


@nox.session(default=False, requires=["build", "toolchain"])
def bun(session: nox.Session) -> None:
    """All three in pi's standalone binary, which runs on Bun."""
    together = "tests/test_together.py", "tests/test_shell_together.py"
    pytest(session, PACKAGES, "tests/bun_binary.py", *together, binary=True)


@nox.session(default=False, requires=["build", "toolchain"])
def neighbours(session: nox.Session) -> None:
    """All three beside much-used pi extensions from npm, and plan mode with large toolchains."""
    session.install(RATTLER)
    use_pi(session)
    npm_install(session, "neighbours")
    npm_install(session, "neighbours/toolchains")
    use_programs(session, "go", "cargo", "java", "gradle", "gh", "sshd")
    session.install("pip")
    pytest(session, PACKAGES, "neighbours")


@nox.session(default=False, requires=["build", "toolchain"])
def soak(session: nox.Session) -> None:
    """2,000 random actions. SOAK_SEED picks another sequence."""
    session.env["SOAK_ACTIONS"] = "2000"
    pytest(session, PACKAGES, "tests/test_soak.py", "-rP")


@nox.session(default=False, requires=["build", "toolchain"])
def bench(session: nox.Session) -> None:
    """Real pi with and without our packages. Arguments: see `nox -s bench -- --help`."""
    session.install(*wheels(*PACKAGES), "psutil", "pyte", RATTLER)
    use_pi(session)
    npm_install(session, "benchmarks")
    use_programs(session, "bwrap", "socat", "rg")  # The peer of our sandbox needs these.
    session.run("python", "-m", "benchmarks", *session.posargs)


@nox.session(default=False)
def picture(session: nox.Session) -> None:
    """Make the README's picture from the demo."""
    session.notify("demo", ["--picture", "docs/demo.svg"])


@nox.session(default=False)
def generate(session: nox.Session) -> None:
    """Write the declarations, the bridge's types and the API's pages again, from the source."""
    install_sources(session, "pytest")
    session.run("python", "tools/protocol.py")
    session.run("python", "tools/reference.py")
    for folder in FEATURES:
        (file,) = Path("packages", folder).glob("src/*/declaration.json")
        declared = session.run("pi-extkit", "declare", folder, file.parent.name, silent=True)
        file.write_text(declared, encoding="utf-8")
