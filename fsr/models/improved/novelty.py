"""How unlike a letter's training shapes a frame is.

A network shares all its probability among the letters that it knows, whatever it is shown. So each
letter also has a Gaussian in the shape network's last hidden layer.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints

_AXES = 24
_SHRINKAGE = 0.1  # Of the mean variance, added along every axis.


@dataclass(frozen=True, eq=False)
class Novelty:
    means: Floats
    """(classes, units)"""
    axes: Floats
    """(classes, axes, units): the principal axes, each as long as the root of the share of a
    squared distance that it explains."""
    variances: Floats
    """(classes,): along all other axes."""

    @classmethod
    def of(cls, embeddings: Floats, labels: Ints) -> Self:
        parts = []
        for label in np.unique(labels):
            own = embeddings[labels == label]
            _, roots, axes = np.linalg.svd((own - own.mean(axis=0)) / len(own) ** 0.5, False)
            variances = roots**2
            added = (variances[_AXES:].sum() + _SHRINKAGE * variances.sum()) / own.shape[1] + 1e-6
            explained = np.sqrt(variances / (variances + added))
            parts.append((own.mean(axis=0), (explained[:, None] * axes)[:_AXES], added))
        return cls(*(np.array(part, np.float32) for part in zip(*parts, strict=True)))

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(*(arrays[f"novelty_{name}"] for name in ("means", "axes", "variances")))

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"novelty_{name}": array for name, array in vars(self).items()}

    def __call__(self, embeddings: Floats, label: int) -> Floats:
        """The logarithm of one more than the squared Mahalanobis distance, for each unit."""
        offsets = embeddings - self.means[label]
        squares = (offsets**2).sum(axis=1) - ((offsets @ self.axes[label].T) ** 2).sum(axis=1)
        return np.log1p(squares.clip(0) / self.variances[label] / offsets.shape[1])
