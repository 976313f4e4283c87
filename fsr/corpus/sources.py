"""The content of a recording, read only when it is asked for. Each input has its front end."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, Self

import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.corpus.camera import USUAL_FPS, Camera
from fsr.corpus.description import CorpusDescription


class Doubt(NamedTuple):
    """About how a recording is read. `text` follows its name and a colon."""

    text: str
    is_usual: bool = False
    """Whether any corpus has some such recordings, so that it matters only if most are."""


class Source(ABC):
    """Sources are small and picklable."""

    description: CorpusDescription
    """How it is read, with nothing left to infer."""
    is_still = False
    """Whether it has only one frame."""
    no_hand_advice = (
        "If depth frames show a hand that is not found, check depth_unit and focal_length in "
        "corpus.toml."
    )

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
    def array(self) -> Floats:
        """All its frames at once."""

    @abstractmethod
    def digest(self) -> str:
        """A cheap digest of the content as it is stored."""

    def doubts(self) -> list[Doubt]:
        """Finding them may take as long as reading it."""
        return []

    def own_frames(self) -> tuple[Doubles, Doubles] | None:
        """If its frames are brought to even steps: where each step lies among them, and their
        times in seconds.
        """
        return None

    def pictures(self, numbers: Collection[int]) -> Iterator[tuple[int, np.ndarray]]:
        """The RGB pictures that show these frames, if it has any."""
        return iter(())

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

    def array(self) -> Floats:
        return _stacked([*self.frames()], 0)


class CloudSource(Source):
    """Point clouds of the hand alone."""

    description = CorpusDescription(input="depth", segmented=True)

    @abstractmethod
    def clouds(self) -> Iterator[Floats]:
        """Finite (points, 3) arrays in metres: x left, y up, z away from the camera."""

    def array(self) -> Floats:
        return _stacked([*self.clouds()], np.nan)


class LandmarkSource(Source):
    description = CorpusDescription(input="landmarks")
    no_hand_advice = "All 21 points of the hand must be there."

    @abstractmethod
    def landmarks(self) -> Floats:
        """(frames, 21, 3 or 2) in one unit: x right, y down, z away. NaN without a hand."""

    def appearance(self) -> Floats | None:
        """For the fingerprint: a few measures of each frame's picture, if it has pictures."""
        return None

    def array(self) -> Floats:
        return self.landmarks()


class FeatureSource(Source):
    description = CorpusDescription(input="features")

    @abstractmethod
    def features(self) -> Floats:
        """(frames, features), with a row of NaN for a frame without a hand."""

    def array(self) -> Floats:
        return self.features()


def _stacked(frames: list[Floats], missing: float) -> Floats:
    """Smaller frames are filled up at their ends."""
    shape = np.max([frame.shape for frame in frames], axis=0)
    stack = np.full((len(frames), *shape), missing, np.float32)
    for place, frame in zip(stack, frames, strict=True):
        place[: len(frame), : frame.shape[1]] = frame
    return stack
