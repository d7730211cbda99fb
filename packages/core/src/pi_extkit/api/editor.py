"""Keys and decorations for the agent's own prompt editor."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator

from pi_extkit.api import signatures
from pi_extkit.host import Host
from pi_extkit.host.base import Kind

_KEY = re.compile(
    r"(?:(?:ctrl|alt|shift|super)\+)*"
    r"(?:[!-~]|f[1-9]|f1[0-2]|esc|escape|enter|return|tab|space|backspace|delete|insert"
    r"|home|end|pageup|pagedown|up|down|left|right)"
)


_checked: set[object] = set()


def _check_key(name: str) -> str:
    key = name.lower()
    if not _KEY.fullmatch(key):
        raise ValueError(f"{name!r} is not a key; write one like 'alt+e' or 'f6'")
    if re.fullmatch(r"(shift\+)?(.|space)|enter|return|backspace", key):
        raise ValueError(f"{name!r} is needed for typing; add ctrl or alt")
    return key


KeyName = Annotated[str, AfterValidator(_check_key)]
"""A key that users choose in their settings, such as `alt+e`."""


class Action(StrEnum):
    """What the editor does for a key, under whichever key the user has bound to it."""

    SUBMIT = "@submit"
    FOLLOW_UP = "@follow-up"
    INTERRUPT = "@interrupt"
    DEQUEUE = "@dequeue"
    LEAVE_TOP = "@leave-top"
    """Cursor up on the first visual row."""
    EDITED = "@edited"
    """A key, not a paste, has changed the draft. Bind it with `text`."""


class Editor:
    """The editor as a key found it. Changes apply once the handler has returned."""

    def __init__(
        self,
        text: str | Callable[[], str] = "",
        *,
        cursor: tuple[int, int] = (0, 0),
        autocomplete: bool = False,
        kind: Kind = "message",
        shell_running: bool = False,
        previous: str = "",
        typed: str = "",
        labels: tuple[str, ...] = (),
        draft_labels: tuple[str, ...] = (),
        is_command: bool = False,
    ) -> None:
        self._text = text
        self.cursor = cursor
        """Line and column, from 0."""
        self.autocomplete = autocomplete
        self.kind = kind
        self.shell_running = shell_running
        """A command of the model's or the user's runs in the foreground."""
        self.is_command = is_command or kind != "message"
        """The draft is no plain message, or begins like a command. Join no other text to it."""
        self.previous = previous
        """For `Action.EDITED`: the start of the draft before the key."""
        self.typed = typed
        """For `Action.EDITED`: the character that the key stands for, if any."""
        self.labels = labels
        """The labels that the draft would get if it were submitted. See `Host.set_labels`."""
        self.draft_labels = draft_labels
        """The labels that returned text has brought to the draft. Assign to change them."""
        self.replacement: str | None = None
        self.history: list[str] = []

    @property
    def text(self) -> str:
        """The draft, with collapsed pastes expanded. Assign to replace it.

        If `Action.SUBMIT` then goes on to the editor, it submits the new text.
        """
        if self.replacement is not None:
            return self.replacement
        if callable(self._text):
            self._text = self._text()
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        self.replacement = text

    def add_to_history(self, text: str) -> None:
        """Make `text` the newest entry of the prompt history."""
        self.history.append(text)


@dataclass(frozen=True)
class Binding:
    """A key name or an `Action`, and a handler that returns whether it used the key.

    The host checks the conditions by itself, so a key that fails them costs nothing.
    """

    trigger: str
    handler: Callable[[Editor, Host], bool | Awaitable[bool]]
    text: tuple[str, ...] | None = None
    """Only when the draft is one of these."""
    busy: bool | None = None
    """Only when the agent is busy, or only when it is not."""
    in_autocomplete: bool = False
    """Also when the autocomplete list is open."""
    last: bool = False
    """Only when no other extension's binding has used the key."""
    beginning: tuple[str, ...] | None = None
    """Only when the draft begins with one of these."""
    in_shell: bool = False
    """Only while a command of the model's or the user's runs in the foreground."""

    def __post_init__(self) -> None:
        # Bindings are made anew after every handler, so each function is checked only once.
        code = getattr(self.handler, "__code__", None)
        if code is None or code not in _checked:
            signatures.check(self.handler, "a key's handler", editor=Editor, host=Host)
            _checked.add(code)

    def applies(self, trigger: str, editor: Editor, host: Host) -> bool:
        return (
            trigger == self.trigger
            and (self.busy is None or self.busy == host.busy)
            and (self.in_autocomplete or not editor.autocomplete)
            and (self.text is None or editor.text in self.text)
            and (self.beginning is None or editor.text.startswith(self.beginning))
            and (editor.shell_running or not self.in_shell)
        )


@dataclass(frozen=True)
class Badge:
    """One-cell characters for the right end of the top border; `fallback` if there is no room."""

    cells: str
    fallback: str
    label: str = ""
    """Words that stand before the cells where the border has room for both."""


@dataclass(frozen=True)
class Hint:
    """Key names or actions, shown as the keys that are really bound, and what they do."""

    triggers: tuple[str, ...]
    label: str


@dataclass(frozen=True)
class Row:
    """One line above the editor. It is clipped to the width, and control characters are inert."""

    text: str = ""
    hints: tuple[Hint, ...] = field(default=())
    dim: bool = False
    shell_seconds: int | None = None
    """Shown only while a shell command has been in the foreground for this long."""
    draft_label: str | None = None
    """Shown only while this is among `Editor.draft_labels`."""


class EditorWrapper:
    """A layer around the editor that passes everything through until a method is overridden.

    The host asks again after every handler, so answer from the current state. Wrappers stack:
    a key that one does not use goes to the next, and at last to the editor.
    """

    def bindings(self) -> Iterable[Binding]:
        """Return the keys and actions that this wrapper wants now."""
        return ()

    def badge(self) -> Badge | None:
        """Return the decoration of the top border."""
        return None

    def rows(self) -> Iterable[Row]:
        """Return the lines to show above the editor."""
        return ()
