"""The content of a recording, read only when it is asked for. Each input has its front end."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Self

from fsr.core.arrays import Floats
from fsr.corpus.camera import USUAL_FPS, Camera
from fsr.corpus.description import CorpusDescription


class Source(ABC):
    """Sources are small and picklable."""

    description: CorpusDescription
    """How it is read, with nothing left to infer."""

    @property
    def fps(self) -> float:
        return self.description.camera.fps or USUAL_FPS

    @property
    def reading(self) -> str:
        """All that has a say in what is read, for the keys of caches."""
        return self.description.reading

    @property
    def stated_seconds(self) -> float:
        """Its length, if that is known long before its frames are. Otherwise 0."""
        return 0.0

    @abstractmethod
    def fingerprint(self) -> str:
        """A cheap digest of the content as it is stored."""

    def prefetched(self) -> AbstractContextManager[Self]:
        """This source, with idle cores to read it. For a recording that is worked on alone."""
        return nullcontext(self)


class DepthSource(Source):
    """Depth frames of a whole scene or, if `segmented`, of the hand alone."""

    description = CorpusDescription(input="depth")

    @property
    def camera(self) -> Camera:
        return self.description.camera.build()

    @property
    def segmented(self) -> bool:
        return bool(self.description.segmented)

    @abstractmethod
    def frames(self) -> Iterator[Floats]:
        """C-contiguous (rows, columns) arrays in metres, 0 where missing, no longer mirrored."""


class CloudSource(Source):
    """Point clouds of the hand alone."""

    description = CorpusDescription(input="depth", segmented=True)

    @abstractmethod
    def clouds(self) -> Iterator[Floats]:
        """Finite (points, 3) arrays in metres: x left, y up, z away from the camera."""


class LandmarkSource(Source):
    description = CorpusDescription(input="landmarks")

    @abstractmethod
    def landmarks(self) -> Floats:
        """(frames, 21, 3 or 2) in one unit: x right, y down, z away. NaN without a hand."""


class FeatureSource(Source):
    description = CorpusDescription(input="features")

    @abstractmethod
    def features(self) -> Floats:
        """(frames, features), with a row of NaN for a frame without a hand."""
