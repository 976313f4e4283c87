"""The context network. From the shapes and the hand's path around a frame, it tells which letter
is being made, or that the hand is between letters, doubling one, or not spelling.
"""

from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import reordering_kernel
from fsr.models.improved.mlp import ScaledMlp, log_softmax
from fsr.models.improved.shapes import ShapeNetwork
from fsr.models.improved.strokes import SMALL_PATH, stroke_features

REACHES = (32, 64)
"""Frames to either side over which the hand's path is shown."""
_NEAR_LAGS = (1, 2, 4, 8, 16)
_WINDOWS = ((0, 2), (2, 7), (7, 24))  # Frames before and after, which are averaged.
# The first axes are passed on too. They show the turns of a moving letter, which the shape
# network has learnt to ignore. An input without a path has no moving letters.
_SHOWN_AXES = 16
# Metres along x, y and z. Longer moves count by their logarithm.
_STEP = np.array([0.01, 0.01, 0.03], np.float32)


@dataclass(frozen=True, eq=False)
class ContextFeatures:
    """Makes the context network's inputs."""

    shapes: ShapeNetwork
    axes: Floats
    """The principal axes of the shape network's inputs."""
    deltas: bool
    reaches: tuple[int, ...]

    def of_frames(self, shapes: Floats) -> tuple[Floats, Floats]:
        """What needs no neighbours: the shape network's log probabilities, and the axes' values."""
        scores, inputs = self.shapes.scores_and_inputs(shapes)
        return scores, inputs @ self.axes

    def __call__(self, scores: Floats, forms: Floats, path: Floats, rows: np.ndarray) -> Floats:
        """The inputs for some `rows` of one recording."""
        posteriors = np.exp(scores / 2)
        shown = _SHOWN_AXES if self.shapes.front_end.position_columns else 0
        values = np.hstack([posteriors, forms[:, :shown]])
        lags = np.outer([1, -1], _NEAR_LAGS + self.reaches).ravel()
        others = (rows[:, None] + lags).clip(0, len(path) - 1)
        places = path / _STEP
        moves, distances = places[others] - places[rows, None], _distances(places, rows, others)
        columns = [
            values[rows],
            *(_window_changes(values, rows) if self.deltas else []),
            np.arcsinh(moves).reshape(len(rows), -1),
            np.arcsinh(2 * distances),
            (moves / (distances.max(axis=1) + SMALL_PATH)[:, None, None]).reshape(len(rows), -1),
            _distances(posteriors, rows, others),
            np.log(0.05 + _distances(forms, rows, others)),
            *(stroke_features(places, rows, self.reaches) if shown else []),
        ]
        return np.hstack(columns)


@dataclass(frozen=True, eq=False)
class ContextNetwork:
    features: ContextFeatures
    network: ScaledMlp

    def __call__(self, values: Floats) -> tuple[Floats, Floats]:
        """Each frame's log probabilities by the shape network, and by this one."""
        shapes, path = self.features.shapes.front_end.split(values)
        scores, forms = self.features.of_frames(shapes)
        inputs = self.features(scores, forms, path, np.arange(len(values)))
        return scores, log_softmax(self.network(inputs))


def _window_changes(values: Floats, rows: np.ndarray) -> list[Floats]:
    """How the mean of each window differs from the row's own values."""
    reach = _WINDOWS[-1][1]
    sums = values[np.arange(-reach - 1, len(values) + reach).clip(0, len(values) - 1)].cumsum(
        axis=0
    )
    own, now, changes = values[rows], rows + reach, []
    for near, far in _WINDOWS:
        changes.append((sums[now + 1 + far] - sums[now + 1 + near]) / (far - near) - own)
        changes.append((sums[now - near] - sums[now - far]) / (far - near) - own)
    return changes


@reordering_kernel
def _distances(series: Floats, rows: np.ndarray, others: np.ndarray) -> Floats:
    """From each row of `series` in `rows` to each of its `others`."""
    distances = np.empty(others.shape, np.float32)
    for number, row in enumerate(rows):
        for lag, other in enumerate(others[number]):
            square = np.float32(0)
            for column in range(series.shape[1]):
                gap = series[other, column] - series[row, column]
                square += gap * gap
            distances[number, lag] = np.sqrt(square)
    return distances
