"""A recording's image and matrix files to depth frames."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.depth.units import to_metres
from fsr.corpus.description import CorpusDescription
from fsr.io.depth import read_files
from fsr.workers import Workers


def read_frames(
    path: Path, files: list[str], description: CorpusDescription, workers: Workers | None = None
) -> Iterator[Floats]:
    """Frames in metres, from one file of many frames or from many files of one."""
    count, colour = 0, None
    for file, number, stored in read_files(files, description.frames, workers):
        if number and len(files) > 1:
            raise FsrError(
                f"{file} holds several frames, so it is a recording of its own. List it in "
                f"the manifest in place of {path}."
            )
        if stored.ndim == 3 and stored.dtype == np.uint8 and not _is_grey(stored):
            colour = file
            continue
        count += 1
        limits.require_frames(path, count)
        depth = _one_channel(file, stored)
        yield to_metres(depth.T if description.frames.transposed else depth, description.camera)
    if not count:
        raise _not_depth(colour or path, "is an 8-bit colour image" if colour else "has no frames")


def _one_channel(file: str, stored: np.ndarray) -> np.ndarray:
    if stored.dtype.itemsize == 1:
        raise _not_depth(file, "is 8-bit, too coarse to hold depth")
    if stored.dtype.kind not in "iuf":
        raise _not_depth(file, f"holds values of type {stored.dtype}")
    if stored.ndim == 2:
        return stored
    if not _is_grey(stored):
        raise _not_depth(file, "is a colour image")
    return stored[..., 0]


def _is_grey(image: np.ndarray) -> bool:
    return image.shape[2] < 3 or np.array_equal(image[..., :2], image[..., 1:3], equal_nan=True)


def _not_depth(file: Path | str, found: str) -> FsrError:
    return FsrError(f"{file} {found}. Export the sensor's raw depth, for example as 16-bit PNG.")
