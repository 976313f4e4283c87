"""Delimited numbers, perhaps under a header, as programs and spreadsheets save them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from fsr.core.arrays import Doubles
from fsr.core.errors import FsrError
from fsr.text.spreadsheet import read_rows

FRAME = r"frame[ _]?(id|idx|index|no|num|number)?"
TIME = r"(t|time|time_?stamp)[ _]?[(\[]?([mun]?s|sec|seconds)?[)\]]?"
COUNTER = re.compile(rf"|#|index|unnamed: \d+|{FRAME}|{TIME}", re.IGNORECASE)
"""The name of a column that counts the rows and measures nothing."""

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_MISSING = dict.fromkeys(("", "na", "n/a", "#n/a", "nan", "null", "none"), "nan")
_WORD = re.compile(r"(?!(nan?|n/a|null|none|inf)$)[^\W\d]", re.IGNORECASE)


class Table:
    """`names` is empty without a header. A row of empty cells counts; a blank line does not."""

    def __init__(self, path: Path, text: str, is_header: Callable[[list[str]], bool] | None = None):
        every = enumerate((line.strip(" ") for line in text.split("\n")), 1)
        lines = {n: line for n, line in every if line and not line.startswith("```")}
        self.path, self.separator = path, _separator(list(lines.values())[-50:])
        top = "\n".join(line.removeprefix("# ") for line in list(lines.values())[:12])
        heads = list(read_rows(path, top, self.separator))
        found = (h for h in heads if (is_header(h[1]) if is_header else _names(h[1], heads[-1][1])))
        start, self.names = next(found, (0, []))
        self.lines = {n: line for n, line in list(lines.items())[start:] if line[:2] != "# "}
        self.width = len(self.names) or max((len(c) for _, c in heads[-2:]), default=0)

    @cached_property
    def rows(self) -> list[list[str]]:
        found = dict(read_rows(self.path, "\n".join(self.lines.values()), self.separator))
        rows = [found.get(row + 1, []) for row in range(len(self.lines))]
        for line, cells in zip(self.lines, rows, strict=True):
            if any(cells[self.width :]):
                raise FsrError(
                    f"{self.path}, line {line} has more than {self.width} cells. "
                    "With decimal commas, separate the columns by semicolons."
                )
        return [cells + [""] * (self.width - len(cells)) for cells in rows]

    def texts(self, column: int) -> list[str]:
        return [cells[column] for cells in self.rows]

    def numbers(self, columns: Sequence[int]) -> Doubles:
        """(rows, columns), with NaN for a missing cell."""
        lines, mark = list(self.lines.values()), self.separator
        if {-1 if '"' in line else line.count(mark) for line in lines} == {self.width - 1}:
            with suppress(ValueError):
                return np.loadtxt(lines, delimiter=mark, comments=None, usecols=columns, ndmin=2)
        cells = [row[column] for row in self.rows for column in columns]
        commas = [cell for cell in cells if "," in cell]
        if commas and all(map(_THOUSANDS.fullmatch, commas)) and any(map(str.isdigit, cells)):
            raise FsrError(
                f"{self.path}: the comma in {commas[0]} may mark decimals or thousands. "
                "Save the numbers with decimal points and no grouping."
            )
        values = np.empty((len(lines), len(columns)))
        try:
            for at, cell in enumerate(cells):
                values.flat[at] = _MISSING.get(
                    cell.lower(), cell.replace(",", ".").replace("−", "-")
                )
        except ValueError as error:
            where = f"{self.path}, line {list(self.lines)[at // len(columns)]}"
            raise FsrError(f"{where}: {cell[:30]!r} is not a number. Correct it.") from error
        return values


def _separator(lines: list[str]) -> str:
    """The first of these that most lines have, or else a blank."""
    # Between digits, in columns that blanks separate, a comma is a decimal mark.
    blanks = (
        lines and re.fullmatch(r"\S*\d( +[-+−]?\d(\S*\d)?)+", lines[-1]) and ":" not in lines[-1]
    )
    marks = ";\t|" if blanks else ";\t|,"
    return next((m for m in marks if 2 * sum(m in line for line in lines) > len(lines)), " ")


def _names(cells: list[str], row: list[str]) -> bool:
    """Whether the cells head such a row, with words or with the 0, 1, 2… of pandas."""
    digits = [cell for cell in cells if cell.isdigit()]
    if len(digits) > 1 and digits == [str(n) for n in range(len(digits))]:
        whole = not any(re.search(r"\d[.,]\d", cell) for cell in cells)
        return whole and (len(digits) > 9 or not cells[0] or "." in "".join(row))
    return 2 * sum(bool(_WORD.match(cell)) for cell in cells) > len(row) - (not cells[0])
