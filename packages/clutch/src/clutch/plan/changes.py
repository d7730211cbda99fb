"""What differs between two versions of a plan. No I/O."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple
lazy from difflib import SequenceMatcher

from clutch.plan.passages import Place, placed, split

MOST_PAIRS = 25_000_000
"""With more pairs of lines to compare, all between the first and last change counts as changed."""
_NUMBER = re.compile(r"\A([ \t]*)\d+(?=[.)] )")

type Sign = Literal["-", "+", " "]
type _Line = tuple[Place, str]


class Change(NamedTuple):
    """Lines of one passage that were removed or added, or that stand before such lines."""

    sign: Sign
    place: Place
    text: str
    """Each line begins with the sign. A newline at the end sets it off from the next change."""


def between(old: str, new: str) -> list[Change]:
    """Return the changes. A step that has only got another number counts if nothing else does."""
    before, after = _lines(old), _lines(new)
    a, b = ([_NUMBER.sub(r"\1", line) for _, line in side] for side in (before, after))
    if a == b:
        a, b = ([line for _, line in side] for side in (before, after))
    found: list[Change] = []
    for gone, come in _stretches(a, b):
        found += _grouped(" ", after[max(0, come.start - 1) : come.start])
        found += [*_grouped("-", before[gone]), *_grouped("+", after[come])]
        found[-1] = found[-1]._replace(text=found[-1].text + "\n")
    return found


def _lines(plan: str) -> list[_Line]:
    passages = placed(split(plan))
    return [(place, line) for place, text in passages for line in text.rstrip("\n").split("\n")]


def _grouped(sign: Sign, lines: Sequence[_Line]) -> Iterator[Change]:
    for place, group in groupby(lines, lambda line: line[0]):
        yield Change(sign, place, "\n".join(f"{sign} {line}" for _, line in group))


def _stretches(a: list[str], b: list[str]) -> Iterator[tuple[slice, slice]]:
    """Yield each stretch of `a` that has given way to one of `b`."""
    start, end_a, end_b = 0, len(a), len(b)
    while start < min(end_a, end_b) and a[start] == b[start]:
        start += 1
    while start < min(end_a, end_b) and a[end_a - 1] == b[end_b - 1]:
        end_a, end_b = end_a - 1, end_b - 1
    if (end_a - start) * (end_b - start) > MOST_PAIRS:
        yield slice(start, end_a), slice(start, end_b)
        return
    for what, *ends in SequenceMatcher(None, a[start:end_a], b[start:end_b]).get_opcodes():
        if what != "equal":
            from_a, to_a, from_b, to_b = (start + end for end in ends)
            yield slice(from_a, to_a), slice(from_b, to_b)
