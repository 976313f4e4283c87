"""Tell recordings of the hand alone from those of a scene.

Segmenting a hand that has no forearm would cut off the heel of its palm.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from fsr.core.errors import FsrError
from fsr.corpus.depth.clouds import FEWEST_POINTS, fit_view, is_cloud
from fsr.corpus.depth.frames import read_frames
from fsr.corpus.depth.orientation import present
from fsr.corpus.description import CorpusDescription
from fsr.io.depth import READERS, suffix_of
from fsr.io.listing import frame_files

_RECORDINGS_SAMPLED, _FILES_SAMPLED = 12, 3
_SAMPLED_IN_A_STACK = (0, 60, 10)
_LONGEST_HAND = 0.23
"""In metres."""
# Even a tight box around a hand has empty corners, unlike a view of a flat surface.
_FULLEST_FRAME = 0.95


def tell_segmented(paths: Sequence[Path], description: CorpusDescription) -> CorpusDescription:
    """Settle an unstated `segmented` for these recordings together, so that all are read alike."""
    if "segmented" in description.model_fields_set:
        return description
    is_segmented = False
    for path in paths[:: len(paths) // _RECORDINGS_SAMPLED + 1]:
        with suppress(FsrError):  # Reading it will say what is wrong.
            for is_segmented in _fit_a_hand(path, description):
                if not is_segmented:
                    return description.model_copy(update={"segmented": False})
    return description.model_copy(update={"segmented": is_segmented})


def holds_clouds(path: Path) -> bool:
    try:
        return is_cloud(frame_files(path)[0])
    except FsrError:  # Reading it will say what is wrong.
        return False


def _fit_a_hand(path: Path, description: CorpusDescription) -> Iterator[bool]:
    """Whether a few frames, of those that show anything, are each no larger than a hand."""
    files = frame_files(path)
    sampled = files[:: len(files) // _FILES_SAMPLED + 1]
    if is_cloud(files[0]):
        view = fit_view(files, description.model_copy(update={"segmented": True}))
        for points in map(present, view.scenes(sampled, description)):
            if points.shape[1] >= FEWEST_POINTS:
                low, high = np.percentile(points, [1, 99], axis=1)
                yield bool((high - low).max() <= _LONGEST_HAND)
    elif suffix_of(files[0]) in READERS:
        frames = read_frames(path, sampled, description)
        for frame in islice(frames, *_SAMPLED_IN_A_STACK) if len(files) == 1 else frames:
            if np.count_nonzero(frame) >= FEWEST_POINTS:
                yield _shows_only_a_hand(frame, description.camera.build().focal_length)


def _shows_only_a_hand(frame: np.ndarray, focal_length: float) -> bool:
    """Every pixel counts, since a single stray one needs segmenting away."""
    is_valid = frame > 0
    depths = frame[is_valid]
    if len(depths) > _FULLEST_FRAME * frame.size or np.ptp(depths) > _LONGEST_HAND:
        return False
    pixels = max(np.ptp(np.flatnonzero(is_valid.any(axis))) for axis in (0, 1))
    return bool(pixels * np.median(depths) / focal_length <= _LONGEST_HAND)
