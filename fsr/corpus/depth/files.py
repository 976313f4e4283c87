"""Recordings that are stored as depth frames or point clouds."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from fsr.core import limits
from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.camera import Camera
from fsr.corpus.depth.clouds import FEWEST_POINTS, FORWARD, LEFT, is_cloud, present, read_clouds
from fsr.corpus.depth.encodings import decode
from fsr.corpus.depth.projection import Projection, fit_projection
from fsr.corpus.depth.units import to_metres
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource
from fsr.corpus.sources import CloudSource, DepthSource
from fsr.io.depth import read_files
from fsr.io.depth.byte_pairs import is_colour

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
        camera = self._projection[0] if self._projection else super().camera
        if not (self.description.camera.mirrored and camera.principal_point):
            return camera
        across, down = camera.principal_point
        width = next(self.frames()).shape[1]
        return dataclasses.replace(camera, principal_point=(width - 1 - across, down))

    def frames(self) -> Iterator[Floats]:
        files, description = self.files(), self.description
        frames = (
            map(self._draw, read_clouds(files, description, self._workers))
            if is_cloud(files[0])
            else read_frames(self.path, files, description, self._workers)
        )
        for frame in frames:
            yield np.ascontiguousarray(frame[:, ::-1] if description.camera.mirrored else frame)

    def _draw(self, scene: Floats) -> Floats:
        if not (self._projection and scene.size):
            return np.zeros((2, 2), np.float32)
        _, draw = self._projection
        return draw(scene)

    @cached_property
    def _projection(self) -> Projection | None:
        """The pixels that the points lie on, measured in the first cloud that has enough."""
        if self.description.holds_clouds and is_cloud((files := self.files())[0]):
            for scene in read_clouds(files, self.description):
                if np.count_nonzero(scene[FORWARD]) >= FEWEST_POINTS:
                    return fit_projection(scene, self.description.camera)
        return None


class CloudFiles(_FrameFiles, CloudSource):
    """Clouds of the hand alone."""

    def clouds(self) -> Iterator[Floats]:
        for points in map(present, read_clouds(self.files(), self.description, self._workers)):
            if self.description.camera.mirrored:
                points[LEFT] *= -1
            yield np.ascontiguousarray(points.T)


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
        stored = decode(stored, description.frames.encoding)
        if is_colour(stored) and not _is_grey(stored):
            colour = file
            continue
        count += 1
        limits.require_frames(path, count)
        depth = _one_channel(file, stored)
        yield to_metres(depth.T if description.frames.transposed else depth, description.camera)
    if not count:
        found = "is an 8-bit colour image: a photo, or depth that was colourised for viewing"
        raise _not_depth(colour or path, found if colour else "has no frames")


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
