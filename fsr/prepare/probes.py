"""Look into recordings, and remember in the cache what was seen."""

import dataclasses
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.digests import DIGEST_BYTES, digest, remember
from fsr.core.errors import FsrError
from fsr.corpus.files import CloudFiles, DepthFiles, FeatureFile, FileSource
from fsr.hand.settings import HandSettings

# Raise it with any change to what a glance or a survey holds.
_VERSION = 1
# Fewer pixels than this may be noise in front of the hand.
_STRAY_PIXELS = 200
_FEWEST_PIXELS = 50

Seen = TypeVar("Seen")


@dataclass(frozen=True, slots=True)
class Glance:
    """What a recording's files and its first frames show."""

    parts: list[bytes]
    """The digest of each file, or of each frame of ready features."""
    opening: str | None = None
    """The digest of the first frame that holds anything."""
    distance: float | None = None
    """In metres, of the nearest surface: the first that is within reach, else the median."""
    width: int | None = None
    """Of ready features."""


@dataclass(frozen=True, slots=True)
class Survey:
    """What all of a recording's frames show."""

    frames: int
    hands: list[str]
    """A digest of the hand, or of the features, in each frame that has one."""
    hand_length: float | None = None
    """In metres: the median over the frames of the longest side of the hand's box."""


def attempt(look: Callable[[FileSource], Seen], source: FileSource) -> Seen | FsrError:
    """What `look` sees, or why the source cannot be read."""
    try:
        return look(source)
    except FsrError as error:
        return FsrError(str(error))  # Without the frames that a traceback holds.


def glance(source: FileSource) -> Glance:
    if isinstance(source, FeatureFile):
        features = source.features()
        return Glance([digest(row.data) for row in features], width=features.shape[1])
    digests = source.file_digests()
    files = [digests[at : at + DIGEST_BYTES] for at in range(0, len(digests), DIGEST_BYTES)]
    reach = source.description.camera.hand_distance
    key = f"{_VERSION} {source.fingerprint_of(digests)} {reach}"
    seen = remember("glances", key, lambda: json.dumps(_first_frames(source, *reach)).encode())
    return Glance(files, *json.loads(seen))


def _first_frames(
    source: FileSource, nearest: float, furthest: float
) -> tuple[str | None, float | None]:
    opening, distances = None, []
    for depths in _depths(source):
        if len(depths) < _FEWEST_PIXELS:
            continue
        opening = opening or digest(depths.data).hex()
        rank = min(_STRAY_PIXELS, len(depths) // 10)
        distances.append(float(np.partition(depths, rank)[rank]))
        if nearest <= distances[-1] <= furthest:
            return opening, distances[-1]
    return opening, median(distances) if distances else None


def _depths(source: FileSource) -> Iterator[Floats]:
    if isinstance(source, CloudFiles):
        return (points[:, 2].copy() for points in source.clouds())
    assert isinstance(source, DepthFiles)
    return (frame[frame > 0] for frame in source.frames())


def survey(source: FileSource, settings: HandSettings) -> Survey:
    if isinstance(source, FeatureFile):
        rows = glance(source).parts
        return Survey(len(rows), [row.hex() for row in rows])

    def compute() -> bytes:
        return json.dumps(dataclasses.astuple(_all_frames(source, settings))).encode()

    key = f"{_VERSION} {source.fingerprint()} {settings.key}"
    return Survey(*json.loads(remember("surveys", key, compute)))


def _all_frames(source: FileSource, settings: HandSettings) -> Survey:
    from fsr.hand.tracker import hand_clouds  # A rerun needs no numba.

    frames, hands, lengths = 0, [], []
    for cloud in hand_clouds(source, settings):
        frames += 1
        if cloud is not None:
            hands.append(digest(cloud.points.tobytes()).hex())
            lengths.append(float(np.ptp(cloud.points, axis=0).max()))
    return Survey(frames, hands, median(lengths) if lengths else None)
