"""Numbers written as text, in matrices, OpenCV's files and point clouds.

The libraries' parsers are several times slower, and NumPy's holds the interpreter lock.
"""

import re
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import kernel

_OTHER, _SPACE, _POINT, _SEPARATOR, _NEWLINE = range(5)
_ZERO, _NINE, _MINUS, _PLUS, _HASH, _BRACKET, _E = b"09-+#(e"
_LOWER_CASE = 32
_MISSING = tuple(int.from_bytes(word) for word in (b"na", b"nan", b"inf", b"infinity"))
_POWERS = np.array([float(10**n) for n in range(309)])
_LONGEST_WHOLE = 19
"""Digits that always fit 64 bits."""
# numba checks a signed index for being negative, which would be a third of the work.
_ONE, _TEN = np.uint64(1), np.uint64(10)


@dataclass(frozen=True, slots=True)
class Numbers:
    values: Floats
    """In the text's order. NaN for an empty cell, and for any spelling of NaN or infinity."""
    row_ends: np.ndarray
    """How many values there are up to the end of each line."""
    empty_cells: int


def parse_numbers(
    text: bytes, *, separator: bytes = b"", points: bytes = b".", ignored: bytes = b""
) -> Numbers:
    """Numbers between spaces, or between each `separator`. `ignored` bytes count as spaces."""
    roles = np.full(256, _OTHER, np.uint8)
    marks = {_SPACE: b" \t\r" + ignored, _POINT: points, _SEPARATOR: separator, _NEWLINE: b"\n"}
    for role, characters in marks.items():
        roles[list(characters)] = role
    # The final newline stops every loop.
    content = text if text.endswith(b"\n") else text + b"\n"
    # Only the pages that are written take memory.
    values, row_ends = np.empty(len(content), np.float32), np.empty(len(content), np.uint32)
    stop, rows, empty_cells = _parse(content, roles, bool(separator), values, row_ends)
    if stop < len(content):
        found = re.split(rb"[\r\n]", text[stop : stop + 20])[0].decode(errors="replace")
        raise ValueError(f"it has {found!r} in place of a number")
    return Numbers(values[: row_ends[rows - 1]], row_ends[:rows], empty_cells)


@kernel
def _parse(
    text: bytes, roles: np.ndarray, has_cells: bool, values: Floats, row_ends: np.ndarray
) -> tuple[int, int, int]:
    """Where it stopped, which is short of the end at a fault; the rows; the empty cells."""

    # As kernels of their own, these steps would count references to `text`, doubling the time.
    def sign_at(at: np.uint64) -> tuple[float, np.uint64]:
        is_signed = text[at] == _MINUS or text[at] == _PLUS
        return -1.0 if text[at] == _MINUS else 1.0, at + np.uint64(is_signed)

    def append_digits(at: np.uint64, whole: np.uint64) -> tuple[np.uint64, np.uint64]:
        while _ZERO <= text[at] <= _NINE:
            whole = whole * _TEN + np.uint64(text[at] - _ZERO)
            at += _ONE
        return whole, at

    def long_digits(start: np.uint64, end: np.uint64) -> float:
        value = 0.0
        for at in range(start, end):
            if text[at] >= _ZERO:
                value = 10 * value + (text[at] - _ZERO)
        return value

    def is_missing(at: np.uint64) -> bool:
        """NA, nan, Inf, nan(ind) and their like."""
        word = 0
        while roles[text[at]] == _OTHER and text[at] != _BRACKET:
            word = word << 8 | text[at] | _LOWER_CASE
            at += _ONE
        return word in _MISSING

    def number_at(start: np.uint64) -> tuple[float, np.uint64]:
        """The value, to a double's last bit or two, and its end; `start` if there is none."""
        sign, first = sign_at(start)
        whole, point = append_digits(first, np.uint64(0))
        fraction = point + np.uint64(roles[text[point]] == _POINT)
        whole, at = append_digits(fraction, whole)
        digits, exponent = (point - first) + (at - fraction), -float(at - fraction)
        # Older Microsoft compilers print 1.#QNAN and -1.#IND.
        if text[at] == _HASH or digits == 0:
            if not (digits or is_missing(at)):
                return np.nan, start
            while roles[text[at]] == _OTHER:
                at += _ONE
            return np.nan, at
        value = sign * (float(whole) if digits <= _LONGEST_WHOLE else long_digits(first, at))
        if text[at] | _LOWER_CASE == _E:
            direction, first = sign_at(at + _ONE)
            steps, at = append_digits(first, np.uint64(0))
            if at == first:
                return np.nan, start
            exponent += direction * steps
        power = _POWERS[int(min(abs(exponent), len(_POWERS) - 1))]
        return value / power if exponent < 0 else value * power, at

    at = count = np.uint64(0)
    rows = empty_cells = 0
    is_filled = False
    while at < np.uint64(len(text)):
        role = roles[text[at]]
        if role == _SPACE:
            at += _ONE
        elif role >= _SEPARATOR:
            if has_cells and not is_filled:
                values[count] = np.nan
                count += _ONE
                empty_cells += 1
            if role == _NEWLINE:
                row_ends[rows] = count
                rows += 1
            is_filled = False
            at += _ONE
        else:
            values[count], end = number_at(at)
            if end == at or roles[text[end]] in (_OTHER, _POINT) or (has_cells and is_filled):
                break
            count += _ONE
            is_filled = True
            at = end
    return int(at), rows, empty_cells
