"""What is recorded of a command that had the terminal."""

import io

import pytest

from pi_extkit.pi.terminal.plain import FULL_SCREEN, PlainText


@pytest.mark.parametrize(
    ("printed", "recorded"),
    [
        ("\x1b[1;31mré\x1b[0md\x1b(B\r\n\x07", "réd\n"),
        ("\x1b]0;title\x07a\x1b]8;;link\x1b\\b\x9b\x00", "ab"),
        ("50% done\r100%\x1b[K\r\n", "100%\n"),
        ("abx\b \bc\td", "abc\td"),
        ("acd\x1b[2D\x1b[@b\x1b[C\x1b[P\x1b[1GA", "Abc"),
        ("a\x1b[?1049hsecret\r\n\x1b[?1049lb", f"a\n{FULL_SCREEN}b"),
        ("cut\x1b[3", "cut"),
    ],
)
@pytest.mark.parametrize("size", [1, 1000])
def test_only_text_is_left_however_it_arrives(printed, recorded, size):
    text, data = PlainText(record := io.StringIO()), printed.encode()
    for start in range(0, len(data), size):
        text.feed(data[start : start + size])
    text.close()
    assert record.getvalue() == recorded
