"""Hand landmarks as people keep them. A reader reports what the file says, and guesses nothing."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fsr.core.errors import FsrError
from fsr.io.damage import reading
from fsr.io.depth import suffix_of
from fsr.io.landmarks import arrays, json_files, parquet, pose, tables
from fsr.io.landmarks.hands import NotLandmarksError, Sightings, gather, not_landmarks
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.io.landmarks.names import point_of

__all__ = ["SUFFIXES", "NotLandmarksError", "Sightings", "read_frames", "read_hands"]

_READERS = {
    **dict.fromkeys((".npy", ".npz"), arrays.read),
    **dict.fromkeys(tables.SUFFIXES, tables.read),
    **dict.fromkeys((".json", ".jsonl"), json_files.read),
    ".pose": pose.read,
}
SUFFIXES = {*_READERS, ".parquet"}
_LARGEST_EMPTY_FILE = 200  # Bytes: an empty list or array, for a frame without a hand.
_USUAL = LandmarkLayout()


def read_hands(
    file: str, layout: LandmarkLayout = _USUAL, sequence: str | None = None
) -> Sightings:
    """`sequence` names one of the many that a Parquet file may hold."""
    suffix = suffix_of(file)
    if suffix not in SUFFIXES:
        raise not_landmarks(file, "has an unknown suffix")
    with reading(file):
        if suffix == ".parquet":
            return parquet.read(file, layout, sequence)
        return _READERS[suffix](file, layout)


def read_frames(name: str, files: Sequence[str], layout: LandmarkLayout = _USUAL) -> Sightings:
    """A recording with a file for each frame, as OpenPose writes them."""
    frames, found, last = _frame_numbers(files), [], None
    for frame, file in zip(frames, files, strict=True):
        try:
            last = read_hands(file, layout)
        except NotLandmarksError:
            if Path(file).stat().st_size > _LARGEST_EMPTY_FILE:
                raise
            continue
        if last.count > 1:
            raise FsrError(
                f"{file} holds several frames, so it is a recording of its own. List it in the "
                f"manifest in place of {name}."
            )
        found.append((np.full(len(last.points), frame), last.points, last.names))
    if not last:
        raise not_landmarks(name, "has only empty files")
    return gather(name, found, frames, fps=last.fps, frame_size=last.frame_size)


def _frame_numbers(files: Sequence[str]) -> np.ndarray:
    """Where the names count the frames, one without a file keeps its place in time."""
    numbers = np.array([point_of(Path(file).stem) or 0 for file in files], float)
    steps = np.diff(numbers)
    return numbers if len(steps) and np.median(steps) == 1 == steps.min() else np.arange(len(files))
