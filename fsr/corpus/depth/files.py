"""Recordings that are stored as depth frames or point clouds."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.camera import Camera
from fsr.corpus.depth.clouds import draw_frames, find_projection, is_cloud, read_clouds
from fsr.corpus.depth.frames import read_frames
from fsr.corpus.depth.orientation import LEFT, present
from fsr.corpus.depth.projection import Projection
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource
from fsr.corpus.sources import CloudSource, DepthSource
from fsr.workers import Workers

# More would only fill memory with frames that wait for their turn.
_MOST_READERS = 4


def open_depth(path: Path, description: CorpusDescription) -> FileSource:
    is_hand_cloud = description.segmented and description.holds_clouds
    return (CloudFiles if is_hand_cloud else DepthFiles)(path, description)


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
        camera = self._projection.camera if self._projection else super().camera
        if not (self.description.camera.mirrored and camera.principal_point):
            return camera
        across, down = camera.principal_point
        width = next(self.frames()).shape[1]
        return dataclasses.replace(camera, principal_point=(width - 1 - across, down))

    def frames(self) -> Iterator[Floats]:
        files, description = self.files(), self.description
        if is_cloud(files[0]):
            frames = draw_frames(read_clouds(files, description, self._workers), self._projection)
        else:
            frames = read_frames(self.path, files, description, self._workers)
        for frame in frames:
            yield np.ascontiguousarray(frame[:, ::-1] if description.camera.mirrored else frame)

    @cached_property
    def _projection(self) -> Projection | None:
        description = self.description
        return find_projection(self.files(), description) if description.holds_clouds else None


class CloudFiles(_FrameFiles, CloudSource):
    """Clouds of the hand alone."""

    def clouds(self) -> Iterator[Floats]:
        for points in map(present, read_clouds(self.files(), self.description, self._workers)):
            if self.description.camera.mirrored:
                points[LEFT] *= -1
            yield np.ascontiguousarray(points.T)
