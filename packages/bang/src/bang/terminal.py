"""`# tty`: which commands get the terminal, and which are told that they could."""

import re
import threading

from bang.marks import marks
from pi_extkit import Host, OnTerminal, ShellCommand, ShellFailed, ShellFinished, Span

REFUSAL = (
    "not run. `# tty` needs a terminal on this machine, and another extension runs your commands "
    "elsewhere, or this system has none to give."
)
ADVICE = "That command seems to need a terminal. To give it one, end it with `# tty`."
HINT = "Is it waiting for keys? Cancel it, and run it again with `# tty` at the end."
HINT_SECONDS = 2
WANTED_ONE = (
    r"\b(not|n't|no|without|requires?|needs?|from|to) (an? )?(interactive |controlling )?"
    r"(tty|terminal)\b|terminal is required|/dev/tty\b|inappropriate ioctl|opening terminal"
    r"|could not read (username|password)|terminal prompts disabled|terminal is dumb"
    r"|stdin is not interactive|can not control echo|problem with the editor"
)


def grant(line: ShellCommand, host: Host) -> OnTerminal | None:
    return OnTerminal(refusal=REFUSAL) if "tty" in marks(line.command) else None


def advise(failed: ShellFailed, host: Host) -> None:
    if re.search(WANTED_ONE, failed.tail, re.IGNORECASE) and "tty" not in marks(failed.command):
        host.notify(ADVICE, "warning")


class Hint:
    """Names `# tty` above the editor while a command without it keeps running.

    An editor that has no terminal just hangs, and nothing tells it from a slow build.
    """

    def __init__(self) -> None:
        self.command: str | None = None
        """The one that is being watched."""
        self._timer: threading.Timer | None = None
        self._shown = False
        self._lock = threading.Lock()  # The timer has a thread of its own.

    def begin(self, line: ShellCommand, host: Host) -> None:
        self.close(line, host)
        self.command = line.command
        self._timer = threading.Timer(HINT_SECONDS, self._show, [host])
        self._timer.daemon = True
        self._timer.start()

    def ended(self, result: ShellFailed | ShellFinished, host: Host) -> None:
        if result.command == self.command:
            self.close(result, host)

    def at_rest(self, event: object, host: Host) -> None:
        """A command that has gone to the background has no result yet."""
        if not self._runs(host):
            self.close(event, host)

    def close(self, _: object, host: Host) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._shown:
                host.set_widget()
            self.command, self._timer, self._shown = None, None, False

    def _show(self, host: Host) -> None:
        runs = self._runs(host)
        with self._lock:
            if runs and self._timer is threading.current_thread():
                host.set_widget(Span(HINT, "muted"))
                self._shown = True

    def _runs(self, host: Host) -> bool:
        wanted = "user", "foreground", self.command
        return any((job.by, job.state, job.command) == wanted for job in host.shell_jobs())
