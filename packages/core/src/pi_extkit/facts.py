"""What a host reports when it is asked."""

from typing import Literal

from pi_extkit.events import Value


class Usage(Value):
    """What the session has used so far, and how full the context is."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """Input that was read from the provider's cache or written to it. It is not counted above."""
    cost: float = 0
    """In US dollars, at the prices that the host knows."""
    context_tokens: int | None = None
    """Unknown after a compaction, until the model has replied."""
    context_window: int | None = None


class CommandInfo(Value):
    """A `/command` that is not built into the host."""

    name: str
    description: str = ""
    source: Literal["extension", "template", "skill"]
    path: str = ""


class ProgramResult(Value):
    """What came of `Host.execute`."""

    exit_code: int | None
    stdout: str = ""
    stderr: str = ""
    problem: str = ""
    """Why there is no exit code: the program was not found, not allowed, or stopped."""

    @property
    def ok(self) -> bool:
        return self.exit_code == 0
