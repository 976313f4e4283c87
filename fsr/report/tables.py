"""A table's content, and its text for a terminal and as Markdown."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from textwrap import fill

from rich.cells import cell_len

from fsr.evaluation.intervals import Rate


@dataclass(frozen=True, slots=True)
class Ranked(Rate):
    """A rate among those of other systems."""

    is_best: bool = False
    is_worse: bool = False
    """Significantly, than the best."""


BOLD = "The best rates are bold."
Cell = str | int | float | Rate | None
Row = Sequence[Cell]

_TERMINAL_WIDTH = 96
_WIDEST_TABLE = 120
_GAP = "   "


@dataclass(frozen=True, slots=True)
class Table:
    """All text is plain; each writer escapes it. A `Rate` is shown with its interval."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Row]
    summary: Sequence[Row] = ()
    """Rows below a rule, such as the mean."""
    notes: Sequence[str] = ()
    decimals: int = 1
    csv_header: Sequence[str] = ()
    """If it differs from `header`."""
    caveats: Sequence[str] = ()
    """What qualifies the numbers. They stand before the notes, and also in CSV and bare LaTeX."""
    csv_rows: Sequence[Row] = ()
    """If they differ from `all_rows`. Programs find the mean, even of one signer."""

    @property
    def all_rows(self) -> list[Row]:
        return [*self.rows, *self.summary]

    def all_notes(self, shows_bold: bool = False) -> list[str]:
        has_bold = shows_bold and any(is_best(cell) for row in self.all_rows for cell in row)
        return [*self.caveats, *self.notes, *[BOLD] * has_bold]

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers."""
        columns = zip(self.header, *self.all_rows, strict=True)
        return [any(isinstance(cell, int | float | Rate) for cell in column) for column in columns]

    def parts(self, cell: Cell) -> tuple[str, str]:
        """A cell's value and, for a rate, its interval, as they are shown."""
        if isinstance(cell, Rate):
            value, low, high = (self.parts(float(x))[0] for x in (cell.value, cell.low, cell.high))
            return value + "*" * (isinstance(cell, Ranked) and cell.is_worse), f"[{low}, {high}]"
        if isinstance(cell, float):
            return f"{cell:z.{self.decimals}f}".replace("-", "−"), ""
        return "–" if cell is None else str(cell), ""

    def column_blocks(self, widths: Sequence[float], room: float) -> list[list[int]]:
        """The columns in blocks that fit `room`. Each opens with those that name the rows."""
        numeric = self.numeric
        naming = max(numeric.index(True), 1) if any(numeric) else len(numeric)
        blocks = [list(range(naming))]
        for column in range(naming, len(widths)):
            if len(blocks[-1]) > naming and sum(widths[c] for c in [*blocks[-1], column]) > room:
                blocks.append(list(range(naming)))
            blocks[-1].append(column)
        return blocks


def is_best(cell: Cell) -> bool:
    return isinstance(cell, Ranked) and cell.is_best


def ranked(rates: Sequence[Rate], are_worse: Sequence[bool] = ()) -> list[Rate]:
    """All that print as the highest are the best."""
    best = max(round(rate.value, 1) for rate in rates)
    return [
        Ranked(rate.value, rate.low, rate.high, round(rate.value, 1) == best, bool(is_worse))
        for rate, is_worse in zip_longest(rates, are_worse)
        if len(rates) > 1
    ] or list(rates)


def as_text(table: Table) -> str:
    """For a terminal. Columns that do not fit continue below."""
    words = table.caption, *table.all_notes()
    caption, *notes = (fill(one_line(text), _TERMINAL_WIDTH) for text in words)
    grid, lines = _grid(table, one_line), [caption]
    widths = [cell_len(title + _GAP) for title in grid[0]]
    for number, columns in enumerate(table.column_blocks(widths, _WIDEST_TABLE)):
        header, *rows = (_GAP.join(row[column] for column in columns).rstrip() for row in grid)
        rule = "-" * min(max(map(cell_len, [header, *rows])), _WIDEST_TABLE)
        body, summary = rows[: len(table.rows)], rows[len(table.rows) :]
        lines += [""] if number else []
        lines += [rule, header, rule, *body, rule, *([*summary, rule] if summary else [])]
    return "\n".join([*lines, *notes]) + "\n"


def as_texts(tables: Sequence[Table]) -> list[str]:
    """For one terminal. What must be said of them all is said under the first."""
    noted = [set(notes) for table in tables if (notes := table.all_notes())]
    shared = set.intersection(*noted) if noted else set()
    return [
        as_text(
            replace(table, caveats=(), notes=[n for n in table.all_notes() if n not in shared])
            if number
            else table
        )
        for number, table in enumerate(tables)
    ]


def as_markdown(table: Table) -> str:
    header, *rows = _grid(table, _escape_markdown, "**")
    rule = [
        "-" * max(2, len(title) - 1) + (":" if numeric else "-")
        for title, numeric in zip(header, table.numeric, strict=True)
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    notes = map(_escape_markdown, table.all_notes(shows_bold=True))
    return "\n\n".join([f"**{_escape_markdown(table.caption)}**", grid, *notes]) + "\n"


def one_line(text: str) -> str:
    """With no line break, and no control code for a terminal to obey."""
    return "".join(sign if sign.isprintable() else " " for sign in text).strip()


def _grid(table: Table, escape: Callable[[str], str], bold: str = "") -> list[list[str]]:
    """The header and the rows, padded so that values and intervals line up."""
    columns = []
    for index, (title, numeric) in enumerate(zip(table.header, table.numeric, strict=True)):
        parts = [table.parts(row[index]) for row in table.all_rows]
        room = max((len(bounds) + 1 for _, bounds in parts if bounds), default=0)
        cells = [escape(title) + " " * (room if len(title) <= room else 0)]
        star = "*" * any(value.endswith("*") and bounds for value, bounds in parts)
        for row, (value, bounds) in zip(table.all_rows, parts, strict=True):
            shown = f"{bold}{value}{bold}" if is_best(row[index]) else escape(value)
            shown += " " * len(star) * (not value.endswith("*"))
            cells.append(shown + (bounds and f" {bounds}").ljust(room))
        width = max(map(cell_len, cells))
        padded = ((cell, " " * (width - cell_len(cell))) for cell in cells)
        columns.append([space + cell if numeric else cell + space for cell, space in padded])
    return [list(row) for row in zip(*columns, strict=True)]


def _escape_markdown(text: str) -> str:
    """A tag opens with an entity, since only some renderers let a backslash escape it."""
    escaped = re.sub(r"[\\`*_\[\]>|&~$#]", r"\\\g<0>", one_line(text))
    return re.sub("<(?! )", "&lt;", escaped)
