"""What every reader of landmarks gives: all the hands of a file, and what it says of itself."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.core.phrases import some_of

MOST_HANDS = 8
"""In one frame."""
_FLATTEST = 0.01
"""A real hand's depth is at least 0.09 of its height or width."""

Batch = tuple[np.ndarray, Floats, Any]
"""n frame numbers, (n, 21, 3) points, and their name or n names."""


@dataclass(frozen=True, slots=True)
class Sightings:
    """`frames`, `points` and `names` have a row for each whole hand in each frame."""

    count: int
    """Of frames, with or without a hand."""
    frames: Ints
    points: Floats
    """(rows, 21, 3) in the file's units. z is 0 if the file has none."""
    names: np.ndarray
    """Left or right if the file says so, and otherwise whatever tells its hands apart."""
    fps: float | None = None
    """As the file states it."""
    clock_rate: float | None = None
    """The frames a second that the times beside the frames give."""
    frame_size: tuple[int, int] | None = None
    is_uniform: bool = False
    """Whether the format has one unit on all axes."""
    is_by_place: bool = False
    """Whether only their place in an array says which points are the hands."""


class NotLandmarksError(FsrError):
    """The file holds some other kind of data, and not damaged landmarks."""


def not_landmarks(file: str, found: str) -> NotLandmarksError:
    return NotLandmarksError(
        f"{file} {found}, so it holds no hand landmarks. Save 21 points of x, y and z for each "
        "frame, in one of the layouts of docs/landmark-files.md."
    )


def gather(file: str, found: Iterable[Batch], span: np.ndarray, **facts: Any) -> Sightings:
    """Over the frames from the least number in `span` to the greatest. `facts` are fields."""
    if not len(span):
        raise FsrError(f"{file} has no frames. Record it again, or remove it.")
    if (span % 1 != 0).any():
        raise FsrError(f"{file} has a frame number that is missing or not whole. Correct it.")
    require_frames(file, count := int(np.ptp(span)) + 1)
    parts = [(numbers, own, np.full(len(own), name)) for numbers, own, name in found]
    nothing = np.empty(0), np.empty((0, 21, 3), np.float32), np.empty(0, str)
    frames, points, names = map(np.concatenate, zip(nothing, *parts, strict=True))
    if np.isnan(points[..., 2]).all():
        points[..., 2] = 0
    # Trackers put all points of a hand that they have lost at one place, such as zero.
    seen = np.isfinite(points).all(axis=(1, 2)) & (points != points[:, :1])[..., :2].any(
        axis=(1, 2)
    )
    if not seen.any():
        _require_all_coordinates(file, points)
    frames = (frames[seen] - span.min()).astype(np.int32)
    if (most := np.bincount(frames).max(initial=0)) > MOST_HANDS:
        raise FsrError(
            f"{file} has {most} hands in one frame; the limit is {MOST_HANDS}. "
            "If it holds several recordings, save each in a file of its own."
        )
    return Sightings(count, frames, points[seen], names[seen], **facts)


def _require_all_coordinates(file: str, points: Floats) -> None:
    absent = [
        f"{'xyz'[axis]} of point {n}" for n, axis in np.argwhere(np.isnan(points).all(axis=0))
    ]
    if absent and np.nan_to_num(points[..., :2]).any():
        raise FsrError(
            f"{file} has a hand, but in no frame its {some_of(absent, 3)} (the wrist is point 0). "
            "Save all 21 points again."
        )


def is_z_a_share(points: Floats) -> bool:
    """Whether (n, 21, 3) hands have a z, but one far too small for the unit of x and y."""
    spans = np.ptp(points[:: len(points) // 20 + 1], axis=1)
    return bool(
        spans[:, 2].any() and spans[:, 2].sum() < _FLATTEST * spans[:, :2].max(axis=1).sum()
    )


def occurrences(keys: np.ndarray) -> np.ndarray:
    """For each key, how often it has come before."""
    order = np.argsort(keys, kind="stable")
    return (np.arange(len(keys)) - np.searchsorted(keys[order], keys[order]))[np.argsort(order)]
