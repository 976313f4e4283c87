"""Frame numbers and the frame rate, from a file's counters and times."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np

from fsr.core.errors import FsrError
from fsr.text.table import FRAME, TIME, plain_name

_CLOCK = re.compile(r"(?:(.*?)[ T])?(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)( ?[AP]M)?", re.IGNORECASE)
_CAMERA_RATES = (2, 500)


def timeline(
    file: str, count: int, columns: Mapping[str, Any], *, is_row_a_frame: bool = False
) -> tuple[np.ndarray, float | None]:
    """The frame number of each row, and the frame rate. Columns hold numbers, or cells as typed."""
    frames, times = (_column(file, kind, columns) for kind in (FRAME, TIME))
    rows = np.arange(count)
    if times is None or not np.ptp(times[known := np.isfinite(times)]) > 0:
        return rows if frames is None else frames, None
    if frames is None and not known.all():
        raise FsrError(
            f"{file} has no time in row {known.argmin() + 1} of its data. Fill it in, or number "
            "the frames in a column called frame."
        )
    moments, firsts, ticks = np.unique(times[known], return_index=True, return_inverse=True)
    if frames is None and is_row_a_frame and len(moments) < count and (np.diff(times) >= 0).all():
        frames = rows
    if frames is None:
        # Rows that the tracker left out show as a skip of the clock.
        steps = np.diff(moments) / np.median(np.diff(moments))
        frames = np.append(0, np.maximum((steps + 0.25) // 1, 1).cumsum())[ticks]
    counted = frames[known][firsts]
    if (np.diff(counted) < 0).any():
        raise FsrError(
            f"{file} has times that disagree with its frame numbers, near frame "
            f"{counted[np.diff(counted).argmin()]:g}. Correct the time, or remove its column."
        )
    # A clock that is slower than the camera starts at any moment within its first tick.
    first = int(len(moments) < len(np.unique(frames[known])))
    if len(moments) - first < 2:
        return frames, None
    # Of seconds, milli-, micro- and nanoseconds, only one gives a camera's rate.
    rates = np.ptp(counted[first:]) / np.ptp(moments[first:]) * 1000.0 ** np.arange(4)
    slowest, fastest = _CAMERA_RATES
    return frames, next((round(float(r), 3) for r in rates if slowest <= r <= fastest), None)


def _column(file: str, kind: re.Pattern[str], columns: Mapping[str, Any]) -> np.ndarray | None:
    """The first of that kind with any number. One of file names or remarks says nothing."""
    for name, cells in columns.items():
        if kind.fullmatch(plain_name(name)):
            is_typed = not isinstance(cells, np.ndarray)
            values = _values(file, name, cells) if is_typed else cells.astype(float)
            if np.isfinite(values).any():
                return values
    return None


def _values(file: str, name: str, cells: Sequence[object]) -> np.ndarray:
    texts = ["" if cell is None else str(cell) for cell in cells]
    read = {text: _seconds(text) if text else np.nan for text in dict.fromkeys(texts)}
    bad = [text for text, value in read.items() if value is None]
    if bad and (len(bad) < len(read.keys() - {""}) or ":" in bad[0]):
        raise FsrError(
            f"{file} has {bad[0][:30]!r} as its {name}, in row {texts.index(bad[0]) + 1} of its "
            "data. Write a number, or a time such as 12:00:01.033."
        )
    values = np.array([read[text] for text in texts], float)
    if clock := _CLOCK.fullmatch(next(filter(None, texts), "")):
        # The clock starts anew each hour, or at noon and midnight.
        known = np.isfinite(values)
        values[known] = np.unwrap(values[known], period=12 * 3600 if clock[2] else 3600)
    return values


def _seconds(text: str) -> float | None:
    with suppress(ValueError):
        return float(text.replace(",", "."))
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[2] or 0) + 60 * int(clock[3]) + float(clock[4].replace(",", "."))
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
