"""Matrices as text: a row a line, and an empty line between frames."""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.io.depth.decimals import parse_numbers
from fsr.io.depth.layout import FrameLayout
from fsr.io.depth.stacks import as_frames

_WORDS = re.compile(r"[^\W\d_]+")
_SIZE = re.compile(r"\s*\d+(?:[\s,;]+\d+){1,2}\s*")
_NUMERIC_WORDS = {"e", "na", "nan", "inf", "infinity"}


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    path = Path(file)
    limits.require_loadable(file, path.stat().st_size)
    rows_before = None
    with path.open(encoding="utf-8-sig") as lines:
        for is_gap, block in groupby(lines, key=_is_gap):
            rows = [] if is_gap else _without_heading(list(block))
            if not rows:
                continue
            matrix = _without_numbering(_parse(rows))
            if rows_before not in (None, len(matrix)):
                raise ValueError("its frames differ in their number of rows")
            rows_before = len(matrix)
            yield from as_frames(file, matrix, layout, "first")


def _is_gap(line: str) -> bool:
    return line.lstrip(" ")[:1] in ("", "\n", "#", "%")


def _without_heading(lines: list[str]) -> list[str]:
    """Drop a title, column names, or a first line that gives the size."""

    def is_heading(line: str) -> bool:
        return not {word.lower() for word in _WORDS.findall(line)} <= _NUMERIC_WORDS

    lines = list(dropwhile(is_heading, lines))
    if len(lines) > 1 and _SIZE.fullmatch(lines[0]) and not _SIZE.fullmatch(lines[1]):
        return lines[1:]
    return lines


def _separator(line: str) -> str:
    """Empty for any run of spaces."""
    for separator in ";\t":
        if separator in line:
            return separator
    # In "0,812 0,815" the commas are decimal.
    return "," if "," in line and not re.search(r"\d +[\d-]", line) else ""


def _parse(lines: list[str]) -> np.ndarray:
    separator = _separator(lines[0])
    text = "".join(lines).replace("\N{NO-BREAK SPACE}", " ").encode()
    numbers = parse_numbers(text, separator=separator.encode(), points=b".,", ignored=b'"')
    if np.ptp(np.diff(numbers.row_ends, prepend=0)):
        raise ValueError("its rows differ in their number of values")
    matrix = numbers.values.reshape(len(lines), -1)
    # pandas and spreadsheets leave a missing value empty. A loop that writes each value with its
    # separator ends every row in one, and leaves no other cell empty.
    is_trailing = numbers.empty_cells == len(lines) and all(
        line.rstrip(" \n").endswith(separator) for line in lines
    )
    return matrix[:, :-1] if is_trailing else matrix


def _without_numbering(matrix: np.ndarray) -> np.ndarray:
    """Drop the column and row numbers that pandas and R write."""
    if _counts_up(matrix[0, 1:]):
        matrix = matrix[1:]
    return matrix[:, 1:] if _counts_up(matrix[:, 0]) else matrix


def _counts_up(values: np.ndarray) -> bool:
    return len(values) > 2 and values[0] in (0, 1, 2) and bool((np.diff(values) == 1).all())
