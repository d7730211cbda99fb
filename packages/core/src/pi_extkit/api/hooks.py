"""The events that an extension can handle, and the answers that each takes."""

from collections.abc import Awaitable, Callable

from pi_extkit.api import signatures
from pi_extkit.host import Host
from pi_extkit.host.activity import AgentStart, Boundary, Idle
from pi_extkit.host.base import Answer, Value
from pi_extkit.host.context import Compacting, Summary, Veto
from pi_extkit.host.extras.facts import Broadcast, Compacted, Leaving, ModelChange
from pi_extkit.host.extras.turns import (
    Amend,
    FirstRequest,
    Instructions,
    Prompt,
    Reword,
    ToolFinished,
    TurnEnd,
    TurnStart,
)
from pi_extkit.host.messages import (
    LabelledMessage,
    Receipt,
    Taken,
    UserCommand,
    UserInput,
    UserMessage,
)
from pi_extkit.host.screen import Completing, Completions
from pi_extkit.host.session import BranchChange, SessionEnd, SessionStart
from pi_extkit.host.shell import (
    JobAged,
    JobsChanged,
    OnTerminal,
    ShellCommand,
    ShellFailed,
    ShellFinished,
)
from pi_extkit.host.tools import Block, Intercept, Remark, Rewrite, ToolCall, ToolRan, ToolRun

type Handler[EventT, AnswerT] = Callable[[EventT, Host], AnswerT | Awaitable[AnswerT]]


class Hook[EventT: Value, AnswerT = None]:
    """The handlers of one event. Use it as a decorator."""

    def __init__(
        self,
        event: type[EventT],
        *answers: type[Answer],
        decision: bool = False,
        declared: bool = False,
    ) -> None:
        self.event = event
        self.answers = answers
        self.decision = decision
        self.declared = declared
        """The host watches for the event only if the declaration names it."""
        self.handlers: list[tuple[Callable[[], object], Handler[EventT, AnswerT]]] = []
        self.advisers: list[Handler[EventT, AnswerT]] = []

    def __call__(self, handler: Handler[EventT, AnswerT]) -> None:
        self.when(lambda: True)(handler)

    def advise(self, handler: Handler[EventT, AnswerT]) -> None:
        """Handle `ToolFinished` only to give advice. If that fails, the model gets the result."""
        if self.event is not ToolFinished:
            raise TypeError("only a handler of tool_finished can be one that advises")
        self(handler)
        self.advisers.append(handler)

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
        self.session_start = Hook(SessionStart)
        self.session_end = Hook(SessionEnd, decision=True)
        self.branch_change = Hook(BranchChange)
        self.agent_start = Hook(AgentStart)
        self.boundary = Hook(Boundary, decision=True)
        self.user_message = Hook(UserMessage, decision=True)
        self.labelled_message = Hook(LabelledMessage, decision=True)
        self.idle = Hook(Idle)
        self.receipt = Hook(Receipt)
        self.shell_command = Hook[ShellCommand, OnTerminal | None](
            ShellCommand, OnTerminal, decision=True
        )
        self.shell_failed = Hook(ShellFailed)
        self.shell_finished = Hook(ShellFinished)
        self.jobs_changed = Hook(JobsChanged)
        self.job_aged = Hook(JobAged, decision=True)
        self.completing = Hook[Completing, Completions | None](
            Completing, Completions, decision=True
        )
        self.user_command = Hook[UserCommand, Taken | None](UserCommand, Taken, decision=True)
        self.user_input = Hook[UserInput, Taken | None](UserInput, Taken, decision=True)
        self.tool_call = Hook[ToolCall, Block | Rewrite | Intercept | None](
            ToolCall, Block, Rewrite, Intercept, decision=True
        )
        self.tool_run = Hook[ToolRun, Block | Rewrite | None](
            ToolRun, Block, Rewrite, decision=True
        )
        self.tool_ran = Hook[ToolRan, Remark | None](ToolRan, Remark, decision=True)
        self.prompt = Hook[Prompt, Reword | Taken | None](
            Prompt, Reword, Taken, decision=True, declared=True
        )
        self.first_request = Hook[FirstRequest, Instructions | None](
            FirstRequest, Instructions, decision=True, declared=True
        )
        self.turn_start = Hook(TurnStart, declared=True)
        self.turn_end = Hook(TurnEnd, declared=True)
        self.tool_finished = Hook[ToolFinished, Amend | Block | None](
            ToolFinished, Amend, Block, decision=True, declared=True
        )
        self.leaving = Hook[Leaving, Veto | None](Leaving, Veto, decision=True, declared=True)
        self.compacting = Hook[Compacting, Summary | Veto | None](
            Compacting, Summary, Veto, decision=True, declared=True
        )
        self.compacted = Hook(Compacted, declared=True)
        self.model_change = Hook(ModelChange, declared=True)
        self.broadcast = Hook(Broadcast, declared=True)
