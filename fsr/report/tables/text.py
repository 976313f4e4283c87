"""A table for a terminal, and as Markdown."""

import re
import textwrap
from collections.abc import Callable

from rich.cells import cell_len

from fsr.report.names import one_line
from fsr.report.tables.table import Table

_TERMINAL_WIDTH = 96
_WIDEST_TABLE = 120
_GAP = "   "


def as_text(table: Table) -> str:
    """For a terminal. Columns that do not fit continue below."""
    grid, lines = _grid(table, one_line), _wrap(table.caption)
    widths = [cell_len(title + _GAP) for title in grid[0]]
    for number, columns in enumerate(table.column_blocks(widths, _WIDEST_TABLE)):
        header, *rows = (_GAP.join(row[column] for column in columns).rstrip() for row in grid)
        rule = "-" * min(max(map(cell_len, [header, *rows])), _WIDEST_TABLE)
        body, summary = rows[: len(table.rows)], rows[len(table.rows) :]
        lines += [""] if number else []
        lines += [rule, header, rule, *body, rule, *([*summary, rule] if summary else [])]
    return "\n".join([*lines, *(line for note in table.notes for line in _wrap(note))]) + "\n"


def as_markdown(table: Table) -> str:
    header, *rows = _grid(table, _escape_markdown)
    rule = [
        "-" * max(2, len(title) - 1) + (":" if numeric else "-")
        for title, numeric in zip(header, table.numeric, strict=True)
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    notes = map(_escape_markdown, table.notes)
    return "\n\n".join([f"**{_escape_markdown(table.caption)}**", grid, *notes]) + "\n"


def _grid(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    """The header and the rows, padded so that values and intervals line up."""
    columns = []
    for index, (title, numeric) in enumerate(zip(table.header, table.numeric, strict=True)):
        parts = [table.parts(row[index]) for row in table.all_rows]
        room = max((len(bounds) + 1 for _, bounds in parts if bounds), default=0)
        cells = [escape(title) + " " * (room if len(title) <= room else 0)]
        cells += [escape(value) + (bounds and f" {bounds}").ljust(room) for value, bounds in parts]
        width = max(map(cell_len, cells))
        padded = ((cell, " " * (width - cell_len(cell))) for cell in cells)
        columns.append([space + cell if numeric else cell + space for cell, space in padded])
    return [list(row) for row in zip(*columns, strict=True)]


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(one_line(text), _TERMINAL_WIDTH)


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", one_line(text))
