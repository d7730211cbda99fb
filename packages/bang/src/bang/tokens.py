"""Cuts a command line into pieces as bash does, also one that is half typed. No I/O."""

import re
from collections.abc import Iterator
from typing import Literal

Role = Literal["text", "space", "separator", "redirection", "open", "close", "comment", "heredoc"]
"""`open` and `close` surround a nested command. `heredoc` is the body of one."""

REDIRECTION = re.compile(r"&>>?|\d*(?:<<<|[<>]&|>[>|]?|<>?)")
_CODE = re.compile(
    r"""\\.|'[^']*'?|\$'(?:\\.|[^'\\])*'?|\$\{[^}"]*\}|\$\(\([^()]*\)\)|[$<>]\("""
    r"""|<<(?P<dash>-?)[ \t]*(?P<word>(?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])+)"""
    rf"""|{REDIRECTION.pattern}|[^\s\\'"`$<>#();&|]+|.""",
    re.DOTALL,
)
_QUOTED = re.compile(r"""\\.|\$\(|[^\\$"`]+|.""", re.DOTALL)
_COMMENT = re.compile(r"#[^\n]*")
_CLOSERS = {'"': '"', "`": "`", "(": ")", "$(": ")", "<(": ")", ">(": ")"}


def tokens(line: str) -> Iterator[tuple[Role, str]]:
    position, between_words = 0, True
    openers: list[str] = []
    heredocs: list[re.Pattern[str]] = []
    while position < len(line):
        quoted = openers[-1:] == ['"']
        comment = between_words and _COMMENT.match(line, position)
        token = comment or (_QUOTED if quoted else _CODE).match(line, position)
        assert token
        text, position = token[0], token.end()
        role: Role = "text"
        ends_subshell = False
        if comment:
            role = "comment"
        elif openers and text == _CLOSERS[openers[-1]]:
            role, ends_subshell = "text" if quoted else "close", openers.pop() == "("
        elif text in (("`", "$(") if quoted else _CLOSERS):
            role = "text" if text == '"' else "open"
            openers.append(text)
        elif quoted:
            pass
        elif text in ("\n", ";", "&", "|", ")"):
            role = "separator"
        elif text.isspace() or text == "\\\n":
            role = "space" if between_words or text.isspace() else "text"
        elif token["word"]:
            role = "redirection"
            name = re.escape(re.sub(r"""['"\\]""", "", token["word"]))
            indent = "\t*" if token["dash"] else ""
            heredocs.append(re.compile(f"^{indent}{name}$", re.MULTILINE))
        elif REDIRECTION.fullmatch(text):
            role = "redirection"
        between_words = ends_subshell or role in ("space", "separator", "open")
        yield role, text
        while heredocs and (role, text) == ("separator", "\n"):
            end = heredocs.pop(0).search(line, position)
            start, position = position, end.end() if end else len(line)
            yield "heredoc", line[start:position]
