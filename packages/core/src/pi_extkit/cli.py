"""The command line that `pi-extkit` and every extension package share."""

import argparse
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pi_extkit import __version__
from pi_extkit.pi import registration
from pi_extkit.pi.doctor import Check, Finding, examine
from pi_extkit.pi.program import Pi, PiError, log_file
from pi_extkit.pi.registration import Source

__all__ = ["Check", "Finding", "main"]

_EXTENSION = "a .py file with a setup(api) function, or the import name of an extension package"


def _parser(name: str, version: str, about: str, *, generic: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=name, description=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"{name} {version}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(verb: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(verb, help=summary, description=summary.capitalize() + ".")

    subject = "an extension" if generic else name
    for verb, summary in ("install", "register {} with pi"), ("uninstall", "remove {} from pi"):
        sub = command(verb, summary.format(subject))
        sub.add_argument("-l", "--local", action="store_true", help="for this project only")
        if generic:
            sub.add_argument("extensions", nargs="+", metavar="EXTENSION", help=_EXTENSION)
    run = command("run", f"start pi with {subject}, without installing it")
    run.add_argument(
        "extensions", nargs="+" if generic else "*", metavar="EXTENSION", help=_EXTENSION
    )
    run.epilog = "Arguments after -- go to pi."
    command("doctor", "check the installation, and say how to fix what is wrong")
    if generic:
        declare = command("declare", "print the declaration.json that a package has to ship")
        declare.add_argument("name", help="its name in pi and in settings.json")
        declare.add_argument("module", help="its import name")
    return parser


def _run(sources: Sequence[Source], arguments: Sequence[str]) -> int:
    command = [Pi().path]
    log_file().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="pi-extkit-") as scratch:
        # What an author's own file prints is worth keeping.
        log_prints = any(not source.shipped for source in sources)
        for source in sources:
            folder = registration.write(source, Path(scratch, source.name), log_prints=log_prints)
            command += ["--extension", str(folder)]
        with subprocess.Popen([*command, *arguments]) as pi:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # pi gets it from the terminal too.
            signal.signal(signal.SIGTERM, lambda *_: pi.terminate())
        return pi.returncode if pi.returncode >= 0 else 128 - pi.returncode


def _doctor(name: str | None, checks: tuple[Check, ...]) -> int:
    healthy = True
    for finding in examine(name, checks):
        print(f"{'FAIL' if finding.fix else 'ok  '}  {finding.subject}: {finding.result}")
        if finding.fix:
            print(f"      {finding.fix}")
            healthy = False
    print(f"Log: {log_file()}")
    return 0 if healthy else 1


def main(
    package: str | None = None,
    version: str = __version__,
    about: str = "Run pi extensions that are written in Python.",
    checks: tuple[Check, ...] = (),
) -> int:
    """Run the command of the extension package with the import name `package`, or core's own."""
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    own = Source.of(package) if package else None
    parser = _parser(own.name if own else "pi-extkit", version, about, generic=own is None)
    options = parser.parse_args(words[:split] or ["--help"])
    if words[split:] and options.command != "run":
        parser.error("only run takes arguments for pi")
    try:
        if options.command == "declare":
            sys.stdout.buffer.write(Source(options.name, options.module).declaration())
            return 0
        if options.command == "doctor":
            return _doctor(own.name if own else None, checks)
        sources = [*filter(None, [own]), *map(Source.of, getattr(options, "extensions", ()))]
        if options.command == "run":
            return _run(sources, words[split + 1 :])
        where = " for this project" if options.local else ""
        for source in sources:
            if options.command == "install":
                registration.install(source, local=options.local)
                print(f"Installed {source.name}{where}. Start pi, or /reload the one that runs.")
            elif registration.uninstall(source.name, local=options.local):
                print(f"Removed {source.name}{where}.")
            else:
                print(f"{source.name} was not installed{where}.")
    except (PiError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return 0
