"""The words in a command's last comment, such as `# quiet tty`. No I/O."""

import re

KNOWN = frozenset({"quiet", "tty"})

_CODE = re.compile(
    r"""\\.|'[^']*'?|\$'(?:\\.|[^'\\])*'?|\$\{[^}"]*\}|\$\(\([^()]*\)\)|<<<"""
    r"""|<<(?P<dash>-?)[ \t]*(?P<word>(?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])+)"""
    r"""|(?<![^\s;&|()])(?P<comment>\#[^\n]*)|[^\s\\'"`$<#()]+|\\\Z|.""",
    re.DOTALL,
)
_QUOTED = re.compile(r"""\\.|\$\(|[^\\$"`]+|.""", re.DOTALL)
_CLOSERS = {'"': '"', "`": "`", "(": ")", "$(": ")"}


def marks(command: str) -> frozenset[str]:
    """Return them, unless the comment says anything else or more of the command follows it."""
    words = frozenset(_last_comment(command).rpartition("#")[2].lower().replace(",", " ").split())
    return words if words <= KNOWN else frozenset()


def _last_comment(command: str) -> str:
    comment, position = "", 0
    closers: list[str] = []
    heredocs: list[re.Pattern[str]] = []
    while token := (_QUOTED if closers[-1:] == ['"'] else _CODE).match(command, position):
        text, position, found = token[0], token.end(), token.groupdict()
        if found.get("comment"):
            comment = "" if closers else text
        elif not text.isspace():
            comment = ""
        if word := found.get("word"):
            name = re.escape(re.sub(r"""['"\\]""", "", word))
            indent = "\t*" if found["dash"] else ""
            heredocs.append(re.compile(f"^{indent}{name}$", re.MULTILINE))
        elif text == "\n" and found:
            for heredoc in heredocs:
                end = heredoc.search(command, position)
                position = end.end() if end else len(command)
            heredocs.clear()
        elif closers[-1:] == [text]:
            closers.pop()
        elif text in _CLOSERS and (found or text != "("):
            closers.append(_CLOSERS[text])
    return comment
