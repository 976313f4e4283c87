"""The paper's feature selection and min–max scaling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.workers import Workers
from fsr.models.examples import Values
from fsr.models.hmm_model import Observations

SEQUENCES_AT_ONCE = 200


@dataclass(frozen=True, eq=False)
class MinMaxScaling:
    """Maps each chosen column's training range to 0–1, without clipping; a constant one to 0."""

    columns: Ints
    minimum: Floats
    span: Floats
    """Infinite for a constant column."""

    context, lag, lowered_by = 0, 0, np.inf

    @classmethod
    def fit(cls, sequences: Sequence[Values], columns: Sequence[int], workers: Workers) -> Self:
        chosen = np.array(columns, np.int32)
        ends = workers.local.map(_extremes, workers.batches(sequences, SEQUENCES_AT_ONCE))
        minimum, maximum = _extremes(ends)[:, chosen]
        return cls(chosen, minimum, np.where(maximum > minimum, maximum - minimum, np.inf))

    @property
    def has_constant(self) -> bool:
        return bool(np.isinf(self.span).any())

    def __call__(self, values: Floats) -> Floats:
        return (values.take(self.columns, axis=1) - self.minimum) / self.span

    def observe(self, values: Floats) -> Observations:
        return Observations(self(values), np.arange(len(values)))

    def joined(self, sequences: Sequence[Values]) -> Floats:
        """The scaled frames of all these sequences, end to end."""
        return self(np.concatenate(sequences))


def _extremes(sequences: Sequence[Values]) -> Floats:
    frames = np.concatenate(sequences)
    return np.array([frames.min(axis=0), frames.max(axis=0)])
