"""A table's files."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from fsr.core.storage import write_atomically
from fsr.evaluation.intervals import Rate
from fsr.report.tables.latex import as_latex
from fsr.report.tables.table import Cell, Row, Table
from fsr.report.tables.text import as_markdown
from fsr.text.spreadsheet import write_csv

_CSV_DECIMALS = 3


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


def _bare(cell: Cell) -> str | int | float | None:
    value = cell.value if isinstance(cell, Rate) else cell
    return round(value, _CSV_DECIMALS) if isinstance(value, float) else value
