from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import StrictInt

from pi_extkit import Entry
from pi_extkit.testing import FakeHost


class Count(Entry):
    version: StrictInt = 2
    count: StrictInt = 0

    @classmethod
    def migrate(cls, data):
        return {"version": 2, "count": data["n"]} if "n" in data else data


def open_store(stored):
    stores = []
    host = FakeHost(lambda api: stores.append(api.entries("n", Count)), entries={"n": stored})
    return stores[0], host


valid = st.integers(1, 99).flatmap(
    lambda n: st.sampled_from([(n, {"version": 2, "count": n}), (n, {"version": 1, "n": n})])
)
invalid = st.sampled_from(
    [None, [], "x", {}, {"count": 1}, {"version": 2}, {"version": "2", "count": 1}]
    + [{"version": version, "count": count} for version, count in [(3, 1), (1, 1), (2, "1")]]
).map(lambda data: (None, data))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(valid | invalid))
def test_the_newest_valid_entry_wins_and_one_notice_names_what_was_passed_over(stored):
    store, host = open_store([data for _, data in stored])
    assert store.latest().count == [0, *(count for count, _ in stored if count)][-1]
    assert len(host.notices) == bool(stored and stored[-1][0] is None)


def test_an_entry_is_stored_with_its_version():
    store, host = open_store([])
    store.append(Count(count=5))
    assert host.entries == {"n": [{"version": 2, "count": 5}]}
    assert store.latest().count == 5
