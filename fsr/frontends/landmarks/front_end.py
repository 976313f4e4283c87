"""Landmarks to features: the hand's shape, and then the way that it has come."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.code import source_digest
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import LandmarkSource, Source
from fsr.frontends.base import Finder, Follower, FrontEnd, Hand, HandFrames
from fsr.frontends.landmarks.skeleton import POINTS, normalise, steps
from fsr.frontends.landmarks.sources import streamed
from fsr.frontends.shapes import Draw
from fsr.frontends.store import FeatureStore
from fsr.frontends.tracks import HandFrame, cut_to_spelling, hand_frames
from fsr.frontends.views import FrameView
from fsr.synthetic.sources import idle_hands

_POSITION = ("palm.x", "palm.y")


@dataclass(frozen=True)
class LandmarkFrontEnd(FrontEnd):
    dimensions: int
    lowered_by: float = np.inf

    noun = "hand landmarks"
    remark = "Features: hand landmarks, not the paper's."
    steady_share = 0.18
    position_names, position_columns = _POSITION, len(_POSITION)

    @cached_property
    def names(self) -> tuple[str, ...]:
        axes = "xyz"[: self.dimensions]
        return (*(f"{point}.{axis}" for point in POINTS for axis in axes), *_POSITION)

    @property
    def store(self) -> FeatureStore:
        return FeatureStore(self._extract, f"{self} {source_digest(__name__)}", is_quick=True)

    def frames(self, source: Source) -> tuple[Iterable[Any], Follower]:
        return self._points(source), _PalmFollower()

    def finder(self, source: Source, describes: bool) -> tuple[Iterable[Any], Finder]:
        frames, follower = self.frames(source)
        return frames, lambda points: (one := follower(points)) and (one, Hand(landmarks=points))

    def follow(self, description: CorpusDescription) -> Follower:
        follower = _PalmFollower()
        return lambda frame: follower(streamed(frame, description))

    def measure(self, source: Source, most_frames: int) -> tuple[Floats, HandFrames]:
        rows = self._rows(source)[:most_frames]
        hands = [None if np.isnan(row[0]) else HandFrame(row, row[-2:]) for row in rows]
        return self._cut(rows, source.fps), hands

    def inspect(self, source: Source, look: Callable[[FrameView], FrameView]) -> Floats:
        for number, points in enumerate(self._points(source)):
            look(FrameView(number, landmarks=points))
        return self._extract(source)

    def mirror(self, shapes: Floats) -> Floats:
        signs = np.array([-1, 1, 1], np.float32)[: self.dimensions]
        return shapes * np.tile(signs, len(POINTS))

    def augment(self, shapes: Floats, draw: Draw) -> Floats:
        from fsr.frontends.landmarks.augmentation import augment_shapes  # Imports numba.

        return augment_shapes(self._as_points(shapes), draw).reshape(shapes.shape)

    def expand(self, shapes: Floats) -> Floats:
        """The points, and the bones' directions."""
        from fsr.frontends.landmarks.bones import with_bone_directions

        points = np.ascontiguousarray(normalise(self._as_points(shapes))[0], np.float32)
        return with_bone_directions(points).reshape(len(shapes), -1)

    def idle_shapes(self) -> Floats:
        return self.split(hand_frames(self._extract(idle_hands().as_landmarks())))[0]

    def _as_points(self, shapes: Floats) -> Floats:
        return shapes.reshape(-1, len(POINTS), self.dimensions)

    def _points(self, source: Source) -> Floats:
        assert isinstance(source, LandmarkSource)
        return source.landmarks()[..., : self.dimensions]

    def _extract(self, source: Source) -> Floats:
        return self._cut(self._rows(source), source.fps)

    def _cut(self, rows: Floats, fps: float) -> Floats:
        return cut_to_spelling(rows, rows[:, -1], fps, self.lowered_by)

    def _rows(self, source: Source) -> Floats:
        shapes, centres, sizes = normalise(self._points(source))
        seen = np.flatnonzero(np.isfinite(sizes))
        positions = np.full((len(sizes), len(_POSITION)), np.nan, np.float32)
        positions[seen[:1]] = 0
        positions[seen[1:]] = steps(centres[seen], sizes[seen]).cumsum(axis=0)
        return np.hstack([shapes.reshape(-1, len(self.names) - len(_POSITION)), positions])


class _PalmFollower:
    def __init__(self) -> None:
        self._last: Floats | None = None
        self._position = np.zeros(len(_POSITION), np.float32)

    def __call__(self, points: Floats) -> HandFrame | None:
        both = np.array([points if self._last is None else self._last, points])
        shapes, centres, sizes = normalise(both)
        if np.isnan(sizes[1]):
            return None
        self._last, self._position = points, self._position + steps(centres, sizes)[0]
        return HandFrame(np.append(shapes[1], self._position), self._position)
