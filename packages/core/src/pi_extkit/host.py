"""What an extension may ask of an agent."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from pydantic import BaseModel

from pi_extkit.events import Image, Kind, ToolCall, Value

ModelT = TypeVar("ModelT", bound=BaseModel)
Level = Literal["info", "warning", "error"]


class Session(Value):
    """The facts that hold for a whole session."""

    cwd: Path
    interactive: bool = True
    """The user is typing in a terminal."""
    can_ask: bool = True
    """Dialogs reach somebody."""
    flags: frozenset[str] = frozenset()
    """The extension's command-line flags, in the session that they started."""
    host_paths: tuple[Path, ...] = ()
    """The folders of the agent's own code, configuration and sessions."""
    shell: str | None = None
    """The shell behind the agent's shell tool."""
    shell_prefix: str = ""
    """The user's script that runs ahead of every shell command."""
    data_folder: Path | None = None
    """Where this extension may keep files for all sessions. It may not exist yet."""


class Frame(Value):
    """Wrapping for the model's eyes only: `note`, then the message between tags it cannot close."""

    tag: str
    note: str


class Pin(Value):
    """Hidden text that the context must hold once, also after compaction.

    While it is missing, it rides in the next user message or on the summary of a compaction.
    """

    kind: str
    text: str
    quote: str | None = None
    """It is not missing while a message contains this."""
    with_notes: bool = False
    """It explains the extension's notes, and stays out of a conversation that has had none."""


class Model(Value):
    id: str
    """`provider/name`."""
    thinking: str | None = None
    """The thinking level. Without one, the host chooses as it does for the user."""


class PastReply(Value):
    """One message of the model's, on the active branch."""

    id: str
    text: str
    complete: bool
    """It ended the model's turn, and nothing cut it short."""
    before: dict[str, int]
    """How many entries of each kind precede it. See `Entries.at` and `Entries.since`."""
    shown: float = 0
    """The `time.time()` at which the last of its text appeared."""


class ShellJob(Value):
    """A shell command that runs now, or that was moved to the background."""

    id: int
    command: str
    by: Literal["model", "user"]
    state: Literal["foreground", "background", "ended", "stopped"]
    seconds: float = 0
    output: Path
    """The file that gets all of its output, once it is in the background."""
    exit_code: int | None = None
    problem: str = ""
    """Why it has ended with no exit code."""
    private: bool = False
    """No model may learn of it."""
    here: bool = True
    """It was started in this session."""
    acknowledged: bool = False
    """An extension has dealt with its end, or answers all of the user's commands."""


