"""The `planModel` setting: another model for as long as the clutch is disengaged."""

from pi_extkit import Api, Entry, Host, Model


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
        elif self._wanted and (own := host.model) and own.id != self._wanted:
            if problem := host.set_model(Model(id=self._wanted)):
                host.notify(f"clutch: planModel is not used: {problem}.", "warning")
            else:
                self._swap = Swap(planning=self._wanted, own=own)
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
