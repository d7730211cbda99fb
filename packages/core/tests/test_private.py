"""The private file is readable at every moment, and grows without being written again."""

import json

import pytest
from pydantic import BaseModel

from pi_extkit.pi.private import PrivateFile


class Item(BaseModel):
    text: str


class Items(BaseModel):
    items: list[Item]


@pytest.fixture
def opened(tmp_path):
    (session := tmp_path / "session").touch()

    def open_as(owner):
        return PrivateFile(tmp_path / "state" / f"key-{owner}.json", session, pytest.fail)

    return open_as


def texts(file):
    return [item.text for state in file.load(Items) for item in state.items]


@pytest.mark.parametrize("first", [[], ["["]], ids=["empty", "filled"])
def test_appended_items_leave_plain_json_in_the_same_file(opened, first):
    file = opened("a")
    file.save(Items(items=[Item(text=text) for text in first]))
    inode = file.path.stat().st_ino
    assert file.append(Item(text="]}}")) and file.append(Item(text="é\ud800"))
    assert file.path.stat().st_ino == inode
    assert len(json.loads(file.path.read_bytes())["state"]["items"]) == len(first) + 2
    file.close()
    assert texts(opened("b")) == [*first, "]}}", "é\ud800"]


def test_an_append_that_a_crash_cut_short_costs_only_its_own_item(opened):
    file = opened("a")
    file.save(Items(items=[Item(text="kept")]))
    file.close()
    file.path.write_bytes(file.path.read_bytes() + '{"text":"é'.encode()[:-1])
    assert texts(opened("b")) == ["kept"]


def test_a_file_that_cannot_be_removed_is_emptied(opened, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    file = opened("a")
    file.save(Items(items=[Item(text="secret")]))
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.unlink", refuse)
        assert file.save(None)
    assert file.path.read_bytes() == b""
    assert texts(opened("b")) == []
    assert not file.path.exists()
