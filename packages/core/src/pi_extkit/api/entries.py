"""Typed, versioned state that lives in the session and follows its active branch."""

from collections.abc import Iterator
from itertools import takewhile

from pydantic import BaseModel, StrictInt

from pi_extkit.host import Host
from pi_extkit.host.context import PastReply
from pi_extkit.host.extras.facts import Point


class Entry(BaseModel):
    """Base of stored state. Give every field a default: that is the state of a new session."""

    version: StrictInt = 1

    @classmethod
    def migrate(cls, data: dict[str, object]) -> dict[str, object]:
        """Return `data`, which has an older version, in the current one."""
        return data


class Entries[EntryT: Entry]:
    """The entries of one kind. The newest valid one is the state; no model sees any."""

    def __init__(self, kind: str, model: type[EntryT], host: Host) -> None:
        self.kind = kind
        self._model = model
        self._host = host
        self.default = model()

    def latest(self) -> EntryT:
        """Return the newest valid entry, or the defaults."""
        return next((entry for _, entry in self._valid()), self.default)

    def history(self) -> Iterator[EntryT]:
        """Yield the valid entries, newest first."""
        return (entry for _, entry in self._valid())

    def append(self, entry: EntryT) -> None:
        """Make `entry` the state."""
        self._host.append_entry(self.kind, entry)

    def at(self, reply: PastReply | Point) -> EntryT:
        """Return the state at `reply`, which was fetched with this kind, or at a point."""
        end = reply.before[self.kind]
        return next((entry for _, entry in self._valid(end)), self.default)

    def since(self, reply: PastReply) -> Iterator[EntryT]:
        """Yield the valid entries that follow `reply`, newest first."""
        start = reply.before[self.kind]
        return (entry for _, entry in takewhile(lambda found: found[0] >= start, self._valid()))

    def passed_over(self) -> list[object]:
        """Return the data of the unreadable entries that are newer than `latest`."""
        index = next((index for index, _ in self._valid()), -1)
        return list(self._host.read_entries(self.kind)[index + 1 :])

    def problem(self) -> str | None:
        """Say why the newest entry is not the state, if it is not."""
        if unreadable := self.passed_over():
            try:
                self._parse(unreadable[-1])
            except ValueError as error:
                cause = str(error) if type(error) is ValueError else "is malformed"
                return f"passed over a stored {self.kind} entry that {cause}"
        return None

    def _valid(self, end: int | None = None) -> Iterator[tuple[int, EntryT]]:
        stored = self._host.read_entries(self.kind)
        for index in reversed(range(len(stored) if end is None else end)):
            try:
                yield index, self._parse(stored[index])
            except ValueError:
                continue

    def _parse(self, data: object) -> EntryT:
        if not isinstance(data, dict) or type(data.get("version")) is not int:
            raise ValueError("is malformed")
        current = self.default.version
        if data["version"] > current:
            raise ValueError(f"comes from a later release (format {data['version']})")
        if data["version"] < current:
            data = self._model.migrate(dict(data))
        if data.get("version") != current:
            raise ValueError("is in a format that this release cannot migrate")
        entry = self._model.model_validate(data)
        if entry.model_fields_set == {"version"} and len(self._model.model_fields) > 1:
            raise ValueError("is malformed")  # It says nothing, and must not reset the state.
        return entry
