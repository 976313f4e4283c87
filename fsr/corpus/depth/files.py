"""Recordings that are stored as depth frames or point clouds."""

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, Self

import numpy as np

from fsr.core import limits
from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.camera import Camera
from fsr.corpus.depth.clouds import LEFT, present, read_clouds
from fsr.corpus.depth.encodings import decode
from fsr.corpus.depth.projection import Projection
from fsr.corpus.depth.units import to_metres
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource
from fsr.corpus.sources import CloudSource, DepthSource
from fsr.io.depth import read_files
from fsr.io.depth.arrays import as_frames
from fsr.io.depth.byte_pairs import is_colour

Stored = tuple[str, np.ndarray]
"""A frame as it is stored, after the name of its file."""

# More would only fill memory with frames that wait for their turn.
_MOST_READERS = 4


class _FrameFiles(FileSource):
    _workers: Workers | None = None

    @contextmanager
    def prefetched(self) -> Iterator[Self]:
        with Workers(min(Workers().count, _MOST_READERS)) as workers:
            prefetching = copy(self)
            prefetching._workers = workers
            yield prefetching


class DepthFiles(_FrameFiles, DepthSource):
    """Depth frames, or clouds of a whole scene, which are drawn as depth frames."""

    @property
    def camera(self) -> Camera:
        camera = super().camera
        if not (self.description.camera.mirrored and camera.principal_point):
            return camera
        across, down = camera.principal_point
        width = next(self.frames()).shape[1]
        return dataclasses.replace(camera, principal_point=(width - 1 - across, down))

    def frames(self) -> Iterator[Floats]:
        description, name = self.description, str(self.path)
        if "projection" in self.details:
            frames = self._drawn(self.details["projection"])
        else:
            reader, workers = self.details["format"], self._workers
            stored = stored_frames(name, self.files(), self.content, description, reader, workers)
            frames = in_metres(name, stored, description)
        for frame in frames:
            yield np.ascontiguousarray(frame[:, ::-1] if description.camera.mirrored else frame)

    def _drawn(self, fields: dict[str, Any] | None) -> Iterator[Floats]:
        camera = self.description.camera.build()
        for scene in read_clouds(self.files(), self.description, self._workers):
            if fields and scene.size:
                yield Projection(**fields).draw(scene, camera)
            else:
                yield np.zeros((2, 2), np.float32)


class CloudFiles(_FrameFiles, CloudSource):
    """Clouds of the hand alone."""

    def clouds(self) -> Iterator[Floats]:
        for points in map(present, read_clouds(self.files(), self.description, self._workers)):
            if self.description.camera.mirrored:
                points[LEFT] *= -1
            yield np.ascontiguousarray(points.T)


def stored_frames(
    name: str,
    files: list[str],
    array: np.ndarray | None,
    description: CorpusDescription,
    reader: str | None,
    workers: Workers | None = None,
) -> Iterator[Stored]:
    """From an array, from one file of many frames, or from many files of one."""
    if array is not None:
        yield from ((name, frame) for frame in as_frames(name, array, description.frames))
        return
    for file, number, frame in read_files(files, description.frames, workers, reader):
        if number and len(files) > 1:
            raise FsrError(
                f"{file} holds several frames, so it is a recording of its own. List it in "
                f"the manifest in place of {name}."
            )
        yield file, frame


def in_metres(
    name: str, frames: Iterable[Stored], description: CorpusDescription
) -> Iterator[Floats]:
    count, colour = 0, None
    for file, stored in frames:
        stored = decode(stored, description.frames.encoding)
        if is_colour(stored) and not _is_grey(stored):
            colour = file
            continue
        count += 1
        limits.require_frames(name, count)
        depth = _one_channel(file, stored)
        yield to_metres(depth.T if description.frames.transposed else depth, description.camera)
    if not count:
        found = "is an 8-bit colour image: a photo, or depth that was colourised for viewing"
        raise _not_depth(colour or name, found if colour else "has no frames")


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


def _not_depth(file: str, found: str) -> FsrError:
    return FsrError(f"{file} {found}. Export the sensor's raw depth, for example as 16-bit PNG.")
