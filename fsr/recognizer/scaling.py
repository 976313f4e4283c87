"""The paper's feature selection and min–max scaling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fsr.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class MinMaxScaling:
    """Maps each chosen column's training range to 0–1, without clipping; a constant one to 0."""

    columns: Ints
    minimum: Floats
    span: Floats
    """Infinite for a constant column."""

    context = 0

    @classmethod
    def fit(cls, tracks: Sequence[Floats], columns: Sequence[int]) -> Self:
        frames = np.concatenate(tracks)
        chosen = np.array(columns, np.int32)
        minimum, maximum = frames.min(axis=0)[chosen], frames.max(axis=0)[chosen]
        return cls(chosen, minimum, np.where(maximum > minimum, maximum - minimum, np.inf))

    @property
    def has_constant(self) -> bool:
        return bool(np.isinf(self.span).any())

    def __call__(self, track: Floats) -> Floats:
        return (track.take(self.columns, axis=1) - self.minimum) / self.span
