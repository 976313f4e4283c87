"""Sources that read their recording from files."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Self

import numpy as np

from fsr.core import limits
from fsr.core.arrays import Floats
from fsr.core.digests import digest, digest_files
from fsr.core.errors import FsrError
from fsr.corpus.camera import Camera
from fsr.corpus.depth.clouds import CloudView, fit_view, is_cloud
from fsr.corpus.depth.frames import read_frames
from fsr.corpus.depth.orientation import LEFT, present
from fsr.corpus.description import CorpusDescription
from fsr.corpus.hand_only import holds_clouds, tell_segmented
from fsr.corpus.sources import CloudSource, DepthSource, FeatureSource, Source
from fsr.io.depth import FEATURE_SUFFIXES, READERS, suffix_of, unreadable
from fsr.io.htk.parameters import is_parameter_file, read_parameters
from fsr.io.listing import frame_files
from fsr.workers import Workers

# Raise it with any change that makes the same files read differently, so that caches expire.
_VERSION = 1
# More would only fill memory with frames that wait for their turn.
_MOST_READERS = 4
_NO_EFFECT_ON_READING = {"name": True, "synthetic": True, "camera": {"hand_distance"}}


class FileSource(Source):
    """A recording at `path`: a file, a folder of frames, or a name with `*` for their numbers."""

    def __init__(self, path: Path, description: CorpusDescription) -> None:
        self.path = path
        self.description = description
        self.fps = description.camera.frame_rate
        self._workers: Workers | None = None

    @contextmanager
    def prefetched(self) -> Iterator[Self]:
        with Workers(min(Workers().count, _MOST_READERS)) as workers:
            prefetching = copy(self)
            prefetching._workers = workers
            yield prefetching

    def file_digests(self) -> bytes:
        """The digests of its files, one after another."""
        try:
            return digest_files(frame_files(self.path))
        except OSError as error:
            raise unreadable(error.filename or self.path, error) from error

    def fingerprint(self) -> str:
        return self.fingerprint_of(self.file_digests())

    def fingerprint_of(self, file_digests: bytes) -> str:
        reading = self.description.model_dump_json(exclude=_NO_EFFECT_ON_READING)  # type: ignore[arg-type]
        return digest(f"{_VERSION} {reading}".encode() + file_digests).hex()


class DepthFiles(FileSource, DepthSource):
    """Depth frames, or clouds of a whole scene, which are drawn as depth frames."""

    def __init__(self, path: Path, description: CorpusDescription) -> None:
        super().__init__(path, description)
        self.segmented = description.segmented
        self._fitted: CloudView | None = None

    @property
    def camera(self) -> Camera:  # type: ignore[override]
        camera = self.description.camera.build()
        if (view := self._view(frame_files(self.path))) and view.projection:
            camera = view.projection.camera
        if not (self.description.camera.mirrored and camera.principal_point):
            return camera
        across, down = camera.principal_point
        width = next(self.frames()).shape[1]
        return dataclasses.replace(camera, principal_point=(width - 1 - across, down))

    def frames(self) -> Iterator[Floats]:
        files = frame_files(self.path)
        if view := self._view(files):
            frames = view.frames(files, self.description, self._workers)
        else:
            frames = read_frames(self.path, files, self.description, self._workers)
        for frame in frames:
            yield np.ascontiguousarray(
                frame[:, ::-1] if self.description.camera.mirrored else frame
            )

    def _view(self, files: list[str]) -> CloudView | None:
        if is_cloud(files[0]) and not self._fitted:
            self._fitted = fit_view(files, self.description)
        return self._fitted


class CloudFiles(FileSource, CloudSource):
    """Clouds of the hand alone."""

    def clouds(self) -> Iterator[Floats]:
        files = frame_files(self.path)
        view = fit_view(files, self.description)
        for scene in view.scenes(files, self.description, self._workers):
            points = present(scene)
            if self.description.camera.mirrored:
                points[LEFT] *= -1
            yield np.ascontiguousarray(points.T)


class FeatureFile(FileSource, FeatureSource):
    """An HTK parameter file."""

    def __init__(self, path: Path, description: CorpusDescription) -> None:
        super().__init__(path, description)
        self.names = description.features

    def features(self) -> Floats:
        (file,) = frame_files(self.path)
        try:
            features = read_parameters(Path(file))
        except OSError as error:
            raise unreadable(file, error) from error
        limits.require_frames(file, len(features))
        if self.names and len(self.names) != features.shape[1]:
            raise FsrError(
                f"{file} has {features.shape[1]} values a frame, but features in corpus.toml "
                f"names {len(self.names)}. Name each column, or none."
            )
        if not (is_finite := np.isfinite(features)).all():
            frame = is_finite.all(axis=1).argmin() + 1
            raise FsrError(
                f"{file} holds NaN or infinity, first in frame {frame}. "
                "Leave out the frames that have no features."
            )
        return features


def open_source(path: Path, description: CorpusDescription | None = None) -> FileSource:
    """The recording at `path`, as `description` says to read it. Frames are read when asked for."""
    description = tell_segmented([path], description or CorpusDescription())
    return _kind(path, description)(path.absolute(), description)


def _kind(path: Path, description: CorpusDescription) -> type[FileSource]:
    suffix = suffix_of(path.name)
    reader = READERS.get(suffix)
    if suffix in FEATURE_SUFFIXES or (reader is None and path.is_file()):
        return FeatureFile
    if reader == "raw" and not description.frames.width and is_parameter_file(path):
        return FeatureFile
    return CloudFiles if description.segmented and holds_clouds(path) else DepthFiles
