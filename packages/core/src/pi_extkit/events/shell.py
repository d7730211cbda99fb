"""The user's own shell commands, and Tab in a draft."""

from typing import Literal

from pi_extkit.events.base import Answer, Value


class ShellCommand(Value):
    """The user's own shell command is about to run."""

    command: str
    private: bool = False


class OnTerminal(Answer):
    """Answer to `ShellCommand`: give it the terminal. What it prints is recorded as plain text."""

    op: Literal["on_terminal"] = "on_terminal"
    refusal: str
    """Shown instead, if the command would run elsewhere or there is no terminal for it."""


class ShellFailed(Value):
    """The user's own shell command has just exited with a code other than zero."""

    command: str
    exit_code: int
    tail: str
    """The last 2,000 characters of its output."""


class ShellFinished(Value):
    """The result of the user's own shell command was recorded.

    `private` output is kept from the model; `carried` output is already on its way to it.
    """

    command: str
    exit_code: int | None
    cancelled: bool = False
    private: bool = False
    carried: bool = False


class JobsChanged(Value):
    """Shell commands have gone to the background, or ended there. See `Host.shell_jobs`."""


class Completing(Value):
    """The user pressed Tab in a draft that begins as `Api.complete` has said."""

    text: str
    """The first line, up to the cursor."""
    at_end: bool = True


class Completions(Answer):
    """Answer to `Completing`: texts that may replace the draft from `start` to the cursor.

    They are listed ahead of the host's own. As the user types on, the host narrows them down.
    """

    op: Literal["completions"] = "completions"
    start: int
    groups: dict[str, list[str]]
    """The texts, under a word or two that describe them."""
