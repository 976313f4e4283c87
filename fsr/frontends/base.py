"""What a front end does, and the features that it yields."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import Source
from fsr.frontends.checks import Checked, Survey, check_tracks
from fsr.frontends.shapes import ShapeSpace
from fsr.frontends.store import FeatureStore
from fsr.frontends.tracks import HandFrame, hand_frames
from fsr.frontends.views import FrameView

Follower = Callable[[Any], HandFrame | None]
"""Takes a recording's frames one by one, in order."""
HandFrames = Sequence[HandFrame | None]
Finder = Callable[[Any], "tuple[HandFrame, Hand] | None"]
"""Like a follower, but it also gives the hand itself."""


@dataclass(frozen=True, slots=True, eq=False)
class Features:
    """What a model takes of one recording."""

    values: Floats
    """(rows, features), all finite."""
    frames: Ints
    """The recording's frame that each row stands for."""
    gaps: Ints
    """The frames without a hand. Any row of such a frame is interpolated."""
    fps: float


@dataclass(frozen=True, eq=False)
class Hand:
    """One frame's hand, as a user's descriptor gets it. What the input does not give is None."""

    depth: Floats | None = None
    """The crop around the hand, in metres. All else is 0."""
    points: Floats | None = None
    """(n, 3) on the voxel grid, in metres: x left, y up, z away."""
    normals: Floats | None = None
    landmarks: Floats | None = None
    """(21, 3 or 2) in pixels: x right, y down, z away."""

    def copy(self) -> "Hand":
        return Hand(**{name: it.copy() for name, it in vars(self).items() if it is not None})


class FrontEnd(ShapeSpace, ABC):
    """Front ends are hashable and picklable."""

    noun: str
    """What its recordings hold, for messages."""
    finds_hands = True
    """If not, its recordings are features already."""
    bridges_gaps = True
    """Whether a frame without a hand keeps its place between its neighbours, or is dropped."""
    position_names: tuple[str, ...] = ()
    """Of the values in a `HandFrame`'s position."""
    steady_share = np.inf
    """By how much of its length a held shape may waver, if that tells a hold from a turn."""

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...] | None:
        """Of a track's columns. Ready features may have none."""

    @property
    def shape_names(self) -> tuple[str, ...]:
        return (self.names or ())[: -self.position_columns or None]

    @property
    def lowered_by(self) -> float:
        """Metres by which the hand must be lower for a track's ends to be cut off."""
        return np.inf

    @property
    def remark(self) -> str:
        """What the reader of a table must know about the features, as a caveat."""
        return ""

    @property
    def note(self) -> str:
        """Likewise, if it is nothing unusual."""
        return ""

    @property
    @abstractmethod
    def store(self) -> FeatureStore:
        """Of tracks: (frames, features), with a row of NaN where no hand is spelling."""

    @abstractmethod
    def frames(self, source: Source) -> tuple[Iterable[Any], Follower]:
        """A recording's frames as they are read, and what finds the hand in them."""

    @abstractmethod
    def follow(self, description: CorpusDescription) -> Follower:
        """What finds the hand in the frames that a user gives to a stream."""

    def finder(self, source: Source, describes: bool) -> tuple[Iterable[Any], Finder]:
        """Like `frames`, for users' descriptors. Unless it `describes`, features may be empty."""
        raise FsrError(f"A descriptor needs depth frames, clouds or landmarks, not {self.noun}.")

    def hands(self, source: Source) -> Iterator[HandFrame | None]:
        frames, follower = self.frames(source)
        return map(follower, frames)

    def measure(self, source: Source, most_frames: int) -> tuple[Floats, HandFrames]:
        """A recording's track, without the store, and the hand in each frame if it finds hands."""
        return self.store.extract(source), []

    def inspect(self, source: Source, look: Callable[[FrameView], FrameView]) -> Floats:
        """A recording's track. `look` is shown each frame that can be pictured, and returns it."""
        return self.store.extract(source)

    def check(self, survey: Survey) -> Checked:
        """What each recording that was read shows, and what is wrong with them."""
        return check_tracks(survey, self.store, knows_width=self.finds_hands)

    def sample_hands(self, sources: Sequence[Source]) -> list[HandFrame]:
        """Some of the hands in these recordings, if this input measures their size."""
        return []

    def require_true_scale(
        self,
        hands: Sequence[HandFrame],
        description: CorpusDescription,
        trained_areas: tuple[float, float] | None,
    ) -> None:
        """Refuse hands whose size shows that the camera is not as described."""

    def features(self, track: Floats, fps: float, wanted_fps: float, first: int = 0) -> Features:
        """Of a track that begins at its recording's frame `first`."""
        is_seen = ~np.isnan(track[:, 0])
        frames, values = np.flatnonzero(is_seen), hand_frames(track)
        if self.bridges_gaps and len(frames) and len(frames) <= frames[-1] - frames[0]:
            seen, frames = frames, np.arange(frames[0], frames[-1] + 1)
            values = np.column_stack([np.interp(frames, seen, column) for column in values.T])
        if fps != wanted_fps:
            counts = resampled_counts(first + frames, fps, wanted_fps)
            counts[-1:] += not counts.any()  # A still picture has a row at any rate.
            frames, values = frames.repeat(counts), values.repeat(counts, axis=0)
        numbers, gaps = (
            first + some.astype(np.int32) for some in (frames, np.flatnonzero(~is_seen))
        )
        return Features(np.asarray(values, np.float32), numbers, gaps, fps)


def resampled_counts(frames: np.ndarray, fps: float, wanted_fps: float) -> np.ndarray:
    """How many times each of these frames is used at another rate.

    >>> [resampled_counts(np.arange(4), fps, 30).tolist() for fps in (60, 15)]
    [[0, 1, 0, 1], [2, 2, 2, 2]]
    """
    ratio = wanted_fps / fps
    return ((frames + 1) * ratio).astype(int) - (frames * ratio).astype(int)
