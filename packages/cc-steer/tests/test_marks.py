import pytest

from cc_steer.marks import asks_for_background, without_comments


@pytest.mark.parametrize(
    ("command", "asks"),
    [
        ("# background\nserve", True),
        ("\n  #Background: a server\r\nserve", True),
        ("# needs network: to listen\n\n# background\r\nserve", True),
        ("# background checks come first\nserve", False),
        ("cat <<END\n# background\nEND", False),
        ("serve # background", False),
        ("# background", False),
    ],
)
def test_only_a_leading_comment_line_asks_for_the_background(command, asks):
    assert asks_for_background(command) == asks


def test_a_command_is_named_without_its_leading_comments():
    assert without_comments("# background\n# why\nserve # now") == "serve # now"
    assert without_comments("# nothing else") == "# nothing else"
