"""What a model keeps of its training shapes, so that adaptation forgets no letter.

It is one Gaussian a letter. Models are shared, so they hold no frame of anybody's hand.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.cache import digest

_AXES = 8
_DRAWN = 2000
_ENOUGH_TAKES = 5
_DISGUISE = 0.3  # Of the way to the nearest other letter.


@dataclass(frozen=True, eq=False)
class Replay:
    means: Floats
    """(classes, features)"""
    axes: Floats
    """(classes, axes, features): the principal axes, each as long as its standard deviation."""

    @classmethod
    def of(cls, shapes: Floats, labels: Ints) -> Self:
        """A class for each label that occurs, in rising order."""
        means, axes = [], []
        for label in np.unique(labels):
            own = shapes[labels == label]
            means.append(own.mean(axis=0))
            offsets = (own - means[-1]) / np.float32(len(own) ** 0.5)
            # Fewer axes than half the frames, or together they would give the frames back.
            mixtures = np.linalg.eigh(offsets @ offsets.T)[1].T[::-1][: min(_AXES, len(own) // 2)]
            axes.append(np.pad(mixtures @ offsets, [(0, _AXES - len(mixtures)), (0, 0)]))
        return cls(np.array(means), np.array(axes))

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray], width: int) -> Self:
        means, axes = arrays["memory_means"], arrays["memory_axes"]
        if not means.shape == axes.shape[::2] == (len(means), width):
            raise ValueError("the replay has other features")
        return cls(means, axes)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"memory_means": self.means, "memory_axes": self.axes}

    def misfit(self, shapes: Floats) -> float:
        """The sum of each shape's squared distance from the nearest class's principal plane."""
        directions = self.axes / (np.linalg.norm(self.axes, axis=2, keepdims=True) + 1e-9)
        offsets = shapes - self.means[:, None]
        along = offsets @ directions.transpose(0, 2, 1)
        return float(((offsets**2).sum(axis=2) - (along**2).sum(axis=2)).min(axis=0).sum())

    def draw(self, random: np.random.Generator, each: int = 0) -> tuple[Floats, Ints]:
        """Made-up shapes, and their classes."""
        classes, axes, width = self.axes.shape
        each = each or -(-_DRAWN // classes)
        shapes = random.standard_normal((classes, each, axes), np.float32) @ self.axes
        labels = np.arange(classes, dtype=np.int32).repeat(each)
        return (shapes + self.means[:, None]).reshape(-1, width), labels


def disguised(shapes: Floats, labels: Ints, takes: np.ndarray) -> Floats:
    """The mean of a few takes is somebody's hand, so such a letter's shapes are moved aside.

    `takes` counts each label's. The shapes themselves seed the move, so nobody can undo it.
    """
    classes, rows = np.unique(labels, return_inverse=True)
    means = np.array([shapes[labels == label].mean(axis=0) for label in classes])
    apart = np.linalg.norm(means[:, None] - means, axis=2)
    np.fill_diagonal(apart, np.linalg.norm(means, axis=1))
    lengths = _DISGUISE * apart.min(axis=1) * (takes[classes] < _ENOUGH_TAKES)
    moves = np.random.default_rng(list(digest(shapes.tobytes()))).standard_normal(means.shape)
    moves *= (lengths / np.linalg.norm(moves, axis=1))[:, None]
    return shapes + moves[rows].astype(np.float32)
