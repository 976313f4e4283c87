"""Matrices as text: a row a line, and an empty line between frames."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import TypeVar

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.damage import reason_of
from fsr.io.depth.arrays import as_frames
from fsr.io.depth.layout import FrameLayout

Row = TypeVar("Row")

_FEWEST_ROWS = 8
_WORD = re.compile(r"[^\W\d_]+(?:/[aA])?")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_SIZE = re.compile(r"\s*\d+(?:[\s,;]+\d+){1,2}\s*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_MISSING = {"na", "n/a", "nan", "null", "none", "inf", "infinity"}
_MOST_NUMBERS_A_WORD = 20


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    limits.require_loadable(file, Path(file).stat().st_size)
    heights = set()
    try:
        for matrix in _matrices(file):
            heights.add(len(matrix))
            if len(heights) > 1:
                raise ValueError("its empty lines part it into frames of differing heights")
            # pandas and R number the rows.
            depth = matrix[:, 1:] if _counts_up(matrix[:, 0]) else matrix
            if _has_thousands_marks(depth):
                raise FsrError(f"{file} seems to mark thousands, as in 2,085. Save it with 2085.")
            yield from as_frames(file, depth, layout)
    except UnicodeDecodeError as error:
        raise FsrError(
            f"{file} is in UTF-16 or another encoding than UTF-8. Save it again as UTF-8."
        ) from error
    except ValueError as error:
        raise FsrError(
            f"{file} is no whole table of numbers ({reason_of(error)}). Correct it, or export it "
            "again."
        ) from error


def _matrices(file: str) -> Iterator[np.ndarray]:
    with Path(file).open(encoding="utf-8-sig") as lines:
        runs = (_without_heading([*run]) for is_gap, run in groupby(lines, _is_gap) if not is_gap)
        for rows in _frames_of(run for run in runs if run):
            yield from _without_padding(_parse(rows))


def _frames_of(runs: Iterator[list[Row]]) -> Iterator[list[Row]]:
    """Gaps part the frames. If the first run is too short to be one, they are stray lines."""
    if first := next(runs, None):
        yield first if len(first) >= _FEWEST_ROWS else [*first, *chain.from_iterable(runs)]
        yield from runs


def _is_gap(line: str) -> bool:
    return line.lstrip(" ")[:1] in ("", "\n", "#", "%") and not _SPREADSHEET_ERROR.match(line)


def _without_heading(lines: list[str]) -> list[str]:
    """Drop a title, column names, or a first line that gives the size."""
    start = 0
    for number, line in enumerate(lines, start=1):
        if _is_heading(line):
            start = number
        elif _NUMBER.search(line):
            break
    lines = lines[start:]
    if lines and _SIZE.fullmatch(lines[0]) and not _SIZE.fullmatch("".join(lines[1:2])):
        return lines[1:]
    return lines


def _is_heading(line: str) -> bool:
    """A stray word among many numbers is a fault in a row, which must not be dropped."""
    words = [word for word in _WORD.findall(line.lower()) if word not in _MISSING and word != "e"]
    numbers = [float(number) for number in _NUMBER.findall(line)]
    return _counts_up(numbers) or len(numbers) < _MOST_NUMBERS_A_WORD * len(words)


def _counts_up(values: Sequence[float] | np.ndarray) -> bool:
    return len(values) > 2 and values[0] in (0, 1, 2) and bool((np.diff(values) == 1).all())


def _parse(lines: list[str]) -> np.ndarray:
    # None is any run of spaces. In "0,812 0,815" the commas are decimal.
    marks = ";\t" if re.search(r"\d\s+[\d-]", lines[0]) else ";\t,"
    separator = next((mark for mark in marks if mark in lines[0]), None)
    return np.loadtxt(
        lines, "f4", comments=None, delimiter=separator, converters=_value, ndmin=2, quotechar='"'
    )


@lru_cache(maxsize=2**16)
def _value(cell: str) -> float:
    """0 for a word that means missing, so that NaN marks the empty cells."""
    text = cell.strip().strip('"').lower()
    return 0 if text.lstrip("-#") in _MISSING else float(text.replace(",", ".") or "nan")


def _without_padding(cells: np.ndarray) -> list[np.ndarray]:
    """The frames between a spreadsheet's empty rows, less the empty cell that may end each row.

    Where values among the numbers are empty too, as pandas writes them, all cells are pixels.
    """
    trimmed = cells[:, :-1] if np.isnan(cells[:, -1]).all() else cells
    runs = groupby(trimmed, key=lambda row: np.isnan(row).all())
    frames = [*map(np.array, _frames_of([*rows] for is_empty, rows in runs if not is_empty))]
    return frames if frames and not any(np.isnan(frame).any() for frame in frames) else [cells]


def _has_thousands_marks(depth: np.ndarray) -> bool:
    """Whether several whole numbers of three digits stand among what was read as metres."""
    large = np.unique(depth[depth >= 100])
    is_whole = len(large) > 1 and large[-1] < 1000 and not (large % 1).any()
    return bool(is_whole and (depth[(depth > 0) & (depth < 100)] % 1).any())
