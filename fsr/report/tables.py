"""One table, written as CSV, Markdown, booktabs LaTeX and text for the terminal."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from fsr.corpus.spreadsheet import write_csv
from fsr.evaluation.intervals import Rate
from fsr.report.latex import escape_latex
from fsr.storage import write_atomically

Cell = str | int | float | Rate | None
Row = Sequence[Cell]

_CSV_DECIMALS = 3
_TERMINAL_WIDTH = 96
_COLUMN_POINTS = 250
_PAGE_POINTS = 350
_ROWS_A_FLOAT = 18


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

    @property
    def all_rows(self) -> list[Row]:
        return [*self.rows, *self.summary]

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers."""
        return [
            any(isinstance(row[column], int | float | Rate) for row in self.all_rows)
            for column in range(len(self.header))
        ]

    def parts(self, cell: Cell) -> tuple[str, str]:
        """A cell's value and, for a rate, its interval, as they are shown."""
        if isinstance(cell, Rate):
            value, low, high = (self.parts(float(x))[0] for x in (cell.value, cell.low, cell.high))
            return value, f"[{low}, {high}]"
        if isinstance(cell, float):
            return f"{cell:z.{self.decimals}f}".replace("-", "−"), ""
        return "–" if cell is None else str(cell), ""


def write_table(
    table: Table,
    stem: Path,
    *,
    csv_header: Sequence[str] = (),
    appendix: Sequence[Table] = (),
    corpus: str = "",
) -> None:
    """Write `stem`.csv, .md and .tex. The Markdown also holds the tables in `appendix`.

    A CSV file has no caption, so `corpus`, if given, becomes its last column.
    """
    header, rows = csv_header or table.header, table.all_rows
    if corpus:
        header, rows = [*header, "corpus"], [[*row, corpus] for row in rows]
    write_values(stem.with_name(f"{stem.name}.csv"), header, rows)
    markdown = "\n".join(map(as_markdown, [table, *appendix]))
    write_atomically(stem.with_name(f"{stem.name}.md"), markdown.encode())
    write_latex([table], stem)


def write_values(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    """A CSV file of bare values: a rate loses its interval."""
    write_csv(path, header, ([_bare(cell) for cell in row] for row in rows))


def write_latex(tables: Sequence[Table], stem: Path) -> None:
    labels = [stem.name, *(f"{stem.name}-{number}" for number in range(2, len(tables) + 1))]
    latex = "\n".join(map(as_latex, tables, labels))
    write_atomically(stem.with_name(f"{stem.name}.tex"), latex.encode())


def as_text(table: Table) -> str:
    """For a terminal."""
    header, *rows = ("   ".join(row).rstrip() for row in _grid(table, _printable))
    rule = "-" * min(max(map(len, [header, *rows])), _TERMINAL_WIDTH)
    body, summary = rows[: len(table.rows)], rows[len(table.rows) :]
    lines = [*_wrap(table.caption), rule, header, rule, *body, rule]
    if summary:
        lines += [*summary, rule]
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


def as_latex(table: Table, label: str) -> str:
    """A float that needs booktabs only. A table too large for a page continues in further ones."""
    widths = [_latex_width(table, column) for column in range(len(table.header))]
    blocks = [[0]]
    for column in range(1, len(widths)):
        if len(blocks[-1]) > 1 and sum(widths[c] for c in [*blocks[-1], column]) > _PAGE_POINTS:
            blocks.append([0])
        blocks[-1].append(column)
    kind = "table" if sum(widths) <= _COLUMN_POINTS else "table*"
    starts = range(0, max(len(table.rows), 1), _ROWS_A_FLOAT)
    notes = " ".join(map(escape_latex, table.notes))
    lines = [r"% Needs \usepackage{booktabs}."]
    for number, (columns, start) in enumerate(product(blocks, starts)):
        rows = table.rows[start : start + _ROWS_A_FLOAT]
        part = replace(table, rows=rows, summary=table.summary if start == starts[-1] else ())
        lines += [
            rf"\begin{{{kind}}}",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{escape_latex(table.caption)}{' Continued.' if number else ''}}}",
            *([] if number else [rf"\label{{tab:{label}}}"]),
            *_tabular(part, columns),
            *([rf"\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}"] if notes else []),
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def _latex_width(table: Table, column: int) -> float:
    """Roughly, in points."""
    cells = [table.parts(row[column]) for row in [table.header, *table.all_rows]]
    return 8 + max(max(4.6 * len(value), 3.4 * len(bounds)) for value, bounds in cells)


def _tabular(table: Table, columns: Sequence[int]) -> list[str]:
    """Intervals stand below their rates, which keeps three systems within one column."""
    numeric = table.numeric
    longest = {c: max(len(table.parts(row[c])[0]) for row in table.all_rows) for c in columns}

    def entry(row: Row, column: int) -> str:
        value = table.parts(row[column])[0]
        padding = "0" * (longest[column] - len(value)) if numeric[column] else ""
        return (padding and rf"\hphantom{{{padding}}}") + escape_latex(value)

    def body(rows: Sequence[Row]) -> Iterator[str]:
        for row in rows:
            values = " & ".join(entry(row, column) for column in columns)
            bounds = [
                table.parts(row[c])[1].replace(" ", r"\,").replace("−", "$-$") for c in columns
            ]
            if any(bounds):
                yield values + r" \\[-2.5pt]"
                yield " & ".join(text and rf"\scriptsize{text}" for text in bounds) + r" \\[1.5pt]"
            else:
                yield values + r" \\"

    alignment = "".join("c" if numeric[column] else "l" for column in columns)
    return [
        rf"\smallskip\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
        r"\toprule",
        " & ".join(escape_latex(table.header[column]) for column in columns) + r" \\",
        r"\midrule",
        *body(table.rows),
        *([r"\midrule", *body(table.summary)] if table.summary else []),
        r"\bottomrule",
        r"\end{tabular}\par",
    ]


def _bare(cell: Cell) -> str | int | float | None:
    value = cell.value if isinstance(cell, Rate) else cell
    return round(value, _CSV_DECIMALS) if isinstance(value, float) else value


def _grid(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    """The header and the rows, padded so that values and intervals line up."""
    columns = []
    for index, (title, numeric) in enumerate(zip(table.header, table.numeric, strict=True)):
        parts = [table.parts(row[index]) for row in table.all_rows]
        room = max((len(bounds) + 1 for _, bounds in parts if bounds), default=0)
        cells = [escape(title) + " " * room]
        cells += [escape(value) + (bounds and f" {bounds}").ljust(room) for value, bounds in parts]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return [list(row) for row in zip(*columns, strict=True)]


def _printable(text: str) -> str:
    """One line, with no control code for a terminal to obey."""
    return "".join(sign if sign.isprintable() else " " for sign in text).strip()


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(_printable(text), _TERMINAL_WIDTH)


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", _printable(text))
