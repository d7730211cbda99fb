"""The `planModel` setting: another model or thinking level for as long as plan mode is on."""

from pi_extkit import Api, Entry, Host, Model

LEVELS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")


def choose(setting: str, own: Model) -> Model:
    """Read `provider/id`, `provider/id:level` or `:level`. An id may have colons of its own."""
    name, colon, level = setting.rpartition(":")
    if colon and level in LEVELS:
        return Model(id=name or own.id, thinking=level)
    return own if setting == own.id else Model(id=setting)


class Swap(Entry):
    """The model that plan mode has put in, and the user's own that it replaced."""

    planning: str | None = None
    own: Model | None = None


class PlanningModel:
    def __init__(self, api: Api, wanted: str | None) -> None:
        self._wanted = wanted
        self._swaps = api.entries("edit-clutch-model", Swap)
        self._swap = self._swaps.latest()
        """The one in force. pi keeps its model when the user moves to another branch."""

    def use(self, host: Host, *, planning: bool) -> None:
        if not planning:
            self._undo(host)
        elif self._wanted and (own := host.model) and (new := choose(self._wanted, own)) != own:
            if problem := host.set_model(new):
                host.notify(f"clutch: planModel is not used: {problem}.", "warning")
            else:
                self._swap = Swap(planning=new.id, own=own)
        self._store()

    def follow_branch(self, host: Host) -> None:
        there = self._swaps.latest()
        if there.planning is None:
            self._undo(host)
        elif self._swap.planning is None:
            self.use(host, planning=True)
        self._store()

    def _undo(self, host: Host) -> None:
        swap, self._swap = self._swap, Swap()
        # A model that the user has picked since then stays.
        untouched = swap.own and (current := host.model) and current.id == swap.planning
        if untouched and swap.own and (problem := host.set_model(swap.own)):
            host.notify(f"clutch: cannot go back to your model: {problem}.", "warning")

    def _store(self) -> None:
        if self._swap != self._swaps.latest():
            self._swaps.append(self._swap)
