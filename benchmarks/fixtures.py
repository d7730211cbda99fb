"""Long sessions, and a tap on the bridge. The tests use them too."""

import json
import shlex
import uuid
from pathlib import Path
from typing import Any

from pi_extkit.testing import Workspace

Json = dict[str, Any]


def write_session(workspace: Workspace, messages: int) -> Path:
    """Write a session of prompts, tool calls, results and replies, none of them compacted."""
    stamp = "2027-01-01T00:00:00.000Z"
    counts = dict.fromkeys(["input", "output", "cacheRead", "cacheWrite"], 0)
    usage = {**counts, "input": 10, "totalTokens": 10, "cost": {**counts, "total": 0}}
    said = {"role": "assistant", "api": "openai-completions", "usage": usage}
    said |= {"provider": "scripted", "model": "model"}
    identity = str(uuid.uuid4())
    header = {"type": "session", "version": 3, "id": identity, "cwd": str(workspace.project)}
    entries: list[Json] = [{**header, "timestamp": stamp}]
    for index in range(messages):
        step = index // 4
        text = [{"type": "text", "text": f"Step {step} looks at one more part of the code."}]
        call = {"type": "toolCall", "id": f"c{step}", "name": "bash", "arguments": {"command": "ls"}}
        kinds: list[Json] = [
            {"role": "user", "content": text},
            {**said, "content": [call], "stopReason": "toolUse"},
            {"role": "toolResult", "toolCallId": f"c{step}", "toolName": "bash", "content": text},
            {**said, "content": text, "stopReason": "stop"},
        ]
        message = kinds[3 if index == messages - 1 else index % 4]
        parent = f"{index - 1:08x}" if index else None
        entry = {"type": "message", "id": f"{index:08x}", "parentId": parent, "timestamp": stamp}
        entries.append({**entry, "message": {**message, "timestamp": 1}})
    path = workspace.root / f"{identity}.jsonl"
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries), encoding="utf-8")
    return path


class Tap:
    """Records both directions of the bridge, for the worker that started last."""

    def __init__(self, workspace: Workspace) -> None:
        self._sent, self._received = workspace.root / "to-python", workspace.root / "to-pi"
        wrapper = workspace.root / "tapped-python"
        for file in workspace.agent.glob("extkit/packages/*/registration.json"):
            record = json.loads(file.read_bytes())
            sent, python, received = map(shlex.quote, map(str, [self._sent, record["python"], self._received]))
            wrapper.write_text(f'#!/bin/sh\ntee {sent} | {python} "$@" | tee {received}\n')
            wrapper.chmod(0o755)
            file.write_text(json.dumps({**record, "python": str(wrapper)}))

    def _lines(self, file: Path) -> list[bytes]:
        return [line for line in file.read_bytes().split(b"\n")[:-1] if line]

    def calls(self) -> list[Json]:
        return [message for message in map(json.loads, self._lines(self._sent)) if "id" in message]

    def size(self, calls: list[Json]) -> int:
        """Return the bytes that these calls took, with their questions and answers."""
        wanted = {call["id"] for call in calls}
        lines = self._lines(self._sent) + self._lines(self._received)
        return sum(len(line) for line in lines if _call_id(json.loads(line)) in wanted)


def _call_id(message: Json) -> object:
    return message.get("id", message.get("fetched"))
