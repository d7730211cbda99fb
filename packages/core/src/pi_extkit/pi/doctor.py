"""Checks, in the user's own pi, that an extension can run."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pi_extkit.codec import encode
from pi_extkit.pi import registration
from pi_extkit.pi.program import Pi, PiError
from pi_extkit.pi.registration import Json


@dataclass(frozen=True)
class Finding:
    """The result of one check. It is a problem if it has a `fix`."""

    subject: str
    result: str
    fix: str = ""


Check = Callable[[str | None], Finding]
"""An extension's own check. It gets the path of pi's shell."""


def examine(name: str | None, checks: tuple[Check, ...] = ()) -> Iterator[Finding]:
    """Check the extension called `name`, or all that are registered."""
    try:
        pi = Pi()
        yield Finding("pi", f"{pi.version} at {pi.path}")
        found = [one for one in registration.registered() if name in (None, one[0].name)]
        if not found:
            fix = f"Run: {name} install" if name else ""
            yield Finding("registration", f"{name or 'no extension'} is not registered", fix)
        for folder, record, declaration in found:
            yield _check_registration(pi, folder, record)
            report = _start_worker(pi, record, declaration)
            yield from _read_report(folder.name, record, report)
            yield from (check(report["shell"]) for check in checks)
    except PiError as error:
        yield Finding("pi", "cannot be used", str(error))
    except ValueError as error:
        yield Finding("registration", f"is damaged ({error})", "Run the install command again.")


def _check_registration(pi: Pi, folder: Path, record: Json) -> Finding:
    again = f"Run: {folder.name} install (with -l if it is for this project)"
    if not registration.is_listed(pi, folder):
        return Finding("registration", f"pi does not list {folder}", again)
    for path in record["python"], record["bridge"], record["declaration"]:
        if not os.path.exists(path):
            return Finding("registration", f"{path} has gone", again)
    return Finding("registration", str(folder))


def _start_worker(pi: Pi, record: Json, declaration: Json) -> Json:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "examination.json")
        file.write_bytes(encode({**declaration, "registration": record}))
        printed = pi.run(
            *("--mode", "rpc", "--no-session", "--no-extensions"),
            *("--extension", str(registration.BRIDGE / "doctor.js")),
            env={"PI_EXTKIT_EXAMINATION": str(file), "PI_OFFLINE": "1"},
        )
        report: Json = json.loads(file.read_bytes())
    if "supported" not in report:
        raise PiError(f"pi did not run the check: {' '.join(printed.split())[:500]}")
    return {**report, "printed": printed}


def _read_report(name: str, record: Json, report: Json) -> Iterator[Finding]:
    if not report["supported"]:
        yield Finding("pi", "lacks what the bridge needs", "Upgrade pi-extkit.")
    if report.get("cause"):
        fix = f"Install {name} and pi-extkit again, together, then run: {name} install"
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
