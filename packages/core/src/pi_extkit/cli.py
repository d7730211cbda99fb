"""The command line that `pi-extkit` and every extension package share."""

import argparse
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pi_extkit import __version__
from pi_extkit.pi import installed, registration
from pi_extkit.pi.doctor import Check, Finding, examine
from pi_extkit.pi.program import Pi, PiError, log_file
from pi_extkit.pi.registration import Source

__all__ = ["Check", "Finding", "main"]

_EXTENSION = "a .py file with a setup(api) function, or the name of an extension package"
_INSTALLED = "every extension package in this Python environment"
_MANAGED = "{} came with `pi install`. Use `pi config` to turn it on or off."


def _parser(name: str, version: str, about: str, *, generic: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=name, description=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"{name} {version}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(verb: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(verb, help=summary, description=summary.capitalize() + ".")

    def extensions(sub: argparse.ArgumentParser, default: str) -> None:
        described = f"{_EXTENSION} (default: {default})"
        sub.add_argument("extensions", nargs="*", metavar="EXTENSION", help=described)

    subject = "extensions" if generic else name
    for verb, summary in ("install", "register {} with pi"), ("uninstall", "remove {} from pi"):
        sub = command(verb, summary.format(subject))
        sub.add_argument("-l", "--local", action="store_true", help="for this project only")
        if generic:
            extensions(sub, _INSTALLED if verb == "install" else "all that are registered")
    run = command("run", f"start pi with {subject}, without installing")
    extensions(run, _INSTALLED if generic else f"only {name}")
    run.epilog = "Arguments after -- go to pi."
    command("doctor", "check the installation, and say how to fix what is wrong")
    if generic:
        declare = command("declare", "print the declaration.json that a package has to ship")
        declare.add_argument("name", help="its name in pi and in settings.json")
        declare.add_argument("module", help="its import name")
    return parser


def _find(word: str) -> Source:
    return Source.of(installed.extensions().get(word, word))


def _everything() -> list[str]:
    if names := list(installed.extensions()):
        return names
    raise PiError(f"No extension package is installed in {sys.prefix}. Name a .py file.")


def _names(words: Sequence[str], *, local: bool) -> list[str]:
    """Return what to uninstall. A registration may have outlived its package, or its folder."""
    registered = [folder.name for folder in registration.registered(local=local)]
    if words:
        return [word if word in registered else _find(word).name for word in words]
    return sorted({*registered, *installed.extensions()})


def _where(local: bool) -> str:
    return " for this project" if local else ""


def _bundled() -> set[str]:
    """Return the extensions that `pi install` brought along with this Python environment."""
    return {source.name for _, source in registration.bundled(Path(sys.prefix).parent)}


def _install(sources: Sequence[Source], local: bool) -> None:
    for source in sources:  # A registration would outlast `pi config` and `pi remove`.
        if source.shipped and source.name in _bundled():
            raise PiError(_MANAGED.format(source.name))
    registration.install(sources, local=local)
    for source in sources:
        print(f"Installed {source.name}{_where(local)}.")
    print("Start pi, or /reload the one that runs.")


def _uninstall(names: Sequence[str], local: bool) -> None:
    removed = registration.uninstall(names, local=local)
    for name in names:
        if name in removed:
            print(f"Removed {name}{_where(local)}.")
        elif name in _bundled():
            print(_MANAGED.format(name))
        else:
            print(f"{name} was not installed{_where(local)}.")
    if not names:
        print(f"Nothing was installed{_where(local)}.")
    for folder in registration.registered(local=not local):
        if folder.name in names:
            how = "globally: uninstall without -l" if local else "for this project: uninstall -l"
            print(f"{folder.name} is still installed {how}.")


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
        named = getattr(options, "extensions", [])
        if options.command == "uninstall":
            _uninstall([own.name] if own else _names(named, local=options.local), options.local)
            return 0
        sources = [own, *map(_find, named)] if own else [*map(_find, named or _everything())]
        if options.command == "run":
            return _run(sources, words[split + 1 :])
        _install(sources, options.local)
    except (PiError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return 0
