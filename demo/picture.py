"""A terminal's screen as an SVG picture."""

from html import escape
from itertools import groupby

from pi_extkit.testing import Terminal

CELL, LINE, MARGIN = 8.4, 18, 14
INK, PAPER = "#d8dee9", "#16181d"


def _colour(name: str, default: str) -> str:
    return default if name == "default" else f"#{name}"


def render(terminal: Terminal, top: int, end: int) -> str:
    """Draw the rows from `top` to `end`, with each stretch of empty ones as one."""
    empty = groupby(
        terminal.cells[top:end], lambda row: all(c[:3] == (" ", "default", "default") for c in row)
    )
    cells = [row for blank, rows in empty for row in list(rows)[: 1 if blank else None]]
    width, height = len(cells[0]) * CELL + 2 * MARGIN, len(cells) * LINE + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" font-size="14"'
        ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">',
        f'<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>',
    ]
    for number, row in enumerate(cells):
        y = MARGIN + number * LINE
        runs = groupby(enumerate(row), lambda at: (at[1].fg, at[1].bg, at[1].bold, at[1].reverse))
        for (fg, bg, bold, reverse), grouped in runs:
            run = [(MARGIN + column * CELL, cell.data) for column, cell in grouped]
            ink, paper = (_colour(fg, INK), _colour(bg, PAPER))[:: -1 if reverse else 1]
            if paper != PAPER:
                size = f'width="{len(run) * CELL:.1f}" height="{LINE + 0.5}"'
                parts.append(f'<rect x="{run[0][0]:.1f}" y="{y}" {size} fill="{paper}"/>')
            if marks := [(x, mark) for x, mark in run if mark.strip()]:
                xs = " ".join(f"{x:.1f}" for x, _ in marks)
                style = f'fill="{ink}"' + (' font-weight="bold"' if bold else "")
                text = escape("".join(mark for _, mark in marks))
                parts.append(f'<text x="{xs}" y="{y + 13}" {style}>{text}</text>')
    return "\n".join([*parts, "</svg>\n"])
