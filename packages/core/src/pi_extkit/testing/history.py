"""The append-only rule: a request begins with the whole of the previous one, and its reply."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pi_extkit.testing.requests import Part, Request

_SUMMARY = "The conversation history before this point was compacted"


def _difference(earlier: list[Part], later: list[Part]) -> str:
    for was, now in zip(earlier, [*later, None], strict=False):
        if was != now:
            return f"{repr(was)[-400:]} became {repr(now)[-400:]}"
    return ""


def _is_compacted(request: Request) -> bool:
    first = next((part for part in request.parts if part.role != "system"), None)
    return first is not None and first.text.startswith(_SUMMARY)


def _could_follow(reply: list[Part], given: Request) -> bool:
    """Whether `reply` is that of `given`, whole, or cut short and without reasoning and calls."""
    whole = given.reply_parts
    if reply and reply == whole:
        return True
    said = [part.text for part in whole if part.kind == "text"]
    return [part.kind for part in reply] == ["text"] and "".join(said).startswith(reply[0].text)


def _newest_reply(request: Request) -> tuple[list[Part], list[Part]]:
    """Return all that comes before the newest reply in `request`, and that reply."""
    parts = request.parts
    end = len(parts)
    while end and parts[end - 1].role != "assistant":
        end -= 1
    start = end
    while start and parts[start - 1].role == "assistant":
        start -= 1
    return parts[:start], parts[start:end]


def stale_reasoning(requests: Sequence[Request]) -> list[tuple[int, str]]:
    """Return the request's number and the text of all reasoning under a changed prefix."""
    made = {
        part: request.parts
        for request in requests
        for part in request.reply_parts
        if part.kind == "reasoning"
    }
    return [
        (number, part.text)
        for number, request in enumerate(requests, 1)
        for index, part in enumerate(request.parts)
        if part.kind == "reasoning" and request.parts[:index] != made.get(part)
    ]


def breaks(
    requests: Sequence[Request], summaries: Sequence[Request], *, one_branch: bool
) -> Iterator[str]:
    """Describe each place where the rule is broken, except by a compaction.

    With `one_branch`, each request must extend the one before it. Otherwise the user may have
    moved to another branch or session, and it must extend the one that its newest reply answered.
    """

    def compacted_between(earlier: Request, later: Request) -> bool:
        # Another extension can supply a summary without asking the model for one.
        asked = any(earlier.number < summary.number < later.number for summary in summaries)
        return _is_compacted(later) and (asked or not _is_compacted(earlier))

    for number, (previous, request) in enumerate(pairwise(requests), 2):
        before, reply = _newest_reply(request)
        origins = [one for one in requests[: number - 1] if _could_follow(reply, one)]
        if any(compacted_between(one, request) for one in [previous] * one_branch or origins):
            continue
        if one_branch:
            # pi drops a reply that was aborted, so only one that is there has to be unchanged.
            kept = len(before) >= len(previous.parts) and not _could_follow(reply, previous)
            expected = previous.parts + (previous.reply_parts if kept else [])
            changes = [_difference(expected, request.parts)]
        else:
            changes = [_difference(one.parts, before) for one in origins]
        if changes and all(changes):
            yield f"request {number} does not extend the conversation: {changes[-1]}"
