"""The paper's feature selection and min–max scaling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fsr.arrays import Floats, Ints
from fsr.features.shelf import Track

_TRACKS_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class MinMaxScaling:
    """Maps each chosen column's training range to 0–1, without clipping; a constant one to 0."""

    columns: Ints
    minimum: Floats
    span: Floats
    """Infinite for a constant column."""

    context = 0

    @classmethod
    def fit(cls, tracks: Sequence[Track], columns: Sequence[int]) -> Self:
        starts = range(0, len(tracks), _TRACKS_AT_ONCE)
        parts = (np.concatenate(tracks[start : start + _TRACKS_AT_ONCE]) for start in starts)
        chosen = np.array(columns, np.int32)
        ends = np.vstack([(part.min(axis=0), part.max(axis=0)) for part in parts])[:, chosen]
        minimum, maximum = ends.min(axis=0), ends.max(axis=0)
        return cls(chosen, minimum, np.where(maximum > minimum, maximum - minimum, np.inf))

    @property
    def has_constant(self) -> bool:
        return bool(np.isinf(self.span).any())

    def __call__(self, track: Floats) -> Floats:
        return (track.take(self.columns, axis=1) - self.minimum) / self.span