class Host(Protocol):
    """One extension's view of the agent, for one session. Any thread may use it."""

    @property
    def session(self) -> Session:
        """The facts that hold for this session."""

    @property
    def busy(self) -> bool:
        """Whether the agent is at work. If so, an `Idle` event will follow."""

    @property
    def saved(self) -> bool:
        """Whether this session can be opened again."""

    # The conversation

    def send(
        self,
        text: str,
        *,
        ids: Sequence[str] = (),
        images: Sequence[Image] = (),
        frame: Frame | None = None,
        labels: Iterable[str] = (),
    ) -> None:
        """Send a user message: into the next request if the agent works, else as a new turn.

        A `Receipt` with the same `ids` follows.
        """

    def delivered(self, ids: Sequence[str]) -> set[str]:
        """Return those of `ids` that a message in this session was sent with."""

    def nudge(self, kind: str, text: str, label: str) -> None:
        """Start a turn on `text`, unless one is starting anyway. The user sees only `label`."""

    def tell(self, kind: str, text: str, label: str, *, turn: bool = True) -> None:
        """Give the model `text`, once: at the next boundary, or else when the agent rests.

        With `turn` it then starts one, unless the run was stopped or failed. The user sees `label`.
        """

    def interrupt(self, marker: str) -> None:
        """Stop the agent without a sign of failure. Results that were cut end with `marker`."""

    def add_context(self, kind: str, text: str) -> None:
        """Have the next user message carry `text`, for the model's eyes only."""

    def set_pins(self, pins: Sequence[Pin]) -> None:
        """Replace this extension's pins. What the model has been sent stays as it is."""

    def set_request_note(self, text: str | None, *, closing: str | None = None) -> None:
        """End each user message from now on with `text`, for the model's eyes only.

        While `text` is `None`, the first message after one that had a note ends with `closing`.
        A message keeps its note for good. A summary gets the current one.
        """

    def set_labels(self, labels: Iterable[str]) -> None:
        """Label each message that the user types from now on. No model sees a label.

        It stays with the message however long that waits, and comes back in `UserMessage`.
        """

    def waiting_labels(self) -> set[str]:
        """Return the labels of the typed messages that are still on their way to the model."""

    def tool_input(self, call: ToolCall) -> Mapping[str, object]:
        """Fetch the arguments of a call that is being decided."""

    def replies(self, kinds: Sequence[str] = ()) -> Iterator[PastReply]:
        """Fetch the model's messages, newest first and as they are needed."""

    def enter(self, text: str) -> None:
        """Enter a message or an extension's command, as if the user had typed it."""

    def kind_of(self, text: str) -> Kind:
        """Return what the host would make of `text` if it were submitted."""

    def expand(self, text: str) -> str:
        """Return the message that a template or a skill stands for. Other text stays as it is."""

    def run(self, line: str, id: str) -> None:
        """While the agent rests, run any command or shell line, and leave the draft as it is.

        A `Receipt` follows, then an `Idle`. If the line leads to another session, that session
        can `recall` what this one remembered.
        """

    @property
    def model(self) -> Model | None:
        """The model in use."""

    def set_model(self, model: Model) -> str | None:
        """Use `model` in this session, leaving the user's default. Return why not, if not."""

    def new_session(self, prompt: str, entries: Mapping[str, BaseModel]) -> None:
        """From a command: move to a new session that holds `entries`, and send `prompt` there.

        It keeps the model and the thinking level.
        """

    # The shell

    def share_shell_output(self, at_once: bool) -> None:
        """Have a working agent get the output of the user's commands at its next boundary.

        Otherwise that waits for the end of the run, or for a message of an extension's.
        """

    def shell_jobs(self) -> list[ShellJob]:
        """Return the commands that run, and the newest that have ended in the background."""

    def detach(self, job: ShellJob, note: str, *, limit: int) -> None:
        """Let a command go on in the background. Its result is its output so far, then `note`.

        It is stopped once it has printed `limit` bytes, and when the host quits. The result of
        the user's own command is recorded as usual when it ends.
        """

    def job_output(self, job: ShellJob, *, lines: int, characters: int) -> str:
        """Return the end of a background command's output, as plain text."""

    def stop_job(self, job: ShellJob) -> None:
        """End a background command, with its children."""

    def acknowledge_job(self, job: ShellJob) -> None:
        """Set `ShellJob.acknowledged`. Unlike an extension's own state, it outlasts a reload."""

    # The user

    def progress(self, text: str) -> None:
        """Show `text` as the output so far of the tool that is running."""

    def notify(self, text: str, level: Level = "info") -> None:
        """Show a notice, which is not stored."""

    def return_text(self, text: str) -> None:
        """Put `text` in the editor, ahead of the draft."""

    def select(self, title: str, options: Sequence[str], *, insist: bool = True) -> int | None:
        """Ask the user to pick one; return its index. Other handlers run while this waits.

        The question steps aside for typing. Without `insist` it does not come back.
        """

    def edit(self, title: str, text: str) -> str | None:
        """Let the user edit `text` in a dialog. Other handlers run while this waits."""

    # Storage

    def read_entries(self, kind: str) -> Sequence[object]:
        """Return the data of the active branch's entries, oldest first. See `Api.entries`."""

    def append_entry(self, kind: str, data: BaseModel) -> None:
        """Add an entry, which no model sees, to the active branch."""

    def remember(self, state: BaseModel, *, unsent: str = "", labels: Iterable[str] = ()) -> None:
        """Keep `state` in the host's memory, in case the extension's process has to restart.

        If it cannot restart, the host puts `unsent` in the editor and drops the private state.
        `labels` are those of the messages that this extension holds and is going to send.
        """

    def remember_item(
        self, field: str, item: BaseModel, *, unsent: str = "", labels: Iterable[str] = ()
    ) -> None:
        """Add to a list of the remembered state, and to `unsent` and `labels`, in constant time."""

    def recall(self, model: type[ModelT]) -> ModelT | None:
        """Return what was last remembered in this session."""

    def save_private(self, state: BaseModel | None) -> bool:
        """Keep `state` with this session but outside its file; `None` removes it.

        Return whether it will be there when the session is next opened.
        """

    def save_private_item(self, item: BaseModel) -> bool:
        """Add to the list that is the last field of the saved state, in constant time."""

    def load_private(self, model: type[ModelT]) -> list[ModelT]:
        """Take over the private state that earlier processes left for this session."""
