"""Closes the sandbox around this process, and then starts the shell.

Any failure ends the process before the shell starts.
"""

import _signal  # type: ignore[import-not-found]
import marshal
import posix
import sys
from _blake2 import blake2s

TYPE_CHECKING = False
if TYPE_CHECKING:
    from clutch.sandbox.policy import Policy


def load(file: str) -> Policy:
    """The file lies in a temporary folder, so it counts only if its name is its digest."""
    with open(file, "rb", buffering=0) as source:
        content = source.read()
    if not file.endswith(blake2s(content).hexdigest()):
        sys.exit(f"The command did not run: {file} has been changed.")
    policy: Policy = marshal.loads(content)
    return policy


def locate(program: str, variables: dict[bytes, bytes]) -> str:
    if "/" in program:
        return program
    search = variables.get(b"PATH", b"/bin:/usr/bin").decode(errors="surrogateescape")
    paths = (f"{folder}/{program}" for folder in search.split(":") if folder)
    return next((path for path in paths if posix.access(path, posix.X_OK)), f"/bin/{program}")


def launch(file: str, shell: str, command: bytes, variables: dict[bytes, bytes]) -> None:
    policy = load(file)
    for key, text in policy["environment"].items():
        name, value = key.encode(), text.encode(errors="surrogateescape")
        variables[name] = value.replace(b"$" + name, variables.get(name, b"")).strip()
    words: list[str | bytes] = [*policy["wrapper"], shell, "-c", command]
    program = locate(str(words[0]), variables)
    # Python ignores these, and then `yes | head` would behave oddly.
    for number in _signal.SIGPIPE, _signal.SIGXFSZ:
        _signal.signal(number, _signal.SIG_DFL)
    if not policy["wrapper"]:
        from .linux import confine

        if (listener := confine(policy)) is not None or policy["own_network"]:
            shell_id = posix.posix_spawn(program, words, variables)
            from .supervise import serve  # It gets ready while the shell starts.

            serve(listener, shell_id, policy)
    posix.execve(program, words, variables)


def main() -> None:
    """Follow a shell, which names the policy, itself and its LC_CTYPE, and sends the command."""
    _, file, shell, ctype = sys.argv[1:]
    variables = dict(posix.environ)
    variables.pop(b"LC_CTYPE", None)  # Python's start-up may have set it.
    if ctype:
        variables[b"LC_CTYPE"] = ctype.encode(errors="surrogateescape")
    with open(3, "rb", buffering=0) as source:
        command = source.read().removesuffix(b"\n")
    launch(file, shell, command, variables)
