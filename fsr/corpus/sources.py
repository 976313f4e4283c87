"""The three kinds of lazy source. Each joins the pipeline at its own stage."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Self

from fsr.core.arrays import Floats
from fsr.corpus.camera import Camera


class Source(ABC):
    """The content of one recording. Sources are small and picklable, and read only when asked."""

    fps: float

    @abstractmethod
    def fingerprint(self) -> str:
        """A cheap digest that changes whenever the content, or the way it is read, does."""

    def prefetched(self) -> AbstractContextManager[Self]:
        """This source, with idle cores to read it. For a recording that is worked on alone."""
        return nullcontext(self)


class DepthSource(Source):
    """Depth frames of a whole scene or, if `segmented`, of the hand alone."""

    camera: Camera
    segmented: bool

    @abstractmethod
    def frames(self) -> Iterator[Floats]:
        """C-contiguous (rows, columns) arrays in metres, 0 where missing, no longer mirrored."""


class CloudSource(Source):
    """Point clouds of the hand alone."""

    @abstractmethod
    def clouds(self) -> Iterator[Floats]:
        """Finite (points, 3) arrays in metres: x left, y up, z away from the camera."""


class FeatureSource(Source):
    """Ready features."""

    names: tuple[str, ...] | None

    @abstractmethod
    def features(self) -> Floats:
        """A (frames, features) array."""
