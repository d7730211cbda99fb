"""The part of `FakeHost` that plays the agent."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pi_extkit.api.tools import ToolResult
from pi_extkit.codec import plain
from pi_extkit.host.activity import ExpectIdle, Idle, Interrupt, IsBusy
from pi_extkit.host.base import Answer, Image, Kind
from pi_extkit.host.context import AddContext, PastReply, Pin, Replies, SetNote, SetPins
from pi_extkit.host.extras.facts import Transcript
from pi_extkit.host.extras.turns import Amend, FirstRequest, Instructions, ToolFinished
from pi_extkit.host.messages import (
    Delivered,
    Expand,
    Frame,
    KindOf,
    LabelledMessage,
    Nudge,
    Receipt,
    Send,
    SetLabels,
    Tell,
    UserMessage,
    WaitingLabels,
)
from pi_extkit.host.screen import Unsent
from pi_extkit.host.tools import Block, Intercept, ToolCall, ToolInput, ToolOutput, ToolRun
from pi_extkit.testing.fake.base import FakeBase


@dataclass(frozen=True)
class Sent:
    text: str
    ids: tuple[str, ...] = ()
    images: tuple[Image, ...] = ()
    frame: Frame | None = None
    labels: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()


class FakeConversation(FakeBase):
    def _prepare(self) -> None:
        super()._prepare()
        self.in_flight: list[Sent] = []
        """Sent, and waiting for `confirm`."""
        self.conversation: list[Sent] = []
        self.context: list[tuple[str, str]] = []
        self.nudges: list[str] = []
        self.told: list[Tell] = []
        self.pins: Sequence[Pin] = ()
        self.request_note: str | None = None
        self.instructions = ""
        """What the extension has added to the system prompt."""
        self.labels: tuple[str, ...] = ()
        self.interrupted = False
        self.templates: dict[str, str] = {}
        """The text of each template, by `/name`."""
        self._past: list[PastReply] = []
        self._said: list[str] = []
        self._arguments: Mapping[str, object] | None = None
        self._output: str | None = None

    def call_tool(self, name: str, /, **arguments: object) -> Answer | None:
        """Return the extension's last answer to a call of a built-in tool."""
        self._arguments = arguments
        try:
            answer = self.emit(call := ToolCall(id="call", name=name, builtin=True))
            intercepted = isinstance(answer, Intercept)
            return self.emit(ToolRun(**dict(call))) if intercepted else answer
        finally:
            self._arguments = None

    def run_tool(self, name: str, /, **arguments: object) -> ToolResult:
        """Call one of the extension's own tools, as the model would."""
        given = plain(arguments)
        return self._run("tool", lambda: self.running.tool(name, given, lambda *_: None))

    def finish_tool(
        self, name: str, result: str | ToolResult, /, **arguments: object
    ) -> ToolResult:
        """Have a built-in tool end with `result`, and return what the model gets."""
        result = ToolResult.of(result)
        self._arguments, self._output = arguments, result.text
        try:
            ended = ToolFinished(id="call", name=name, builtin=True, is_error=result.is_error)
            match self.emit(ended):
                case Amend(text=text, is_error=failed):
                    return ToolResult(
                        text=text, is_error=ended.is_error if failed is None else failed
                    )
                case Block(reason=reason):
                    return ToolResult(text=reason, is_error=True)
            return result
        finally:
            self._arguments = self._output = None

    def confirm(self, outcome: str = "delivered", reason: str = "") -> None:
        """Give every message in flight this `Receipt` outcome."""
        flight, self.in_flight = self.in_flight, []
        for sent in flight:
            if outcome == "delivered":
                self.arrive(sent)
            elif outcome == "withdrawn":
                self.return_text(Unsent(text=sent.text, labels=sent.labels))
            receipt = {"ids": sent.ids, "outcome": outcome, "reason": reason}
            self.emit(Receipt.model_validate(receipt))

    def settle(self, outcome: str = "completed", *, reply: str = "", error: str = "") -> None:
        """End the run with this `Idle` outcome, after `reply`."""
        self.confirm("missed")
        if reply:
            complete = outcome == "completed" and not self.interrupted
            self._record("model", reply, complete=complete)
            self._said.append(f"[Assistant]: {reply}")
        elif self.busy and outcome in ("error", "aborted"):
            self._record("model")
        outcome = "interrupted" if self.interrupted else outcome
        idle = {"outcome": outcome, "error": error, "worked": self.busy}
        self.busy = self.interrupted = False
        self.emit(Idle.model_validate(idle))

    def arrive(self, sent: Sent) -> None:
        """Have a message enter the conversation."""
        self.busy = True
        if not self._said and isinstance(added := self.emit(FirstRequest()), Instructions):
            self.instructions = added.text
        if sent.labels:
            self.emit(LabelledMessage(labels=sent.labels))
        self.emit(UserMessage(labels=sent.labels))
        self.conversation.append(sent)
        self._said.append(f"[User]: {sent.text}")
        self._record("user", sent.text)

    def _record(
        self, by: Literal["model", "user", "extension"], text: str = "", *, complete: bool = False
    ) -> None:
        message = PastReply(
            id=str(len(self._past) + 1),
            text=text,
            complete=complete,
            before={kind: len(data) for kind, data in self.entries.items()},
            shown=time.time(),
            cut=by == "model" and not complete,
            by=by,
        )
        self._past.append(message)

    def _do_send(self, effect: Send) -> None:
        self.busy = True
        self.in_flight.append(Sent(**{k: v for k, v in effect if k != "op"}))

    def _do_nudge(self, effect: Nudge) -> None:
        if not self.busy:
            self.nudges.append(effect.text)
            self._record("extension")
        self.busy = True

    def _do_tell(self, effect: Tell) -> None:
        self.told.append(effect)
        self._record("extension")
        self.busy |= effect.turn

    def _do_interrupt(self, _: Interrupt) -> None:
        self.interrupted = self.busy

    def _do_context(self, effect: AddContext) -> None:
        self.context.append((effect.kind, effect.text))

    def _do_pins(self, effect: SetPins) -> None:
        self.pins = effect.pins

    def _do_note(self, effect: SetNote) -> None:
        self.request_note = effect.text

    def _do_labels(self, effect: SetLabels) -> None:
        self.labels = effect.labels

    def _do_busy(self, _: IsBusy) -> bool:
        return self.busy

    def _do_expect_idle(self, _: ExpectIdle) -> None:
        """`settle` raises the event."""

    def _do_delivered(self, query: Delivered) -> list[str]:
        return [one for sent in self.conversation for one in sent.ids if one in query.ids]

    def _do_waiting_labels(self, _: WaitingLabels) -> list[str]:
        return [*self._held_labels, *(one for sent in self.in_flight for one in sent.labels)]

    def _do_input(self, _: ToolInput) -> Mapping[str, object] | None:
        return self._arguments

    def _do_output(self, _: ToolOutput) -> str | None:
        return self._output

    def _do_replies(self, query: Replies) -> list[PastReply]:
        past = reversed(self._past)
        wanted = [one for one in past if query.prompts or (one.by == "model" and one.text)]
        return [
            one.model_copy(update={"before": {k: one.before.get(k, 0) for k in query.kinds}})
            for one in wanted[query.skip : query.skip + query.count]
        ]

    def _do_transcript(self, _: Transcript) -> str:
        return "\n\n".join(self._said)

    def _do_kind(self, query: KindOf) -> Kind:
        by_sign: dict[str, Kind] = {"/": "command", "!": "shell"}
        return (
            "template" if query.text in self.templates else by_sign.get(query.text[:1], "message")
        )

    def _do_expand(self, query: Expand) -> str:
        return self.templates.get(query.text, query.text)
