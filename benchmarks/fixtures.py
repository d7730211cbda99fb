"""Long sessions, a full shell, a tool, and a tap on the bridge. The tests use them too."""

import json
import re
import shlex
import shutil
import sys
import uuid
from pathlib import Path
from typing import Any

import bang
from pi_extkit import Session, ShellCommand
from pi_extkit.pi import registration
from pi_extkit.testing import Call, FakeHost, Pi, Workspace

Json = dict[str, Any]
PYTHON_TOOL = """def setup(api):
    @api.tool
    def add(a: int, b: int) -> str:
        return str(a + b)
"""
JAVASCRIPT_TOOL = """const number = { type: "integer" };
pi.registerTool({ name: "add", label: "add", description: "add",
  parameters: { type: "object", properties: { a: number, b: number }, required: ["a", "b"] },
  execute: async (_, { a, b }) => ({ content: [{ type: "text", text: String(a + b) }] }) });"""


def add_tool(workspace: Workspace, *, python: bool) -> str:
    """Return an extension that gives the model the tool `add`."""
    if not python:
        return str(workspace.javascript("add", JAVASCRIPT_TOOL))
    (file := workspace.root / "add.py").write_text(PYTHON_TOOL)
    registration.write(registration.Source.of(str(file)), workspace.root / "add")
    return str(workspace.root / "add")


def fill_shell(workspace: Workspace) -> None:
    """Make 5,000 programs, a full history and ten files, all of which begin with `p`."""
    (programs := workspace.root / "programs").mkdir(exist_ok=True)
    workspace.env["PATH"] += f":{programs}"
    data = workspace.agent / "extkit" / "data" / "bang"
    host = FakeHost(bang.setup, session=Session(cwd=workspace.project, data_folder=data))
    for number in range(5000):
        (programs / f"p{number}").touch(0o755)
    for number in range(1000):
        host.emit(ShellCommand(command=f"pytest -x tests/test_{number}.py -k 'one and not other'"))
    for number in range(10):
        (workspace.project / f"p{number}.txt").touch()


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
        text = [{"type": "text", "text": f"Step {step:04} looks at one more part of the code."}]
        call = {
            "type": "toolCall",
            "id": f"c{step}",
            "name": "bash",
            "arguments": {"command": "ls"},
        }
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
    """Records both directions of the bridge. All three packages must be loaded."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._sent, self._received = workspace.root / "to-python", workspace.root / "to-pi"
        wrapper = workspace.root / "tapped-python"
        words = map(shlex.quote, map(str, [self._sent, sys.executable, self._received]))
        script = 'case "$*" in *.worker*) tee {0} | {1} "$@" | tee {2};; *) exec {1} "$@";; esac'
        wrapper.write_text(f"#!/bin/sh\n{script.format(*words)}\n")
        wrapper.chmod(0o755)
        folders = [
            workspace.root / "tapped" / Path(one).name for one in workspace.settings["packages"]
        ]
        for source, folder in zip(workspace.settings["packages"], folders, strict=True):
            file = shutil.copytree(source, folder) / "registration.json"
            file.write_text(json.dumps({**json.loads(file.read_bytes()), "python": str(wrapper)}))
        workspace.configure(packages=list(map(str, folders)))

    def start(self, *arguments: str) -> Pi:
        """Start pi, and wait until Python has answered a command."""
        pi = self.workspace.start(*arguments)
        pi.command("/bang status")
        pi.see("bang is on", timeout=120)
        return pi

    def calls(self, pi: Pi) -> list[Json]:
        """Return the calls since `start`. Calls keep their order, so a command marks the end."""

        def found() -> list[Json]:
            calls = [m for m in map(json.loads, self._lines(self._sent)) if m["type"] == "call"]
            return calls[[call["call"]["op"] for call in calls].index("command") + 1 :]

        pi.command("/bang status")
        pi.until(lambda: [call["call"]["op"] for call in found()][-1:] == ["command"])
        return found()[:-1]

    def steered_turn(self, *, messages: int, lines: int) -> tuple[list[str], int]:
        """Return the events and bytes of a turn in plan mode with two commands and a message."""
        workspace = self.workspace
        (workspace.agent.parent / "gate").unlink(missing_ok=True)
        workspace.model.script(Call("bash", command=f"seq {lines:07}"), workspace.gate(), "the end")
        pi = self.start("--session", str(write_session(workspace, messages)), "--disengaged")
        pi.submit("task")
        pi.see("gate is waiting", timeout=120)
        pi.submit("steer")
        pi.see("↳ steer")
        workspace.open_gate()
        pi.see("the end", timeout=120)
        pi.see_idle()
        # Whether a command lasts long enough for this event depends on the machine.
        calls = [call for call in self.calls(pi) if call["call"].get("name") != "job_aged"]
        pi.close()
        wanted = {call["id"] for call in calls}
        lines = [
            (json.loads(one), one) for one in self._lines(self._received) + self._lines(self._sent)
        ]
        asked = {m["id"] for m, _ in lines if m["type"] == "question" and m["call"] in wanted}
        numbers = {"call": wanted, "result": wanted, "question": asked, "answer": asked}
        ours = b"".join(line for m, line in lines if m.get("id") in numbers.get(m["type"], ()))
        size = len(re.sub(rb"(?<=:)[\d.]+", b"0", ours))  # Times and ids vary in length.
        return [call["call"]["name"] for call in calls], size

    def _lines(self, file: Path) -> list[bytes]:
        return [line for line in file.read_bytes().split(b"\n")[:-1] if line]
