"""The coordinates in a stroke file of delimited text."""

import math
import re
from pathlib import Path

import numpy as np

from fsr.core.arrays import Doubles
from fsr.core.errors import FsrError
from fsr.text.spreadsheet import read_rows, read_text

Rows = list[tuple[int, list[str]]]

_UNIT = re.compile(r"\s*[(\[].*")
_COMMENT_MARK = re.compile(r"^#\s*")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")


def read_columns(path: Path) -> tuple[Doubles, bool]:
    """The columns headed x, y and perhaps z, or else all; and whether there was such a header."""
    rows = _rows(path)
    headers = ((number, names) for number, cells in rows if (names := _header(cells)))
    line, names = next(headers, (0, []))
    rows = [(number, cells) for number, cells in rows if number > line and not _is_comment(cells)]
    if names:
        return _under_header(names, rows, path), True

    used = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
    points = _numbers(rows, used, path)
    # A frame number or a clock rises all the way, which a digit's x hardly ever does.
    if len(used) > 3 or (len(used) == 3 and not (np.diff(points[:, 0]) <= 0).any()):
        raise FsrError(
            f"{path} has {len(used)} columns and does not say which are x and y. "
            "Add a header line, such as: time,x,y"
        )
    return points, False


def _rows(path: Path) -> Rows:
    """Split at the first of these separators that most lines have, or else at blanks."""
    text = read_text(path)
    filled = [line for line in text.splitlines() if line.strip()]
    # Between digits, in columns that blanks separate, a comma is a decimal mark.
    blank_separated = any(re.search(r"\d +[-+−]?\d", line) for line in filled[-1:])
    for separator in ";\t|" if blank_separated and "x" not in text.lower() else ";\t|,":
        if separator in text and 2 * sum(separator in row.strip() for row in filled) > len(filled):
            return list(read_rows(path, text, separator))
    return list(read_rows(path, re.sub(r"(?m)^ +| +$", "", text), " "))


def _header(cells: list[str]) -> list[str]:
    """The columns' plain names if x and y are among them, else nothing."""
    if "y" not in "".join(cells).lower():
        return []
    names = [_UNIT.sub("", _COMMENT_MARK.sub("", cell) or cell).lower() for cell in cells]
    return names if {"x", "y"} <= set(names) else []


def _is_comment(cells: list[str]) -> bool:
    return cells[0].partition(" ")[0] == "#"


def _under_header(names: list[str], rows: Rows, path: Path) -> Doubles:
    if names[0] == "#" and all(len(cells) < len(names) for _, cells in rows):
        names = names[1:]  # NumPy's mark before a header, and not the title of a column.
    if any(names.count(axis) > 1 for axis in "xyz"):
        raise FsrError(f"{path} has two columns for one axis. Keep one x and one y.")
    for number, cells in rows:
        if any(cells[len(names) :]):
            raise FsrError(
                f"{path}, line {number} has more cells than the header. "
                "With decimal commas, separate the columns by semicolons."
            )
    return _numbers(rows, [names.index(axis) for axis in "xyz" if axis in names], path)


def _numbers(rows: Rows, columns: list[int], path: Path) -> Doubles:
    wanted = [cells[i] if i < len(cells) else "" for _, cells in rows for i in columns]
    with_comma = [cell for cell in wanted if "," in cell]
    if with_comma and all(map(_THOUSANDS.fullmatch, with_comma)) and any(map(str.isdigit, wanted)):
        raise FsrError(
            f"{path}: the comma in {with_comma[0]} may mark decimals or thousands. "
            "Save the numbers with decimal points and no grouping."
        )
    values: list[float] = []
    for cell in wanted:
        try:
            values.append(float(cell.replace(",", ".").replace("−", "-")))
        except ValueError as error:
            if cell.lower() not in _MISSING:
                raise FsrError(
                    f"{path}, line {rows[len(values) // len(columns)][0]}: {cell[:30]!r} is not a "
                    "number. A stroke file has a header such as x,y and then one point a line."
                ) from error
            values.append(math.nan)
    return np.array(values).reshape(len(rows), len(columns))
