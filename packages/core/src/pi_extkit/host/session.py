"""The course of a session, and its model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from pi_extkit.codec import plain
from pi_extkit.host.base import Calls, Change, Effect, Query, Value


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


class SessionStart(Value):
    """The first event. After `restart`, `Host.recall` has the state of the process that died."""

    reason: Literal["startup", "reload", "new", "resume", "fork", "restart"]


class SessionEnd(Value):
    """The last event, unless the process is killed."""


class BranchChange(Value):
    """The user moved to another point of the session, so stored entries may differ."""


class GetModel(Query[Model | None]):
    op: Literal["model"] = "model"


class SetModel(Change[str | None]):
    op: Literal["set_model"] = "set_model"
    model: Model


class NewSession(Effect):
    op: Literal["new_session"] = "new_session"
    prompt: str
    entries: dict[str, Any]


class SessionCalls(Calls, Protocol):
    @property
    def session(self) -> Session:
        """The facts that hold for this session."""

    @property
    def saved(self) -> bool:
        """Whether this session can be opened again."""

    @property
    def model(self) -> Model | None:
        """The model in use."""
        return self._query(GetModel())

    def set_model(self, model: Model) -> str | None:
        """Use `model` in this session, leaving the user's default. Return why not, if not."""
        return self._query(SetModel(model=model))

    def new_session(self, prompt: str, entries: Mapping[str, BaseModel]) -> None:
        """From a command: move to a new session that holds `entries`, and send `prompt` there.

        It keeps the model and the thinking level.
        """
        self._require("command", "new_session")
        self._apply(NewSession(prompt=prompt, entries=plain(dict(entries))))
