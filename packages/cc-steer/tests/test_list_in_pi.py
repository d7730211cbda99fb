"""Seeing, taking back and changing what waits."""

import json

import pytest

from pi_extkit.testing import Keys


def choose(pi, title, position):
    pi.see(title)
    pi.press(Keys.DOWN * position, Keys.ENTER)


@pytest.mark.parametrize("key", [Keys.UP, Keys.ALT_UP], ids=["up", "dequeue"])
def test_waiting_text_returns_ahead_of_the_draft(working, workspace, model, key):
    pi = working()
    pi.press("one\rtwo\r", "afterwards", Keys.ALT_ENTER, "draft", key)
    pi.see_draft("one\ntwo\ndraft")
    assert [line for line in pi.lines if "↳" in line] == [" ↳ (later) afterwards"]
    pi.press(Keys.ALT_UP)
    pi.see_draft("afterwards\none\ntwo\ndraft")
    workspace.open_gate()
    assert model.request(2).texts("user") == ["the task"]


def test_up_moves_in_a_wrapped_draft_before_it_takes_anything_back(working):
    pi = working(columns=40)
    pi.press("held\r", "word " * 10)
    pi.until(lambda: pi.draft.count("word") == 10)
    pi.press(Keys.UP)
    pi.sync()
    assert "↳ held" in pi.screen
    pi.press(Keys.UP)
    pi.until(lambda: pi.draft.startswith("held\nword"))


def test_a_big_paste_comes_back_whole(working, workspace, model):
    pasted = "\n".join(f"line {number}" for number in range(3000))
    pi = working()
    pi.paste(pasted)
    pi.press(Keys.ENTER)
    pi.see("↳ line 0 ⏎ line 1")
    pi.paste(pasted.upper())
    pi.press(Keys.UP)
    pi.see_no("↳")
    pi.press(Keys.ENTER)
    pi.see("↳ line 0")
    workspace.open_gate()
    assert model.request(2).count(f"\n{pasted}\n{pasted.upper()}\n") == 1


def test_queue_edits_moves_switches_and_deletes(working, workspace, model):
    pi = working()
    pi.press("alpha\rbravo\rcharlie\rdelta\r")
    pi.see("↳ delta")
    for message, action in (3, 2), (1, 3), (0, 1), (2, 0):
        pi.command("/queue")
        choose(pi, "Waiting messages", message)
        choose(pi, "Move up", action)
        pi.see_no("Move up")
    pi.see("Edit the message")
    pi.submit(" edited")
    pi.see("↳ charlie edited")
    workspace.open_gate()
    assert model.request(2).count("\ndelta\ncharlie edited\n") == 1
    assert model.request(3).texts()[-1] == "bravo"
    assert model.request(3).count("alpha") == 0


def test_an_open_message_is_held_with_those_behind_it_and_a_key_opens_the_list(
    working, workspace, model
):
    pi = working()
    pi.press("ahead\rnote\rbehind\r", "afterwards", Keys.ALT_ENTER, "draft", "\x1bw")
    choose(pi, "Waiting messages", 1)
    choose(pi, "Move up", 0)
    pi.see("Edit the message")
    workspace.open_gate()
    pi.see("reply 2")
    pi.see_no("Working")
    assert [model.request(2).count(text) for text in ("ahead", "note", "behind")] == [1, 0, 0]
    pi.submit(" and more")
    assert model.request(3).texts()[-1] == "note and more\nbehind"
    assert model.request(4).texts()[-1] == "afterwards"
    pi.see_draft("draft")


def test_up_recalls_one_later_message_and_enter_puts_it_back(working, workspace, model):
    pi = working()
    for text in "first", "second", "third", "fourth":
        pi.press(text, Keys.ALT_ENTER)
    pi.press(Keys.UP)
    pi.see_draft("fourth")
    pi.press(Keys.CTRL_U, Keys.UP)
    pi.see_draft("third")
    pi.press("!", Keys.ALT_UP)
    pi.see_draft("second")
    assert [line for line in pi.lines if "↳" in line] == [" ↳ (later) first", " ↳ (later) third!"]
    workspace.open_gate()
    pi.see("reply 3")
    pi.see_idle()
    pi.submit(" edited")
    assert model.request(5).texts("user") == ["the task", "first", "second edited", "third!"]
    pi.see_no("↳")


@pytest.mark.parametrize("mode", ["fullscreen", "regular"])
def test_rows_are_clipped_at_any_width_and_a_long_list_is_counted(working, workspace, mode):
    workspace.configure(tuiMode=mode)
    pi = working()
    pi.press(*(f"{number} {'漢字' * 40}\r" for number in range(9)))
    pi.see("↳ 8")
    for columns in 100, 31, 12:
        pi.resize(columns, 40)
        pi.until(
            lambda columns=columns: (
                len(pi.border) == columns
                and sum(line[:2] == " ↳" and line.endswith("…") for line in pi.lines) == 5
            )
        )
        start = next(row for row, line in enumerate(pi.lines) if "… 4 more" in line)
        rows = pi.lines[start + 1 : start + 6]
        assert [row[:4] for row in rows] == [f" ↳ {number}" for number in range(4, 9)]
        assert all(row.endswith("…") for row in rows)
    assert pi.process.poll() is None


def test_control_characters_are_inert_on_screen_and_intact_for_the_model(working, workspace, model):
    nasty = "a\x1b[2J\x1b]0;owned\x07\x9b31m\u202eb"
    rewrite = f"""pi.on("input", (e) => e.text === "x" ?
      {{ action: "transform", text: {json.dumps(nasty)} }} : undefined);"""
    workspace.configure(packages=[])
    workspace.load(workspace.javascript("nasty", rewrite), "cc_steer")
    pi = working()
    pi.submit("x")
    pi.see("↳ a [2J ]0;owned  31m b")
    assert b"\x1b]0;owned" not in b"".join(data for _, data in pi.output)
    workspace.open_gate()
    assert model.request(2).count(nasty) == 1
