"""The part of `FakeHost` that plays the session as a whole, and its models."""

from collections.abc import Callable, Mapping

from pi_extkit.host.context import Compacting, Summary, Veto
from pi_extkit.host.extras.facts import (
    Bookmarks,
    Broadcast,
    CommandInfo,
    Commands,
    Compact,
    Compacted,
    GetName,
    GetUsage,
    ModelChange,
    Publish,
    Quit,
    SetBookmark,
    SetName,
    SystemPrompt,
    Tools,
    Usage,
)
from pi_extkit.host.extras.turns import AskModel, ModelAnswer
from pi_extkit.host.session import GetModel, Model, NewSession, SetModel
from pi_extkit.testing.fake.conversation import FakeConversation


class FakeSession(FakeConversation):
    def _prepare(self) -> None:
        super()._prepare()
        self.models = [Model(id="scripted/model", thinking="off")]
        """Those that the user has, the one in use first."""
        self.model_answer: Callable[[str], str] = lambda prompt: "The story so far."
        """Plays the model for `Host.ask_model`, and for a compaction."""
        self.used = Usage()
        self.new_sessions: list[tuple[str, Mapping[str, object]]] = []
        self.published: list[tuple[str, object]] = []
        self.summaries: list[str] = []
        self.has_quit = False
        self._name: str | None = None
        self._bookmarks: dict[str, str | None] = {}
        self._compaction: Compacting | None = None

    def settle(self, outcome: str = "completed", *, reply: str = "", error: str = "") -> None:
        super().settle(outcome, reply=reply, error=error)
        self._compact_at_rest()

    def _compact_at_rest(self) -> None:
        if self.busy or not self._compaction:
            return
        compaction, self._compaction = self._compaction, None
        answer = self.emit(compaction)
        if not isinstance(answer, Veto):
            own = isinstance(answer, Summary) and answer.text
            self.summaries.append(own or self.model_answer(self.transcript()))
            self._said = [f"[User]: {self.summaries[-1]}"]
        self.emit(Compacted(outcome="aborted" if isinstance(answer, Veto) else "completed"))

    def _do_compact(self, effect: Compact) -> None:
        self._compaction = Compacting(instructions=effect.instructions)
        self._afterwards.append(self._compact_at_rest)

    def _do_model(self, _: GetModel) -> Model:
        return self.models[0]

    def _do_set_model(self, query: SetModel) -> str | None:
        others = [one for one in self.models if one.id != query.model.id]
        if others == self.models:
            return f"there is no model {query.model.id}"
        if query.model != self.models[0]:
            self._emit_afterwards(ModelChange())
        self.models = [query.model, *others]
        return None

    def _do_ask_model(self, errand: AskModel) -> ModelAnswer:
        if errand.model not in (None, *(one.id for one in self.models)):
            return ModelAnswer(problem=f"there is no model {errand.model}")
        return ModelAnswer(text=self.model_answer(errand.prompt))

    def _do_new_session(self, effect: NewSession) -> None:
        self.new_sessions.append((effect.prompt, effect.entries))

    def _do_name(self, _: GetName) -> str | None:
        return self._name

    def _do_set_name(self, effect: SetName) -> None:
        self._name = effect.name.strip() or None

    def _do_bookmarks(self, _: Bookmarks) -> list[tuple[str, str]]:
        marks = sorted(self._bookmarks.items(), key=lambda mark: int(mark[0]))
        return [(id, label) for id, label in marks if label]

    def _do_set_bookmark(self, query: SetBookmark) -> bool:
        if known := any(reply.id == query.id for reply in self.replies()):
            self._bookmarks[query.id] = query.label
        return known

    def _do_publish(self, effect: Publish) -> None:
        self.published.append((effect.channel, effect.data))
        if effect.channel in self.running.api.channels:
            self._emit_afterwards(Broadcast(channel=effect.channel, data=effect.data))

    def _do_quit(self, _: Quit) -> None:
        self.has_quit = True

    def _do_usage(self, _: GetUsage) -> Usage:
        return self.used

    def _do_system_prompt(self, _: SystemPrompt) -> str:
        return f"You are a coding assistant.\n\n{self.instructions}".strip()

    def _do_tools(self, _: Tools) -> list[str]:
        return ["read", "bash", "edit", "write", *self.running.api.tools]

    def _do_commands(self, _: Commands) -> list[CommandInfo]:
        own = [
            CommandInfo(name=name, description=command.description, source="extension")
            for name, command in self.running.api.commands.items()
        ]
        return own + [CommandInfo(name=name[1:], source="template") for name in self.templates]
