"""A reply as each API streams it. `number` makes its ids and its signature unique."""

import json
from collections.abc import Callable, Iterator
from typing import Any, Literal

from pi_extkit.testing.replies import Reply

Json = dict[str, Any]
ApiName = Literal["openai-completions", "anthropic-messages", "openai-responses"]


def signature(number: int) -> str:
    return f"signature-{number}"


def _call_id(field: str, reply: Reply, number: int, position: int) -> Json:
    chosen = f"call_{number}_{position}" if reply.call_id is None else reply.call_id
    return {field: chosen} if chosen else {}


def _event(kind: str, **fields: object) -> bytes:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def chat_completions(reply: Reply, number: int) -> Iterator[bytes]:
    def chunk(delta: Json, finish: str | None = None, **extra: object) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return f"data: {json.dumps({'id': 'r', 'choices': [choice], **extra})}\n\n".encode()

    if reply.reasoning:
        yield chunk({"role": "assistant", "reasoning_content": reply.reasoning})
    reply.pause("reasoning")
    for line in reply.text.splitlines(keepends=True):
        yield chunk({"role": "assistant", "content": line})
    reply.pause("text")
    for index, call in enumerate(reply.calls):
        arguments = json.dumps(call.arguments)
        head = {"name": call.name, "arguments": arguments[:-2]}
        start = {"index": index, **_call_id("id", reply, number, index), "type": "function"}
        yield chunk({"tool_calls": [{**start, "function": head}]})
        reply.pause("arguments")
        yield chunk({"tool_calls": [{"index": index, "function": {"arguments": arguments[-2:]}}]})
    reply.pause("finish")
    usage = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": 5}
    yield chunk({}, "tool_calls" if reply.calls else "stop", usage=usage)
    yield b"data: [DONE]\n\n"


def anthropic_messages(reply: Reply, number: int) -> Iterator[bytes]:
    index = -1

    def start(**block: object) -> bytes:
        nonlocal index
        index += 1
        return _event("content_block_start", index=index, content_block=block)

    def delta(kind: str, **fields: object) -> bytes:
        return _event("content_block_delta", index=index, delta={"type": f"{kind}_delta", **fields})

    usage = {"input_tokens": reply.prompt_tokens, "output_tokens": 5}
    yield _event("message_start", message={"id": f"msg_{number}", "usage": usage})
    if reply.reasoning:
        yield start(type="thinking", thinking="")
        yield delta("thinking", thinking=reply.reasoning)
        reply.pause("reasoning")
        yield delta("signature", signature=signature(number))
        yield _event("content_block_stop", index=index)
    if reply.text:
        yield start(type="text", text="")
        yield from (delta("text", text=line) for line in reply.text.splitlines(keepends=True))
        reply.pause("text")
        yield _event("content_block_stop", index=index)
    for position, call in enumerate(reply.calls):
        arguments = json.dumps(call.arguments)
        ids = _call_id("id", reply, number, position)
        yield start(type="tool_use", **ids, name=call.name, input={})
        yield delta("input_json", partial_json=arguments[:-2])
        reply.pause("arguments")
        yield delta("input_json", partial_json=arguments[-2:])
        yield _event("content_block_stop", index=index)
    reply.pause("finish")
    stop = {"stop_reason": "tool_use" if reply.calls else "end_turn"}
    yield _event("message_delta", delta=stop, usage=usage)
    yield _event("message_stop")


def openai_responses(reply: Reply, number: int) -> Iterator[bytes]:
    output: list[Json] = []

    def start(**item: object) -> bytes:
        output.append(item)
        return _event("response.output_item.added", output_index=len(output) - 1, item=item)

    def delta(kind: str, text: str) -> bytes:
        where = {"output_index": len(output) - 1, "item_id": output[-1]["id"]}
        return _event(f"response.{kind}.delta", **where, delta=text)

    def done(**fields: object) -> bytes:
        output[-1] |= fields
        return _event("response.output_item.done", output_index=len(output) - 1, item=output[-1])

    yield _event("response.created", response={"id": f"resp_{number}"})
    if reply.reasoning:
        yield start(type="reasoning", id=f"rs_{number}", summary=[])
        yield delta("reasoning_summary_text", reply.reasoning)
        reply.pause("reasoning")
        summary = [{"type": "summary_text", "text": reply.reasoning}]
        yield done(summary=summary, encrypted_content=signature(number))
    if reply.text:
        phase = "commentary" if reply.calls else "final_answer"
        yield start(type="message", id=f"msg_{number}", role="assistant", content=[], phase=phase)
        yield from (delta("output_text", line) for line in reply.text.splitlines(keepends=True))
        reply.pause("text")
        yield done(status="completed", content=[{"type": "output_text", "text": reply.text}])
    for position, call in enumerate(reply.calls):
        arguments = json.dumps(call.arguments)
        ids = {"id": f"fc_{number}_{position}", **_call_id("call_id", reply, number, position)}
        yield start(type="function_call", **ids, name=call.name, arguments="")
        yield delta("function_call_arguments", arguments[:-2])
        reply.pause("arguments")
        yield done(arguments=arguments)
    reply.pause("finish")
    usage = {"input_tokens": reply.prompt_tokens, "output_tokens": 5}
    response = {"id": f"resp_{number}", "status": "completed", "output": output, "usage": usage}
    yield _event("response.completed", response=response)


STREAMS: dict[ApiName, Callable[[Reply, int], Iterator[bytes]]] = {
    "openai-completions": chat_completions,
    "anthropic-messages": anthropic_messages,
    "openai-responses": openai_responses,
}
