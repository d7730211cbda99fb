"""The events that an extension can handle, and the answers that each takes."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING

from pi_extkit import events, signatures
from pi_extkit.host import Host

if TYPE_CHECKING:
    from pi_extkit.events import session, turns


type Handler[EventT, AnswerT] = Callable[[EventT, Host], AnswerT | Awaitable[AnswerT]]


class Hook[EventT: events.Value, AnswerT = None]:
    """The handlers of one event. Use it as a decorator."""

    def __init__(
        self, event: type[EventT], *answers: type[events.Answer], decision: bool = False
    ) -> None:
        self.event = event
        self.answers = answers
        self.decision = decision
        self.handlers: list[tuple[Callable[[], object], Handler[EventT, AnswerT]]] = []

    def __call__(self, handler: Handler[EventT, AnswerT]) -> None:
        self.when(lambda: True)(handler)

    def when(self, wanted: Callable[[], object]) -> Callable[[Handler[EventT, AnswerT]], None]:
        """Handle the event only while `wanted()` is true. At other times it costs nothing."""
        signatures.check(wanted, "a condition", plain=True)

        def register(handler: Handler[EventT, AnswerT]) -> None:
            role = f"a handler of {self.event.__name__}"
            signatures.check(handler, role, event=self.event, host=Host)
            self.handlers.append((wanted, handler))

        return register


class Hooks:
    """Every event that an extension can handle."""

    def __init__(self) -> None:
        self.session_start = Hook(events.SessionStart)
        self.session_end = Hook(events.SessionEnd, decision=True)
        self.branch_change = Hook(events.BranchChange)
        self.agent_start = Hook(events.AgentStart)
        self.boundary = Hook(events.Boundary, decision=True)
        self.user_message = Hook(events.UserMessage, decision=True)
        self.labelled_message = Hook(events.LabelledMessage, decision=True)
        self.idle = Hook(events.Idle)
        self.receipt = Hook(events.Receipt)
        self.shell_command = Hook[events.ShellCommand, events.OnTerminal | None](
            events.ShellCommand, events.OnTerminal, decision=True
        )
        self.shell_failed = Hook(events.ShellFailed)
        self.shell_finished = Hook(events.ShellFinished)
        self.jobs_changed = Hook(events.JobsChanged)
        self.completing = Hook[events.Completing, events.Completions | None](
            events.Completing, events.Completions, decision=True
        )
        self.user_command = Hook[events.UserCommand, events.Taken | None](
            events.UserCommand, events.Taken, decision=True
        )
        self.user_input = Hook[events.UserInput, events.Taken | None](
            events.UserInput, events.Taken, decision=True
        )
        self.tool_call = Hook[
            events.ToolCall, events.Block | events.Rewrite | events.Intercept | None
        ](events.ToolCall, events.Block, events.Rewrite, events.Intercept, decision=True)
        self.tool_run = Hook[events.ToolRun, events.Block | events.Rewrite | None](
            events.ToolRun, events.Block, events.Rewrite, decision=True
        )
        self.tool_ran = Hook[events.ToolRan, events.Remark | None](
            events.ToolRan, events.Remark, decision=True
        )

    # The host watches for the rest only if `setup` names them, and only then are they imported.

    @cached_property
    def prompt(self) -> Hook[turns.Prompt, turns.Reword | events.Taken | None]:
        return Hook(events.turns.Prompt, events.turns.Reword, events.Taken, decision=True)

    @cached_property
    def first_request(self) -> Hook[turns.FirstRequest, turns.Instructions | None]:
        return Hook(events.turns.FirstRequest, events.turns.Instructions, decision=True)

    @cached_property
    def turn_start(self) -> Hook[turns.TurnStart]:
        return Hook(events.turns.TurnStart)

    @cached_property
    def turn_end(self) -> Hook[turns.TurnEnd]:
        return Hook(events.turns.TurnEnd)

    @cached_property
    def tool_finished(self) -> Hook[turns.ToolFinished, turns.Amend | events.Block | None]:
        return Hook(events.turns.ToolFinished, events.turns.Amend, events.Block, decision=True)

    @cached_property
    def leaving(self) -> Hook[session.Leaving, session.Veto | None]:
        return Hook(events.session.Leaving, events.session.Veto, decision=True)

    @cached_property
    def compacting(self) -> Hook[session.Compacting, session.Summary | session.Veto | None]:
        answers = events.session.Summary, events.session.Veto
        return Hook(events.session.Compacting, *answers, decision=True)

    @cached_property
    def compacted(self) -> Hook[session.Compacted]:
        return Hook(events.session.Compacted)

    @cached_property
    def model_change(self) -> Hook[session.ModelChange]:
        return Hook(events.session.ModelChange)

    @cached_property
    def broadcast(self) -> Hook[session.Broadcast]:
        return Hook(events.session.Broadcast)
