"""Checks, in the user's own pi, that an extension can run."""

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pi_extkit.codec import encode
from pi_extkit.pi import installed, registration
from pi_extkit.pi.program import HOW_TO_TRUST, Pi, PiError, approval
from pi_extkit.pi.registration import Json, Source

_REINSTALL = "Install {} and pi-extkit again, together, from their repository or wheels."


@dataclass(frozen=True)
class Finding:
    """The result of one check. It is a problem if it has a `fix`."""

    subject: str
    result: str
    fix: str = ""


Check = Callable[[str | None], Finding]
"""An extension's own check. It gets the path of pi's shell."""


def examine(name: str | None, checks: tuple[Check, ...] = ()) -> Iterator[Finding]:
    """Check the extension called `name`, or all that are registered or installed."""
    try:
        pi = Pi()
        yield Finding("pi", f"{pi.version} at {pi.path}")
        both = [*registration.registered(local=True), *registration.registered(local=False)]
        folders = [folder for folder in dict.fromkeys(both) if name in (None, folder.name)]
        trusted = Path(".pi").exists() and pi.trusts_project()
        known = registration.listed(pi, trusted=trusted)
        for folder in folders:
            if registration.is_local(folder) and not trusted:
                passed_over = f"{folder} is not checked, as pi does not trust this project"
                yield Finding("registration", passed_over, HOW_TO_TRUST)
            else:
                yield from _examine_one(
                    pi, folder, folder.resolve() in known, trusted, name, checks
                )
        names = {folder.name for folder in folders}
        for package in sorted(known):
            bundled = [one for one in registration.bundled(package) if name in (None, one[1].name)]
            if bundled:
                yield Finding("pi package", str(package))
            for record, source in bundled:
                names.add(source.name)
                yield from _try_out(pi, record, source, trusted, name, checks, record["advice"])
        yield from _unregistered(name, names)
        if not name:
            yield Finding("Python", sys.executable)
            yield Finding("libraries", f"to add one, run: {installed.add_command()}")
    except PiError as error:
        yield Finding("pi", "cannot be used", str(error))


def _unregistered(name: str | None, registered: set[str]) -> Iterator[Finding]:
    if name:
        if not registered:
            yield Finding("registration", f"{name} is not registered", f"Run: {name} install")
        return
    available = installed.extensions()
    if not registered:
        fix = "Run: pi-extkit install" + ("" if available else " FILE.py")
        yield Finding("registration", "no extension is registered", fix)
    elif unused := [one for one in available if one not in registered]:  # That may be a choice.
        how = shlex.join(["pi-extkit", "install", *unused])
        yield Finding("not registered", f"{', '.join(unused)} (to add: {how})")


def _examine_one(
    pi: Pi,
    folder: Path,
    is_listed: bool,
    trusted: bool,
    name: str | None,
    checks: tuple[Check, ...],
) -> Iterator[Finding]:
    try:
        record, source = registration.read(folder)
        paths = [record[key] for key in ("python", "bridge", "declaration")]
    except (OSError, ValueError, LookupError, TypeError) as error:
        damage = f"{folder} is damaged ({type(error).__name__}: {error})"
        yield Finding("registration", damage, _advice(folder, name, ""))
        return
    again = _advice(folder, name, source.target)
    if not is_listed:
        yield Finding("registration", f"pi does not list {folder}", again)
        # pi trusts any project that has no settings, because it loads nothing from one.
        if registration.is_local(folder):
            return
    elif gone := [path for path in paths if not os.path.exists(path)]:
        yield Finding("registration", f"{gone[0]} has gone", again)
    else:
        yield Finding("registration", str(folder))
    is_file = source.target.endswith(".py")
    first = f"Correct {source.target}." if is_file else _REINSTALL.format(source.name)
    yield from _try_out(pi, record, source, trusted, name, checks, f"{first} {again}")


def _try_out(
    pi: Pi,
    record: Json,
    source: Source,
    trusted: bool,
    name: str | None,
    checks: tuple[Check, ...],
    fix: str,
) -> Iterator[Finding]:
    """Start the extension and run its own checks. `fix` says what to do if it does not start."""
    report = _start_worker(pi, record, source, trusted)
    yield from _read_report(source, record, report, fix)
    if name:
        yield from (check(report["shell"]) for check in checks)
    else:
        yield from _announced_checks(source.name, report["shell"])


def _advice(folder: Path, name: str | None, target: str) -> str:
    """Say how to register `folder` again, with the command that the user has just run."""
    scope = " -l" if registration.is_local(folder) else ""
    if name:
        return f"Run: {name} install{scope}"
    if target.endswith(".py"):
        return f"Run: pi-extkit install{scope} {shlex.quote(target)}"
    if folder.name in installed.extensions():
        return f"Run: pi-extkit install{scope} {folder.name}"
    return (
        f"Register it again from where it is installed, or run: "
        f"pi-extkit uninstall{scope} {folder.name}"
    )


def _announced_checks(name: str, shell: str | None) -> Iterator[Finding]:
    for point in installed.checks(name):
        try:
            yield point.load()(shell)
        except Exception as error:
            failure = f"{point.value} failed: {type(error).__name__}: {error}"
            yield Finding("check", failure, _REINSTALL.format(name))


def _start_worker(pi: Pi, record: Json, source: Source, trusted: bool) -> Json:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "examination.json")
        file.write_bytes(encode({**vars(source), "registration": record}))
        printed = pi.run(
            *("--mode", "rpc", "--no-session", "--no-extensions", approval(trusted)),
            *("--extension", str(registration.BRIDGE / "doctor.js")),
            env={"PI_EXTKIT_EXAMINATION": str(file), "PI_OFFLINE": "1"},
        )
        report: Json = json.loads(file.read_bytes())
    if "oldNode" in report:
        raise PiError(f"It runs on Node {report['oldNode']}. Install Node 26 or newer.")
    if "seams" not in report:
        raise PiError(f"pi did not run the check: {' '.join(printed.split())[:500]}")
    return {**report, "printed": printed}


def _read_report(source: Source, record: Json, report: Json, fix: str) -> Iterator[Finding]:
    name = source.name
    checked = [seam for seam in report["seams"] if seam["checked"]]
    for seam in (missing := [seam for seam in checked if seam["missing"]]):
        lost = f"pi has changed {seam['name']}, which gives {seam['buys']}"
        yield Finding("seams", lost, "Upgrade pi-extkit.")
    if not missing:
        unchecked = len(report["seams"]) - len(checked)
        yield Finding("seams", f"{len(checked)} are there, and {unchecked} cannot be checked")
    if report.get("cause"):
        yield Finding("worker", f"{name} does not start: {report['cause']}", fix)
        return
    elsewhere = "" if record["python"] == sys.executable else " (not this command's Python)"
    yield Finding("worker", f"{name} starts with {record['python']}{elsewhere}")
    problems = report["notices"]
    problems += [line for line in report["printed"].splitlines() if "settings" in line.lower()]
    for problem in dict.fromkeys(problems):
        yield Finding("settings", problem, "Correct it in pi's settings.json.")
    if not problems:
        yield Finding("settings", "valid")
