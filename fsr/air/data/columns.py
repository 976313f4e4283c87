"""The coordinates in a stroke file of delimited text."""

import re
from pathlib import Path

import numpy as np

from fsr.core.arrays import Doubles
from fsr.core.errors import FsrError
from fsr.io.columns import Table
from fsr.text.spreadsheet import read_text


def read_columns(path: Path) -> tuple[Doubles, bool]:
    """The columns headed x, y and perhaps z, or else all; and whether there was such a header."""
    table = Table(path, read_text(path), lambda cells: {"x", "y"} <= set(_plain(cells)))
    if names := _plain(table.names):
        if any(names.count(axis) > 1 for axis in "xyz"):
            raise FsrError(f"{path} has two columns for one axis. Keep one x and one y.")
        return table.numbers([names.index(axis) for axis in "xyz" if axis in names]), True
    points = table.numbers([column for column in range(table.width) if any(table.texts(column))])
    # A frame number or a clock rises all the way, which a digit's x hardly ever does.
    if (count := points.shape[1]) > 3 or (count == 3 and not (np.diff(points[:, 0]) <= 0).any()):
        raise FsrError(
            f"{path} has {count} columns and does not say which are x and y. "
            "Add a header line, such as: time,x,y"
        )
    return points, False


def _plain(names: list[str]) -> list[str]:
    return [re.sub(r"^#|\s*[(\[].*", "", name).lower() for name in names]
