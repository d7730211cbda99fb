"""Which comments are bang's."""

import pytest

from bang.marks import marks


@pytest.mark.parametrize(
    "command",
    [
        "ls # quiet",
        "ls #quiet",
        "ls\t#  Quiet ",
        "ls;# quiet",
        "ls # the files # quiet",
        "ls\n# quiet\n",
        "echo \"it's\" 'a \"' it\\'s $'\\'' # quiet",
        'echo "$(echo ")")" `date` "(" # quiet',
        "echo ${#x} $# $((1 << 2)) <<< x # quiet",
        "cat <<E # quiet\nit's\nE",
        "cat <<-'E' <<F\n\t\"\n\tE\n'\nF\nls # quiet",
        "case a in a) ls;; esac # quiet",
    ],
)
def test_a_last_comment_is_ours(command):
    assert marks(command) == {"quiet"}


@pytest.mark.parametrize(
    "command",
    [
        "",
        "ls",
        "echo a#quiet",
        "echo $(date)#quiet",
        "echo \\ #quiet",
        "echo \\# quiet",
        "echo ' # quiet'",
        'echo " # quiet',
        "echo 'a\n# quiet",
        "echo ${x:- # quiet}",
        "cat <<E\n# quiet\nE",
        "cat << 'E'\ntext # quiet",
        "cat <<E\n E\n# quiet",
        "ls # quiet\nls",
        "ls # keep it quiet",
        "ls \\",
    ],
)
def test_any_other_is_the_commands_own(command):
    assert marks(command) == set()


def test_words_combine():
    assert marks("sudo ls # quiet tty") == marks("sudo ls #TTY, quiet") == {"quiet", "tty"}
