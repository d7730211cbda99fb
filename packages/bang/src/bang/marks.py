"""The words in a command's last comment, such as `# quiet tty`. No I/O."""

import re

KNOWN = frozenset({"quiet", "tty"})

_CODE = re.compile(
    r"""\\.|'[^']*'?|\$'(?:\\.|[^'\\])*'?|\$\{[^}"]*\}|\$\(\([^()]*\)\)|<<<"""
    r"""|<<(?P<dash>-?)[ \t]*(?P<word>(?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])+)"""
    r"""|\$\(|[^\s\\'"`$<#();&|]+|.""",
    re.DOTALL,
)
_QUOTED = re.compile(r"""\\.|\$\(|[^\\$"`]+|.""", re.DOTALL)
_COMMENT = re.compile(r"#[^\n]*")
_CLOSERS = {'"': '"', "`": "`", "(": ")", "$(": ")"}


def marks(command: str) -> frozenset[str]:
    """Return them, unless the comment says anything else or more of the command follows it."""
    words = frozenset(_last_comment(command).rpartition("#")[2].lower().replace(",", " ").split())
    return words if words <= KNOWN else frozenset()


def _last_comment(command: str) -> str:
    comment, position, between_words = "", 0, True
    openers: list[str] = []
    heredocs: list[re.Pattern[str]] = []
    while position < len(command):
        quoted = openers[-1:] == ['"']
        if between_words and not quoted and (token := _COMMENT.match(command, position)):
            comment, position = "" if openers else token[0], token.end()
            continue
        token = (_QUOTED if quoted else _CODE).match(command, position)
        assert token
        text, position = token[0], token.end()
        comment = comment if text.isspace() else ""
        between_words = text.isspace() or text in (";", "&", "|", "(", "$(", ")")
        if openers and text == _CLOSERS[openers[-1]]:
            between_words = openers.pop() == "("
        elif text in _CLOSERS and not (quoted and text == "("):
            openers.append(text)
        elif not quoted and token["word"]:
            name = re.escape(re.sub(r"""['"\\]""", "", token["word"]))
            indent = "\t*" if token["dash"] else ""
            heredocs.append(re.compile(f"^{indent}{name}$", re.MULTILINE))
        elif not quoted and text == "\n":
            for heredoc in heredocs:
                end = heredoc.search(command, position)
                position = end.end() if end else len(command)
            heredocs.clear()
    return comment
