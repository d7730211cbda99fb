"""Tab after `!`: earlier lines, then programs or arguments."""

import re

from bang import bash
from bang.words import unfinished
from pi_extkit import Completing, Completions, Host


def completions(typed: Completing, history: list[str], host: Host) -> Completions:
    command = re.sub(r"^!!?\s*", "", typed.text)
    words = unfinished(command)
    if not words or not bash.is_plain(word := words[-1]):
        word, groups = command.rpartition(" ")[2], {}
    elif len(words) > 1:
        groups = {"argument": bash.arguments(words, host)}
    else:  # A path is left to pi.
        groups = {"program": [] if "/" in word else bash.programs(word, host)}
    # Every entry begins at the word being typed. One that is there already is not repeated.
    offered = {text.rstrip() for texts in groups.values() for text in texts}
    rests = [line[len(command) - len(word) :] for line in history if line.startswith(command)]
    earlier = [rest for rest in rests if typed.at_end and rest not in offered]
    return Completions(start=len(typed.text) - len(word), groups={"history": earlier, **groups})
