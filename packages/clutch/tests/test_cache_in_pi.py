"""Plan mode keeps the provider's prompt cache working, on each API that has markers."""

import json
import struct
import zlib
from contextlib import closing
from itertools import pairwise

import pytest

from clutch.wording import REMINDER
from pi_extkit.testing import Call, ScriptedModel, Workspace


class Anthropic(ScriptedModel):
    api = "anthropic-messages"

    def stream(self, reply, number):
        usage = {"input_tokens": 1, "output_tokens": 1}
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
        for call in reply.calls:
            block = {"type": "tool_use", "id": f"call_{number}", "name": call.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        stop = {"stop_reason": "tool_use" if reply.calls else "end_turn"}
        for kind, data in {
            "message_start": {"message": {"id": "m", "usage": usage}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": stop, "usage": usage},
            "message_stop": {},
        }.items():
            yield f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode()


class Bedrock(ScriptedModel):
    api = "bedrock-converse-stream"
    content_type = "application/vnd.amazon.eventstream"

    def stream(self, reply, number):
        events = {"messageStart": {"role": "assistant"}}
        delta = {"text": reply.text}
        for call in reply.calls:
            start = {"toolUse": {"toolUseId": f"call_{number}", "name": call.name}}
            events["contentBlockStart"] = {"contentBlockIndex": 0, "start": start}
            delta = {"toolUse": {"input": json.dumps(call.arguments)}}
        events["contentBlockDelta"] = {"contentBlockIndex": 0, "delta": delta}
        events["contentBlockStop"] = {"contentBlockIndex": 0}
        events["messageStop"] = {"stopReason": "tool_use" if reply.calls else "end_turn"}
        for kind, data in events.items():
            headers = b"".join(
                bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
                for name, value in [(b":event-type", kind.encode()), (b":message-type", b"event")]
            )
            body = json.dumps(data).encode()
            frame = struct.pack(">II", len(headers) + len(body) + 16, len(headers))
            frame += struct.pack(">I", zlib.crc32(frame)) + headers + body
            yield frame + struct.pack(">I", zlib.crc32(frame))


def blocks(request):
    """Return the conversation's blocks without markers, and the positions of the marked ones."""
    plain, marked = [], []
    for message in request.messages:
        content = message.get("content") or []
        content = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in [*message.get("tool_calls", []), *content]:
            if "cachePoint" not in block:
                plain.append({key: value for key, value in block.items() if key != "cache_control"})
            if "cachePoint" in block or "cache_control" in block:
                marked.append(len(plain) - 1)
    return plain, marked


@pytest.mark.parametrize("server", [ScriptedModel, Anthropic, Bedrock])
def test_each_request_is_a_prefix_of_the_next_and_is_marked_before_the_reminder(tmp_path, server):
    with closing(Workspace(tmp_path, server())) as workspace:
        compat = {"cacheControlFormat": "anthropic"} if server is ScriptedModel else {}
        workspace.set_model(compat=compat)
        workspace.env |= {
            "AWS_BEDROCK_SKIP_AUTH": "1",
            "AWS_BEDROCK_FORCE_HTTP1": "1",
            "AWS_BEDROCK_FORCE_CACHE": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        workspace.load("clutch")
        model = workspace.model
        model.script(Call("bash", command="echo 1"), Call("bash", command="touch x"), "a plan")
        pi = workspace.start("--disengaged")
        pi.submit("plan it")
        pi.see("a plan")
        pi.see_idle()
        pi.submit("refine it")
        pi.see("reply 4")
    requests = [blocks(request) for request in model.requests]
    assert len(requests) == 4
    for plain, marked in requests:
        assert plain[-1]["text"] == REMINDER
        assert marked == [len(plain) - 2]
    for (earlier, _), (later, _) in pairwise(requests):
        assert later[: len(earlier) - 1] == earlier[:-1]


def test_copilot_does_not_bill_the_reminder_as_a_prompt(workspace, model):
    workspace.set_model("github-copilot")
    workspace.configure(defaultProvider="github-copilot")
    model.script(Call("bash", command="true"))
    workspace.run("pi", "-p", "plan it", "--disengaged")
    assert [request.headers["x-initiator"] for request in model.requests] == ["user", "agent"]
