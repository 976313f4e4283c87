"""One stroke from a file: NumPy, delimited text, or a Leap Motion trail."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fsr.air.strokes import Stroke, flatten, line_height
from fsr.arrays import Doubles
from fsr.corpus.limits import require_size
from fsr.corpus.spreadsheet import read_rows, read_text
from fsr.errors import FsrError

STROKE_SUFFIXES = (".npy", ".csv", ".tsv", ".txt")
TRAIL_ENDING = "_trail.json"

_MOST_BYTES = 16 * 2**20
_MOST_POINTS = 100_000
_LONGEST_PATH = 2000
"""In heights of the writing. A digit takes about 3."""
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")


@dataclass(frozen=True, slots=True)
class Axes:
    """How stored points depart from x to the writer's right and y down."""

    y_up: bool = False
    mirrored: bool = False


def read_stroke(path: Path, axes: Axes) -> Stroke:
    require_size(path, path.stat().st_size, _MOST_BYTES)
    try:
        if path.suffix.lower() == ".json":
            points = [point for _, point in json.loads(read_text(path))["data"]]
            return as_stroke(points, path, Axes(y_up=True, mirrored=axes.mirrored))
        if path.suffix.lower() == ".npy":
            # Mapped, so that a damaged header cannot ask for more memory than the file has.
            return as_stroke(np.load(path, mmap_mode="r"), path, axes)
        return as_stroke(_read_columns(path), path, axes)
    except (ValueError, TypeError, KeyError, EOFError) as error:
        raise FsrError(
            f"{path} is damaged, or holds something other than an array of points. "
            "Save it again as numbers, a row for each point."
        ) from error


def as_stroke(points: ArrayLike, name: Path | str, axes: Axes) -> Stroke:
    """Check (points, 2 or 3) coordinates, drop the missing ones, and turn them upright."""
    array = np.array(points, float)
    if array.ndim == 3 and array.shape[1] == 1:  # As OpenCV keeps a line.
        array = array[:, 0]
    if array.ndim != 2 or array.shape[1] not in (2, 3) or len(array) > _MOST_POINTS:
        raise FsrError(
            f"{name} has the shape {array.shape}. A stroke has a row of x, y and perhaps z for "
            f"each of at most {_MOST_POINTS:,} points."
        )
    array = array[np.isfinite(array).all(axis=1)]
    if not len(array) or not np.ptp(array[:, :2], axis=0).any():
        raise FsrError(f"{name} has no two different points. Record it again, or remove it.")
    array[:, :2] *= (-1 if axes.mirrored else 1, -1 if axes.y_up else 1)
    stroke = np.ascontiguousarray(flatten(array) if array.shape[1] == 3 else array)
    if np.abs(np.diff(stroke, axis=0)).sum() > _LONGEST_PATH * line_height(stroke):
        raise FsrError(
            f"{name} is a path over {_LONGEST_PATH} times as long as it is high, the limit. "
            "Cut it into single strokes."
        )
    return stroke


def _read_columns(path: Path) -> Doubles:
    """The columns headed x, y and perhaps z or, without such a header, all columns."""
    rows = _rows(path)
    for position, (_, cells) in enumerate(rows):
        names = [re.sub(r"\s*[(\[].*", "", cell).lower() for cell in cells]
        if {"x", "y"} <= set(names):
            if any(names.count(axis) > 1 for axis in "xyz"):
                raise FsrError(f"{path} has two columns for one axis. Keep one x and one y.")
            columns = [names.index(axis) for axis in "xyz" if axis in names]
            for number, row in rows[position + 1 :]:
                if any(row[len(names) :]):
                    raise FsrError(
                        f"{path}, line {number} has more cells than the header. "
                        "With decimal commas, separate the columns by semicolons."
                    )
            return _numbers(rows[position + 1 :], columns, path)

    used = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
    points = _numbers(rows, used, path)
    # A frame number or a clock rises all the way, which a digit's x hardly ever does.
    if len(used) > 3 or (len(used) == 3 and (np.diff(points[:, 0]) > 0).all()):
        raise FsrError(
            f"{path} has {len(used)} columns and does not say which are x and y. "
            "Add a header line, such as: time,x,y"
        )
    return points


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Split at the first of these separators that most lines have, or else at blanks."""
    text = read_text(path)
    filled = [line.strip() for line in text.splitlines() if line.strip()]
    # Between digits, in columns that blanks separate, a comma is a decimal mark.
    blank_separated = any(re.search(r"\d +[-+−]?\d", line) for line in filled[-1:])
    for separator in ";\t|" if blank_separated and "x" not in text.lower() else ";\t|,":
        if 2 * sum(separator in line for line in filled) > len(filled):
            return list(read_rows(path, text, separator))
    return list(read_rows(path, re.sub(r"(?m)^ +| +$", "", text), " "))


def _numbers(rows: list[tuple[int, list[str]]], columns: list[int], path: Path) -> Doubles:
    wanted = [cells[column] for _, cells in rows for column in columns if column < len(cells)]
    with_comma = [cell for cell in wanted if "," in cell]
    if with_comma and all(map(_THOUSANDS.fullmatch, with_comma)) and any(map(str.isdigit, wanted)):
        raise FsrError(
            f"{path}: the comma in {with_comma[0]} may mark decimals or thousands. "
            "Save the numbers with decimal points and no grouping."
        )
    points = np.full((len(rows), len(columns)), np.nan)
    for point, (number, cells) in zip(points, rows, strict=True):
        for axis, cell in enumerate(cells[column] for column in columns if column < len(cells)):
            if cell.lower() in _MISSING:
                continue
            try:
                point[axis] = float(cell.replace(",", ".").replace("−", "-"))
            except ValueError as error:
                raise FsrError(
                    f"{path}, line {number}: {cell[:30]!r} is not a number. A stroke file has a "
                    "header such as x,y and then one point a line."
                ) from error
    return points
