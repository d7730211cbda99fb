"""The input cost of a plan, simulated from the requests that pi really sends.

Characters stand for tokens. Both rules read a stored prefix cheaply and pay extra to store one.
"""

import json
from collections.abc import Sequence
from itertools import accumulate

from pi_extkit.testing import Call, Keys, Request, Workspace

WRITE = 1.25


def _prefixes(request: Request) -> list[tuple[int, int, bool]]:
    """Return the hash and size of the request up to each block, and whether that has a marker."""
    blocks = [*request.body["tools"]]
    for message in request.body["messages"]:
        content = message.get("content") or []
        blocks += message.get("tool_calls", [])
        blocks += [{"type": "text", "text": content}] if isinstance(content, str) else content
    texts = [json.dumps({k: v for k, v in b.items() if k != "cache_control"}) for b in blocks]
    hashes = accumulate(map(hash, texts), lambda prefix, block: hash((prefix, block)))
    marked = ("cache_control" in block for block in blocks)
    return list(zip(hashes, accumulate(map(len, texts)), marked, strict=True))


def _simulate(requests: Sequence[Request], *, read: float, at_markers: bool) -> float:
    stored: set[int] = set()
    total = 0.0
    for request in requests:
        prefixes = _prefixes(request)
        written = [one for one in prefixes if one[2]] if at_markers else prefixes[-1:]
        hit = max((size for key, size, _ in prefixes if key in stored), default=0)
        cached = max([hit, *(size for _, size, _ in written)])
        stored |= {key for key, _, _ in written}
        total += hit * read + (cached - hit) * WRITE + prefixes[-1][1] - cached
    return total


def plan_costs(workspace: Workspace, *, plain: bool) -> dict[str, float]:
    """Run 30 steps that each read about 2 kB, and return their cost under each rule."""
    workspace.set_model(compat={"cacheControlFormat": "anthropic"})
    model = workspace.model
    model.requests.clear()
    model.script(
        *(Call("bash", command=f"seq {step}000 {step}400") for step in range(1, 31)), "Plan."
    )
    pi = workspace.start()
    if not plain:
        pi.press(Keys.ALT_E)
        pi.see("┤   ├")
    pi.submit("Make a plan.")
    pi.see("Plan.", timeout=120)
    pi.close()
    workspace.set_model()
    return {
        "Cache markers": _simulate(model.requests, read=0.1, at_markers=True),
        "Automatic cache": _simulate(model.requests, read=0.05, at_markers=False),
    }
