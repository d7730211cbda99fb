"""`host.conversation`, over a backend."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from pi_extkit import backend
from pi_extkit.backend import conversation as ops
from pi_extkit.events import Image, Kind, ToolCall
from pi_extkit.host import Frame, PastReply, Pin
from pi_extkit.hosting.base import Hosting

if TYPE_CHECKING:
    from pi_extkit.display import Card


class HostedConversation(Hosting):
    @property
    def busy(self) -> bool:
        return bool(self._query(ops.IsBusy()))

    def send(
        self,
        text: str,
        *,
        ids: Sequence[str] = (),
        images: Sequence[Image] = (),
        frame: Frame | None = None,
        labels: Iterable[str] = (),
        unchecked: Iterable[str] = (),
    ) -> None:
        self._apply(
            ops.Send(
                text=text,
                ids=tuple(ids),
                images=tuple(images),
                frame=frame,
                labels=tuple(labels),
                unchecked=tuple(unchecked),
            )
        )

    def delivered(self, ids: Sequence[str]) -> set[str]:
        return set(self._query(ops.Delivered(ids=tuple(ids))))

    def nudge(self, kind: str, text: str, label: str) -> None:
        self._apply(ops.Nudge(kind=kind, text=text, label=label))

    def tell(self, kind: str, text: str, label: str | Card, *, turn: bool = True) -> None:
        self._apply(backend.display.Tell(kind=kind, text=text, label=label, turn=turn))

    def interrupt(self, marker: str) -> None:
        self._apply(ops.Interrupt(marker=marker))

    def add_context(self, kind: str, text: str) -> None:
        self._apply(ops.AddContext(kind=kind, text=text))

    def set_pins(self, pins: Sequence[Pin]) -> None:
        self._apply(ops.SetPins(pins=tuple(pins)))

    def set_request_note(self, text: str | None, *, closing: str | None = None) -> None:
        self._apply(ops.SetNote(text=text, closing=closing))

    def set_labels(self, labels: Iterable[str]) -> None:
        self._apply(ops.SetLabels(labels=tuple(labels)))

    def waiting_labels(self) -> set[str]:
        return set(self._query(ops.WaitingLabels()))

    def tool_input(self, call: ToolCall) -> Mapping[str, object]:
        arguments: Mapping[str, object] | None = self._query(ops.ToolInput(id=call.id))
        if arguments is None:
            raise LookupError(f"the call {call.id} is not being decided")
        return arguments

    def tool_output(self, call: ToolCall) -> str:
        text: str | None = self._query(backend.session.ToolOutput(id=call.id))
        if text is None:
            raise LookupError(f"the result of the call {call.id} is not being decided")
        return text

    def replies(self, kinds: Sequence[str] = (), *, prompts: bool = False) -> Iterator[PastReply]:
        skip, count = 0, 2  # Doubling keeps both a short look and a long one cheap.
        while True:
            query = ops.Replies(kinds=tuple(kinds), prompts=prompts, skip=skip, count=count)
            page = self._query(query)
            yield from map(PastReply.model_validate, page)
            if len(page) < count:
                return
            skip, count = skip + count, count * 2

    def enter(self, text: str) -> None:
        self._apply(backend.lines.Submit(text=text))

    def kind_of(self, text: str) -> Kind:
        kind: Kind = self._query(backend.lines.KindOf(text=text))
        return kind

    def expand(self, text: str) -> str:
        return self._query(backend.lines.Expand(text=text)) or text

    def transcript(self) -> str:
        return str(self._query(backend.session.Transcript()))
