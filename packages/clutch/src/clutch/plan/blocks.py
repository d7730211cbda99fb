"""Finds the plan in a reply. No I/O.

Models keep to a format only loosely, so the rule is generous; `docs/clutch.md` states it. The
bridge's `input/blocks.js` draws the plan by the same rule, and `tests/fences.json` holds the cases
on which the two must agree. The time is linear in the length of the reply.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
lazy from hashlib import sha256  # It loads OpenSSL, which costs 5 MB.

TAG = "plan"
_FENCE = re.compile(r"^[ \t]*(`{3,}+(?=[^`\n]*$)|~{3,})(.*)", re.MULTILINE)
_TAG = re.compile(
    r"(\*\*(?=<[^<>\n]{1,60}>\*\*))?"
    rf"<(/?)([\w-]{{0,30}}{TAG}(?:[-_]?v?\d+)?)(?: [^<>\n]{{0,200}})?>\1?",
    re.IGNORECASE | re.ASCII,
)
_LINE_ENDS = re.compile(r"[ \t]*(?:\n|\Z)")
_STEP_BEGINS = re.compile(r"[ \t]*[#0-9-]")
_SENTENCE_GOES_ON = re.compile(r"[ \t]*[a-z`'\",.;)]")
_QUOTED = re.compile(r"(?:\A|\n) *>[> ]*\Z")
_NO_CONTENT = re.compile(r"\W*(?:(?:and|or)\W*)?")


@dataclass
class _Fence:
    marker: str
    start: int
    """Where its code begins."""
    end: int
    """Where its closing line begins."""


@dataclass
class _Block:
    start: int
    exact: bool
    """Its tag has the very name that the model was asked for."""
    sure: bool
    """Its opening tag cannot be part of a sentence, so it needs no closing one."""
    wrapper: _Fence | None
    """The fence whose code it begins."""
    depth: int = 1
    end: int | None = None


def digest(plan: str | None) -> str:
    return sha256(plan.encode(errors="replace")).hexdigest()[:16] if plan else ""


def newest_block(reply: str, *, cut: bool = False) -> str | None:
    """Return the text of the last of the best marked blocks.

    In a reply that was `cut` short, a block that is not closed is only a part of a plan.
    """
    text = reply.replace("\r\n", "\n")
    best, found = (False, False), None
    for block in _blocks(text):
        if block.end is None and (cut or not block.sure):
            continue
        end = _open_end(text, block) if block.end is None else block.end
        body = text[block.start : end].strip(" \t").strip("\n")
        rank = block.wrapper is None, block.exact
        if rank >= best and not _NO_CONTENT.fullmatch(body):
            best, found = rank, body
    return found


def _open_end(text: str, block: _Block) -> int:
    """A block that is not closed ends with the fence around it, or else with the reply."""
    marker = block.wrapper and block.wrapper.marker
    ends = [line.start() for line in _FENCE.finditer(text, block.start) if line[1] == marker]
    return ends[-1] if ends else len(text)


def _fences(text: str) -> Iterator[_Fence]:
    """One that never closes is left out, as it is mostly the stray end of nested fences."""
    opened = None
    for line in _FENCE.finditer(text):
        if opened is None:
            opened = line
        elif line[1].startswith(opened[1]) and not line[2].strip(" \t"):
            yield _Fence(opened[1], opened.end() + 1, line.start())
            opened = None


def _tags(text: str) -> Iterator[tuple[re.Match[str], _Fence | None]]:
    """Yield each tag, with the fence that it is in."""
    fences = _fences(text)
    fence = next(fences, None)
    for tag in _TAG.finditer(text):
        while fence and fence.end <= tag.start():
            fence = next(fences, None)
        yield tag, fence if fence and fence.start <= tag.start() else None


def _blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    for tag, fence in _tags(text):
        at, after = tag.span()
        before = text[max(0, at - 40) : at]
        if _QUOTED.search(before):
            continue
        previous = before.rstrip(" \t")[-1:] or "\n"
        inside = blocks[-1] if blocks and blocks[-1].depth else None
        if tag[2]:
            last = blocks[-1] if blocks else None
            if last is None or (fence and not (inside and inside.wrapper)):
                continue
            # A closing tag that begins a line always moves the end, so a stray one loses nothing.
            if previous == "\n" or (last.depth == 1 and not _SENTENCE_GOES_ON.match(text, after)):
                last.end, last.depth = at, max(0, last.depth - 1)
            elif last.depth > 1:
                last.depth -= 1
            continue
        begins = previous in "\n:.!?" or before.endswith(">")
        ends_line = bool(_LINE_ENDS.match(text, after))
        sure = begins and (ends_line or bool(_STEP_BEGINS.match(text, after)))
        begins_code = fence and at - fence.start <= len(before) - len(before.rstrip())
        doubtful = inside and inside.end is None and (inside.wrapper or not inside.sure)
        if doubtful and sure and not fence:  # The earlier opening was a mention or an example.
            blocks.pop()
            inside = None
        if inside:
            inside.depth += bool(inside.wrapper or not fence)
        elif begins_code if fence else begins or ends_line:
            blocks.append(_Block(after, tag[3].lower() == TAG, sure, fence))
    return blocks
