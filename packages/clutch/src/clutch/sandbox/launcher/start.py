"""Closes the sandbox around this process, and then starts the shell.

The arguments are this package's folder, the policy's file, the shell and the caller's LC_CTYPE.
The command arrives on descriptor 3. Any failure ends the process before the shell starts.
"""

import _signal  # type: ignore[import-not-found]
import marshal
import posix
import sys
from _blake2 import blake2s

TYPE_CHECKING = False
if TYPE_CHECKING:
    from clutch.sandbox.policy import Policy


def load(file: str) -> "Policy":
    """The file lies in a temporary folder, so it counts only if its name is its digest."""
    with open(file, "rb", buffering=0) as source:
        content = source.read()
    if not file.endswith(blake2s(content).hexdigest()):
        sys.exit(f"The command did not run: {file} has been changed.")
    policy: Policy = marshal.loads(content)
    return policy


def environment(policy: "Policy", ctype: str) -> dict[bytes, bytes]:
    variables = dict(posix.environ)
    variables.pop(b"LC_CTYPE", None)  # Python's start-up may have set it.
    for key, text in (policy["environment"] | ({"LC_CTYPE": ctype} if ctype else {})).items():
        name, value = key.encode(), text.encode(errors="surrogateescape")
        variables[name] = value.replace(b"$" + name, variables.get(name, b"")).strip()
    return variables


def locate(program: str) -> str:
    if "/" in program:
        return program
    search = posix.environ.get(b"PATH", b"/bin:/usr/bin").decode(errors="surrogateescape")
    paths = (f"{folder}/{program}" for folder in search.split(":") if folder)
    return next((path for path in paths if posix.access(path, posix.X_OK)), f"/bin/{program}")


def main() -> None:
    _, file, shell, ctype = sys.argv[1:]
    with open(3, "rb", buffering=0) as source:
        command = source.read().removesuffix(b"\n")
    policy = load(file)
    words = [*policy["wrapper"], shell, "-c"]
    program, variables = locate(words[0]), environment(policy, ctype)
    # Python ignores these, and then `yes | head` would behave oddly.
    for number in _signal.SIGPIPE, _signal.SIGXFSZ:
        _signal.signal(number, _signal.SIG_DFL)
    if not policy["wrapper"]:
        from .linux import confine

        if (listener := confine(policy)) is not None:
            shell_id = posix.posix_spawn(program, [*words, command], variables)
            from .supervise import serve  # It gets ready while the shell starts.

            serve(listener, shell_id, policy)
    posix.execve(program, [*words, command], variables)
