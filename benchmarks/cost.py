"""The input cost of a plan, simulated from the requests that pi really sends."""

import json
from collections.abc import Sequence

from pi_extkit.testing import Call, Request, Workspace

READ, WRITE = 0.1, 1.25


def simulate(requests: Sequence[Request]) -> float:
    """Return the cost in characters. A prefix is stored only where it has a cache marker."""
    stored: set[int] = set()
    total = 0.0
    for request in requests:
        blocks = [*request.body["tools"]]
        for message in request.body["messages"]:
            content = message.get("content") or []
            blocks += message.get("tool_calls", [])
            blocks += [{"type": "text", "text": content}] if isinstance(content, str) else content
        prefix = size = hit = marked = 0
        written = set()
        for block in blocks:
            text = json.dumps({key: block[key] for key in block if key != "cache_control"})
            prefix, size = hash((prefix, text)), size + len(text)
            hit = size if prefix in stored else hit
            if "cache_control" in block:
                marked = size
                written.add(prefix)
        stored |= written
        total += hit * READ + max(marked - hit, 0) * WRITE + size - max(marked, hit)
    return total


def plan_cost(workspace: Workspace, *, plain: bool) -> float:
    """Run 30 steps that each read about 2 kB."""
    workspace.set_model(compat={"cacheControlFormat": "anthropic"})
    model = workspace.model
    model.requests.clear()
    model.script(
        *(Call("bash", command=f"seq {step}000 {step}400") for step in range(1, 31)), "Plan."
    )
    pi = workspace.start()
    if not plain:
        pi.press("\x1be")
        pi.see("┤   ├")
    pi.submit("Make a plan.")
    pi.see("Plan.", timeout=120)
    pi.close()
    workspace.set_model()
    return simulate(model.requests)
