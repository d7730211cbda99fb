"""A terminal's screens as an SVG picture."""

from html import escape
from itertools import groupby

from pyte.screens import Char

CELL, LINE, MARGIN = 8.4, 18, 14
INK, PAPER = "#d8dee9", "#16181d"

type Screen = list[list[Char]]


def _colour(name: str, default: str) -> str:
    return default if name == "default" else f"#{name}"


def _squeezed(screen: Screen) -> Screen:
    """Make each stretch of empty rows one row."""
    empty = groupby(screen, lambda row: all(c[:3] == (" ", "default", "default") for c in row))
    return [row for blank, rows in empty for row in list(rows)[: 1 if blank else None]]


def render(*screens: Screen) -> str:
    """Draw the screens one below the other, each on a panel of its own."""
    panels, height = [], 0
    for screen in map(_squeezed, screens):
        panels.append(f'<g transform="translate(0 {height})">\n{_panel(screen)}\n</g>')
        height += len(screen) * LINE + 3 * MARGIN
    size = f"{len(screens[0][0]) * CELL + 2 * MARGIN:.0f} {height - MARGIN}"
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" font-size="14"'
        ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">'
    )
    return "\n".join([opening, *panels, "</svg>\n"])


def _panel(cells: Screen) -> str:
    height = len(cells) * LINE + 2 * MARGIN
    parts = [f'<rect width="100%" height="{height}" rx="8" fill="{PAPER}"/>']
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
    return "\n".join(parts)
