"""A request that the scripted model received, read the same way for every API."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from pi_extkit.testing.replies import Reply
from pi_extkit.testing.streams import Json, signature

_SYSTEM = ("system", "developer")


class Part(NamedTuple):
    """One block of a request. Cache markers are left out: they move in every request."""

    role: str
    kind: Literal["text", "reasoning", "call", "other"]
    text: str
    signature: str = ""


def _text(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return content if isinstance(content, str) else ""


def _call(name: str, arguments: object) -> Part:
    if isinstance(arguments, str):
        arguments = json.loads(arguments)
    return Part("assistant", "call", f"{name} {json.dumps(arguments, sort_keys=True)}")


def _other(role: str, block: Json) -> Part:
    return Part(role, "other", json.dumps({**block, "cache_control": None}, sort_keys=True))


def _parts(role: str, item: Json) -> Iterator[Part]:
    """Read a message of any API, or one of its blocks."""
    match item:
        case {"type": "reasoning", "summary": summary}:
            yield Part("assistant", "reasoning", _text(summary), item.get("encrypted_content", ""))
        case {"type": "thinking", "thinking": text}:
            yield Part("assistant", "reasoning", text, item.get("signature", ""))
        case {"name": name, "arguments": arguments} | {"name": name, "input": arguments}:
            yield _call(name, arguments)
        case {"type": "function_call_output", "output": content} | {
            "type": "tool_result",
            "content": content,
        }:
            yield Part("tool", "text", _text(content))
        case {"text": text}:
            yield Part(role, "text", text)
        case {"role": role, "content": content}:
            role = "system" if role in _SYSTEM else role
            if reasoning := item.get("reasoning_content"):
                yield Part(role, "reasoning", reasoning)
            blocks = [{"text": content}] if content and isinstance(content, str) else content or []
            for block in *blocks, *(call["function"] for call in item.get("tool_calls", ())):
                yield from _parts(role, block)
        case _:
            yield _other(role, item)


@dataclass
class Request:
    raw: bytes
    headers: dict[str, str]
    time: float
    """`time.perf_counter()` when it had arrived."""
    number: int = 0
    """Its place among all requests, those for summaries too."""
    reply: Reply | None = None

    @cached_property
    def body(self) -> Json:
        body: Json = json.loads(self.raw)
        return body

    @property
    def messages(self) -> list[Json]:
        """The conversation in the API's own form, without the system prompt."""
        return [item for item in self._items if item.get("role") not in _SYSTEM]

    @cached_property
    def parts(self) -> list[Part]:
        """All that the model reads, in order: tools, system prompt and conversation."""
        tools = [_other("system", tool) for tool in self.body.get("tools", ())]
        items = [{"role": "system", "content": self.body.get("system")}, *self._items]
        return [*tools, *(part for item in items for part in _parts("system", item))]

    @property
    def reply_parts(self) -> list[Part]:
        """The whole reply, as a later request would hold it."""
        reply = self.reply
        if reply is None or reply.status != 200:
            return []
        signed = signature(self.number) if "system" in self.body or "input" in self.body else ""
        said = [Part("assistant", "reasoning", reply.reasoning, signed)]
        said += [Part("assistant", "text", reply.text)]
        said += [_call(call.name, call.arguments) for call in reply.calls]
        return [part for part in said if part.text]

    def texts(self, role: str | None = None) -> list[str]:
        """Return the text of each message, or of each that has `role`.

        Tool results have the role `tool`, and are one each, in every API.
        """
        found: list[tuple[str, str]] = []
        for message in self.messages:
            parts = [part for part in _parts("system", message) if part.kind == "text"]
            results = [part.text for part in parts if part.role == "tool"]
            found += [("tool", text) for text in results]
            if len(parts) > len(results) or (not parts and "role" in message):
                said = "\n".join(part.text for part in parts if part.role != "tool")
                found.append((message["role"], said))
        return [text for speaker, text in found if role in (None, speaker)]

    def count(self, text: str) -> int:
        """Return how often `text` is in the conversation."""
        return sum(found.count(text) for found in self.texts())

    @property
    def _items(self) -> list[Json]:
        items: list[Json] = self.body.get("messages") or self.body["input"]
        return items
