"""One stroke from a file: NumPy, delimited text, or a Leap Motion trail."""

import io
import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fsr.air.strokes import Stroke, flatten, line_height
from fsr.core.arrays import Doubles
from fsr.core.errors import FsrError
from fsr.core.limits import require_size
from fsr.text.spreadsheet import read_text
from fsr.text.table import TextTable

STROKE_SUFFIXES = (".npy", ".csv", ".tsv", ".txt")
TRAIL_ENDING = "_trail.json"

_MOST_BYTES = 16 * 2**20
_MOST_POINTS = 100_000
_LONGEST_PATH = 2000
"""In heights of the writing. A digit takes about 3."""
_ENOUGH_TO_JUDGE = 6
"""Fewer points are taken as they come."""


@dataclass(frozen=True, slots=True)
class Axes:
    """How stored points depart from x to the writer's right and y down."""

    y_up: bool = False
    mirrored: bool = False


def read_stroke(path: Path, axes: Axes) -> Stroke:
    require_size(path, path.stat().st_size, _MOST_BYTES)
    suffix = path.suffix.lower()
    if suffix not in (".json", ".npy"):
        columns, headed = _read_columns(path)
        return as_stroke(columns, path, axes, headed=headed)
    try:
        if suffix == ".json":
            points: ArrayLike = [point for _, point in json.loads(read_text(path))["data"]]
            axes = Axes(y_up=True, mirrored=axes.mirrored)
        else:
            points = np.lib.format.read_array(io.BytesIO(path.read_bytes()))
    except (ValueError, TypeError, KeyError, MemoryError) as error:
        raise FsrError(
            f"{path} is damaged, or holds something other than an array of points. "
            "Save it again as numbers, a row for each point."
        ) from error
    return as_stroke(points, path, axes, headed=suffix == ".json")


def as_stroke(points: ArrayLike, name: Path | str, axes: Axes, *, headed: bool = False) -> Stroke:
    """Check (points, 2 or 3) coordinates, drop the missing ones, and turn them upright.

    `headed` says that the columns are known to be x, y and z.
    """
    array = _as_table(points, name)
    array = array[np.isfinite(array).all(axis=1)]
    if not headed and _starts_with_clock(array):
        raise FsrError(
            f"{name} has a first column that looks like times, frame numbers or an id. "
            "Keep only x and y or, in a text file, add a header line such as: time,x,y"
        )
    if _ends_with_total(array):
        raise FsrError(f"{name} ends with a row that is the sum of the others. Remove that row.")
    array = _without_placeholders(array)
    if not len(array) or (array[:, :2] == array[0, :2]).all():
        raise FsrError(f"{name} has no two different points. Record it again, or remove it.")
    array[:, :2] *= (-1 if axes.mirrored else 1, -1 if axes.y_up else 1)
    stroke = np.ascontiguousarray(flatten(array) if array.shape[1] == 3 else array)
    if np.abs(stroke[1:] - stroke[:-1]).sum() > _LONGEST_PATH * line_height(stroke):
        raise FsrError(
            f"{name} is a path over {_LONGEST_PATH} times as long as it is high, the limit. "
            "Cut it into single strokes."
        )
    return stroke


def _as_table(points: ArrayLike, name: Path | str) -> Doubles:
    advice = f"A stroke has a row of x, y and perhaps z for each point, {_MOST_POINTS:,} at most."
    try:
        array = np.array(points, float)
    except (ValueError, TypeError) as error:
        raise FsrError(f"{name} is not a table of numbers. {advice}") from error
    if array.ndim == 3 and array.shape[1] == 1:  # As OpenCV keeps a line.
        array = array[:, 0]
    if array.ndim != 2 or array.shape[1] not in (2, 3) or len(array) > _MOST_POINTS:
        raise FsrError(f"{name} has the shape {array.shape}. {advice}")
    return array


def _starts_with_clock(array: Doubles) -> bool:
    """A clock or an id falls at most once, as a minute ends. A hand's x falls again and again."""
    if array.shape[1] < 3 or len(array) < 3:
        return False
    falls = np.count_nonzero(np.diff(array[:, 0]) < 0)
    return bool(falls <= (1 if len(array) >= _ENOUGH_TO_JUDGE else 0))


def _ends_with_total(array: Doubles) -> bool:
    if len(array) <= _ENOUGH_TO_JUDGE:
        return False
    points, last = array[:-1, :2], array[-1, :2]
    is_far = np.abs(last - points[-1]).max() > np.ptp(points, axis=0).max()
    return bool(is_far and np.allclose(points.sum(axis=0), last, rtol=1e-3))


def _without_placeholders(array: Doubles) -> Doubles:
    """Drop rows that lie far from the stroke and have only 0, 1 or −1 for x and y.

    Trackers write 0,0 or -1,-1 for a tip that they have lost, and pandas heads columns with 0,1.
    """
    plane = array[:, :2]
    suspect = ((plane == 0) | (np.abs(plane) == 1)).all(axis=1)
    if not suspect.any() or len(others := plane[~suspect]) < _ENOUGH_TO_JUDGE:
        return array
    far = max(np.ptp(others, axis=0).max() / 2, 3 * np.hypot(*np.diff(others, axis=0).T).mean())
    if not plane[0].any() and suspect.sum() == 1:
        far *= 2  # Strokes are often stored relative to their start.
    for point in np.unique(plane[suspect], axis=0):
        if np.hypot(*(others - point).T).min() <= far:
            suspect &= (plane != point).any(axis=1)
    return array[~suspect]


def _read_columns(path: Path) -> tuple[Doubles, bool]:
    """The columns headed x, y and perhaps z, or else all; and whether there was such a header."""
    table = TextTable(path, read_text(path), lambda cells: not {"x", "y"}.isdisjoint(_plain(cells)))
    if names := _plain(table.names):
        if any(names.count(axis) > 1 for axis in "xyz"):
            raise FsrError(f"{path} has two columns for one axis. Keep one x and one y.")
        for axis in "xy":
            if axis not in names or not any(table.texts(names.index(axis))):
                raise FsrError(f"{path} has no values of {axis}. A stroke needs both x and y.")
        return table.numbers([names.index(axis) for axis in "xyz" if axis in names]), True
    points = table.numbers([column for column in range(table.width) if any(table.texts(column))])
    if (count := points.shape[1]) > 3:
        raise FsrError(
            f"{path} has {count} columns and does not say which are x and y. "
            "Add a header line, such as: time,x,y"
        )
    return points, False


def _plain(names: list[str]) -> list[str]:
    return [re.sub(r"^#|\s*[(\[].*", "", name).lower() for name in names]
