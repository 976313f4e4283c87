"""Frame numbers and the frame rate, from a file's counters and times."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np

from fsr.core.errors import FsrError
from fsr.text.table import FRAME, TIME, plain_name

_TICKS = {"s": 1, "sec": 1, "seconds": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
"""In a second."""
_SLOWEST, _FASTEST = 2, 500
USUAL_RATES = 20, 65
_A_DATE = 9e8
"""Seconds since 1970, beyond which a time is a computer's clock, and no place in a video."""


def timeline(
    file: str, count: int, columns: Mapping[str, Any], *, shares_frames: bool = False
) -> tuple[np.ndarray, float | None]:
    """The frame number of each row, and the frame rate. Columns hold numbers, or cells as typed.

    Unless they are numbered, each row is a frame; with `shares_frames`, all rows of one time are.
    """
    named = {plain_name(name): cells for name, cells in columns.items()}
    counter, clock = (
        next(filter(None, map(kind.fullmatch, named)), None) for kind in (FRAME, TIME)
    )
    frames = _values(file, counter[0], named[counter[0]]) if counter else np.arange(count)
    if not clock:
        return frames, None
    times = _values(file, clock[0], named[clock[0]])
    # OpenCV gives 0 as the time of a video's last frames.
    times[(times == 0) & (np.fmax.accumulate(times) > 0)] = np.nan
    if shares_frames and not counter and np.isfinite(times).all():
        frames = np.unique(times, return_inverse=True)[1]
    known = np.isfinite(times)
    numbers, firsts = np.unique(frames[known], return_index=True)
    steps = np.diff(moments := times[known][firsts])
    if (steps < 0).any():
        row = np.flatnonzero(known)[firsts[steps.argmin() + 1]] + 1
        raise FsrError(
            f"{file} has a time that goes back, in row {row} of its data. Correct it, or save "
            "each recording in a file of its own."
        )
    if 2 * np.count_nonzero(steps) <= len(steps):  # It is slower than the camera.
        return frames, None
    places = frames
    if not counter:
        # Rows that the tracker left out show as a skip of the clock.
        skips = np.maximum((steps / np.median(steps) + 0.25) // 1 - np.diff(numbers), 0)
        before = np.append(0, skips.cumsum())
        places, numbers = frames + np.interp(frames, numbers, before).round(), numbers + before
    # Of seconds, milli-, micro- and nanoseconds, only one gives a camera's rate.
    ticks = [_TICKS[clock["unit"]]] if clock["unit"] else _TICKS.values()
    for tick in ticks:
        if _SLOWEST <= (rate := float(np.ptp(numbers) / np.ptp(moments) * tick)) <= _FASTEST:
            # A computer's clock that outruns any webcam has timed the tracker at work on a video.
            is_the_tracker_s = rate > USUAL_RATES[1] and moments[0] / tick > _A_DATE
            return (frames, None) if is_the_tracker_s else (places, round(rate, 3))
    return places, None


def _values(file: str, name: str, cells: Any) -> np.ndarray:
    if isinstance(cells, np.ndarray):
        return cells.astype(float)
    texts = ["" if cell is None else str(cell) for cell in cells]
    read = {text: _number(text) if text else np.nan for text in dict.fromkeys(texts)}
    if bad := [text for text, value in read.items() if value is None]:
        raise FsrError(
            f"{file} has {bad[0][:30]!r} as its {name}, in row {texts.index(bad[0]) + 1} of its "
            "data. Write a number or a time such as 2024-05-01 12:00:01.033, or rename the column."
        )
    return np.array([read[text] for text in texts], float)


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text.replace(",", "."))
    for moment in (text, f"2000-01-01 {text}"):
        with suppress(ValueError):
            return datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()
    return None
