"""The calls about the session as a whole, and its model."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from pydantic import BaseModel

from pi_extkit.events import Value

if TYPE_CHECKING:
    from pi_extkit.facts import CommandInfo, Usage


class Session(Value):
    """The facts that hold for a whole session."""

    cwd: Path
    interactive: bool = True
    """The user is typing in a terminal."""
    can_ask: bool = True
    """Dialogs reach somebody."""
    flags: frozenset[str] = frozenset()
    """The extension's command-line flags, in the session that they started."""
    host_paths: tuple[Path, ...] = ()
    """The folders of the agent's own code, configuration and sessions."""
    shell: str | None = None
    """The shell behind the agent's shell tool."""
    shell_prefix: str = ""
    """The user's script that runs ahead of every shell command."""
    data_folder: Path | None = None
    """Where this extension may keep files for all sessions. It may not exist yet."""


class Model(Value):
    id: str
    """`provider/name`."""
    thinking: str | None = None
    """The thinking level. Without one, the host chooses as it does for the user."""


class SessionCalls(Protocol):
    @property
    def session(self) -> Session:
        """The facts that hold for this session."""

    @property
    def saved(self) -> bool:
        """Whether this session can be opened again."""

    @property
    def model(self) -> Model | None:
        """The model in use."""

    def set_model(self, model: Model) -> str | None:
        """Use `model` in this session, leaving the user's default. Return why not, if not."""

    def ask_model(
        self, prompt: str, *, system: str = "", model: str | None = None, timeout: float = 300
    ) -> str:
        """Ask a model one question, with no tools and outside the conversation.

        `model` is a `Model.id`. Other handlers run while this waits. If no whole answer comes,
        it raises `RuntimeError` with the cause.
        """

    def usage(self) -> Usage:
        """Return the session's tokens and cost."""

    def system_prompt(self) -> str:
        """Return the system prompt. What extensions add is in it while the agent works."""

    def tools(self) -> list[str]:
        """Return the names of the tools that the model has."""

    def commands(self) -> list[CommandInfo]:
        """Return the commands of all extensions, the templates and the skills."""

    @property
    def session_name(self) -> str | None:
        """The name in the list of sessions, if it has one."""

    def set_session_name(self, name: str) -> None:
        """Name the session."""

    def bookmarks(self) -> dict[str, str]:
        """Return the labels on the active branch, by the id of what they mark, oldest first."""

    def set_bookmark(self, id: str, label: str | None) -> None:
        """Label a `PastReply` in the session's tree, at once. `None` removes the label."""

    def compact(self, instructions: str = "") -> None:
        """Have the older messages summarised, once the agent rests. A `Compacted` follows."""

    def publish(self, channel: str, data: object = None) -> None:
        """Send `data`, as JSON has it, to every extension that listens. See `Api.subscribe`."""

    def new_session(self, prompt: str, entries: Mapping[str, BaseModel]) -> None:
        """From a command: move to a new session that holds `entries`, and send `prompt` there.

        It keeps the model and the thinking level.
        """

    def quit(self) -> None:
        """Have an interactive host exit, once the agent rests."""
