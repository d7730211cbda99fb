"""Cuts a plan into the steps and paragraphs that the user can point at. No I/O."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

QUOTED = 600
"""The characters of a passage that a comment quotes."""
_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
_STEP = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]")


class Place(NamedTuple):
    """A passage, named by its words so that a comment stays on it when others change."""

    quote: str
    nth: int = 0
    """How many passages with the same words come before it."""


def split(plan: str) -> Iterator[str]:
    """Yield each passage. One that empty lines follow ends with a newline."""
    lines: list[str] = []
    fence, ended = "", False
    for line in plan.split("\n"):
        bare = line.strip()
        if fence:
            lines.append(line)
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence, ended = "", True
        elif bare:
            opening, heading = _FENCE.match(line), _HEADING.match(line)
            if lines and (ended or opening or heading or _STEP.match(line)):
                yield "\n".join(lines)
                lines = []
            lines.append(line)
            fence, ended = opening[1] if opening else "", bool(heading)
        elif lines:
            yield "\n".join([*lines, ""])
            lines = []
    if lines:
        yield "\n".join(lines)


def placed(passages: Iterable[str]) -> Iterator[tuple[Place, str]]:
    """Yield each passage with its place."""
    before: Counter[str] = Counter()
    for passage in passages:
        words = passage.strip()
        quote = words[:QUOTED] + "…" * (len(words) > QUOTED)
        yield Place(quote, before[quote]), passage
        before[quote] += 1


def heading(plan: str) -> str:
    """Return the plan's first heading, or else the start of its first line."""
    found = next(filter(None, map(_HEADING.match, split(plan))), None)
    line = found[1] if found else _STEP.sub("", plan.strip().partition("\n")[0], count=1)
    return " ".join(re.sub(r"[`*]", "", line[:200]).strip("# ").split())[:80]
