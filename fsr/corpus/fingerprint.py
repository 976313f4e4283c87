"""A recording's fingerprint: 16 bytes for each frame, which stay nearly the same in any copy.

Each byte is the fine part of one measure of the frame, like the minutes of a time without its hour.
That tells two frames apart, but does not give the hand. Model files hold such bytes, so what is
measured must not change.

Colour has two such views of each frame. Its landmarks match those that were exported from it. Its
picture matches a mirrored or compressed copy, in which the tracker finds slightly other landmarks.
"""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cache, partial
from hashlib import shake_128
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fsr.core.arrays import Floats
from fsr.corpus.sources import CloudSource, DepthSource, FeatureSource, LandmarkSource, Source

Fingerprint = NDArray[np.uint8]
"""(frames, BYTES for each view), without frames that show nothing or repeat the one before."""
Result = TypeVar("Result")

BYTES = 16
SAME, NEAR = 10, 28
"""Distances: of a frame from its rounded copy, and from most of its neighbours in a video."""
NOTHING: Fingerprint = np.zeros((0, BYTES), np.uint8)
THUMBNAIL = 16
"""Pixels along each side."""
_STEP = 0.00025
# A small hand hardly changes a thumbnail, so its shape has a share in the picture's view.
_HAND_SHARE = 1 / 16
# Fewer values than this agree by chance.
_FEWEST_COLUMNS, _FEWEST_VALUES = 6, 12
# Metres. Further off, float16 no longer holds millimetres.
_REACH = 2
# A frame with more is sampled by rows, which a mirror keeps.
_MOST_DEPTHS = 10_000


def fingerprinted(work: Callable[[Source], Result], source: Source) -> tuple[Result, Fingerprint]:
    """`work(source)`, and the fingerprint of what it has read, so that nothing is decoded twice."""
    found: list[Fingerprint] = []

    def whole(content: Floats, fingerprint_of: Callable[[Floats], Fingerprint]) -> Floats:
        found.append(fingerprint_of(content))
        return content

    def passing(frames: Iterator[Floats], depth_columns: int | slice) -> Iterator[Floats]:
        digests = []
        for frame in frames:
            digests.append(_depth_digest(frame[:, depth_columns]))
            yield frame
        found.append(_distinct(from_bytes(b"".join(digests))))

    readers = vars(watched := copy(source))
    match source:
        case DepthSource():
            readers["frames"] = lambda: passing(source.frames(), slice(None))
        case CloudSource():
            readers["clouds"] = lambda: passing(source.clouds(), 2)
        case LandmarkSource():
            readers["landmarks"] = lambda: whole(
                source.landmarks(), partial(of_landmarks, appearance=source.appearance())
            )
        case FeatureSource():
            readers["features"] = lambda: whole(source.features(), of_features)
    return work(watched), found[-1] if found else NOTHING


def of_landmarks(points: Floats, appearance: Floats | None = None) -> Fingerprint:
    """Each axis is centred and scaled on its own, so the picture's size and side do not matter."""
    axes = points.transpose(0, 2, 1)[:, :2] @ _centring(points.shape[1])
    spreads = np.sqrt(np.einsum("fap,fap->fa", axes, axes))
    seen = spreads[:, 0] * spreads[:, 1] > 0
    measures = axes[seen] @ _weights(points.shape[1])[:, : BYTES // 2] / spreads[seen, :, None]
    shapes = np.abs(measures).reshape(-1, BYTES)
    if appearance is None:
        return _fine_parts(shapes)
    return _fine_parts(np.hstack([shapes, appearance[seen] + _HAND_SHARE * shapes]))


def appearance_of(thumbnail: np.ndarray) -> Floats:
    """BYTES measures of an RGB thumbnail, which its side, brightness and contrast do not change."""
    grey = thumbnail.sum(axis=2, dtype=np.float32)
    folded = (grey + grey[:, ::-1])[:, : THUMBNAIL // 2].ravel()
    folded -= folded.mean()
    return folded @ _weights(len(folded)) / (np.linalg.norm(folded) + 1)


def of_features(rows: Floats) -> Fingerprint:
    """Large values count by their ratios, as float16 rounds them, and hide no small ones."""
    rows = rows[~np.isnan(rows[:, 0])]
    sizes = np.sort(np.abs(rows), axis=1)
    usual = sizes[:, 3 * rows.shape[1] // 4, None]
    usual = np.where(usual > 0, usual, sizes[:, -1:])
    shows = usual[:, 0] > 0
    frames = _fine_parts(np.arcsinh(rows[shows] / usual[shows]) @ _weights(rows.shape[1]))
    is_coarse = rows.shape[1] < _FEWEST_COLUMNS or len(np.unique(rows[:64])) < _FEWEST_VALUES
    if is_coarse or (len(rows) > 1 and (distances(frames, frames[:1]) < SAME).all()):
        return from_bytes(shake_128(rows.tobytes()).digest(BYTES * len(rows)))  # As a whole only.
    return frames


def from_bytes(content: bytes, width: int = BYTES) -> Fingerprint:
    return np.frombuffer(content, np.uint8).reshape(-1, width)


def in_rows(fingerprints: Iterable[Fingerprint]) -> Fingerprint:
    """(rows, BYTES): each one's first view of all its frames, and then its second."""
    return np.concatenate(
        [one[:, at : at + BYTES] for one in fingerprints for at in range(0, one.shape[1], BYTES)]
    )


def distances(first: Fingerprint, second: Fingerprint) -> Floats:
    """Frame by frame, the root mean square of the bytes' differences. 255 is next to 0."""
    steps = (first - second).view(np.int8).astype(np.float32)
    return np.sqrt(np.einsum("...b,...b->...", steps, steps) / BYTES)


def _depth_digest(depths: Floats) -> bytes:
    """Of how often each depth occurs, wherever it lies. A sensor's noise makes that unique."""
    rows = np.ascontiguousarray(depths[::8])
    if any(np.count_nonzero(some > 0) > _MOST_DEPTHS for some in (rows, depths)):
        depths = rows
    is_valid = depths > 0
    is_near = is_valid & (depths < _REACH)
    halves = depths[is_near if is_near.any() else is_valid].astype(np.float16).view(np.uint16)
    least = halves.min(initial=2**15)
    counts = np.bincount(halves - least)
    values = np.flatnonzero(counts > 0)
    content = np.array([values + least, counts[values]], "<i4").tobytes()
    return shake_128(content).digest(BYTES) if len(values) >= _FEWEST_VALUES else b""


def _fine_parts(measures: Floats) -> Fingerprint:
    return _distinct(np.rint(measures / _STEP).astype(np.int64).astype(np.uint8, order="C"))


def _distinct(frames: Fingerprint) -> Fingerprint:
    is_new = np.ones(len(frames), bool)
    is_new[1:] = (frames[1:] != frames[:-1]).any(axis=1)
    return frames[is_new]


@cache
def _centring(count: int) -> Floats:
    return np.eye(count, dtype=np.float32) - np.float32(1 / count)


@cache
def _weights(width: int) -> Floats:
    """Random directions of length 1. NumPy's generators may change; a hash does not."""
    weights = from_bytes(shake_128(b"fsr").digest(width * BYTES)) - np.float32(127.5)
    return weights / np.linalg.norm(weights, axis=0)
