"""`host.session`, over a backend."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import BaseModel

from pi_extkit import backend, jobs
from pi_extkit.codec import plain
from pi_extkit.host import Model
from pi_extkit.hosting.base import Hosting

if TYPE_CHECKING:
    from pi_extkit.facts import CommandInfo, Usage


class HostedSession(Hosting):
    @property
    def saved(self) -> bool:
        return self._private.lasting

    @property
    def model(self) -> Model | None:
        found = self._query(backend.models.GetModel())
        return None if found is None else Model.model_validate(found)

    def set_model(self, model: Model) -> str | None:
        problem: str | None = self._query(backend.models.SetModel(model=model))
        return problem

    def ask_model(
        self, prompt: str, *, system: str = "", model: str | None = None, timeout: float = 300
    ) -> str:
        errands = backend.errands
        asked = errands.AskModel(prompt=prompt, system=system, model=model, timeout=timeout)
        answer = errands.ModelAnswer.model_validate(
            self._ask(asked) or {"problem": "it was cancelled"}
        )
        if answer.problem:
            raise RuntimeError(f"the model gave no answer: {answer.problem}")
        return answer.text

    def usage(self) -> Usage:
        from pi_extkit.facts import Usage

        return Usage.model_validate(self._query(backend.session.GetUsage()))

    def system_prompt(self) -> str:
        return str(self._query(backend.session.SystemPrompt()))

    def tools(self) -> list[str]:
        return list(self._query(backend.session.Tools()))

    def commands(self) -> list[CommandInfo]:
        from pi_extkit.facts import CommandInfo

        return list(map(CommandInfo.model_validate, self._query(backend.session.Commands())))

    @property
    def session_name(self) -> str | None:
        name: str | None = self._query(backend.session.GetName())
        return name

    def set_session_name(self, name: str) -> None:
        self._apply(backend.session.SetName(name=name))

    def bookmarks(self) -> dict[str, str]:
        return dict(self._query(backend.session.Bookmarks()))

    def set_bookmark(self, id: str, label: str | None) -> None:
        if not self._query(backend.session.SetBookmark(id=id, label=label)):
            raise LookupError(f"nothing in this session has the id {id!r}")

    def compact(self, instructions: str = "") -> None:
        self._apply(backend.session.Compact(instructions=instructions))

    def publish(self, channel: str, data: object = None) -> None:
        self._apply(backend.session.Publish(channel=channel, data=plain(data)))

    def new_session(self, prompt: str, entries: Mapping[str, BaseModel]) -> None:
        jobs.require("command", "new_session")
        self._apply(backend.session.NewSession(prompt=prompt, entries=plain(dict(entries))))

    def quit(self) -> None:
        self._apply(backend.session.Quit())
