"""The context network. From the shapes and the hand's path around a frame, it tells which letter
is being made, or that the hand is between letters, doubling one, or not spelling.
"""

from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.models.improved.mlp import Network, log_softmax
from fsr.models.improved.shapes import ShapeNetwork

REACHES = (32, 64)
"""Frames to either side over which the hand's path is shown."""
_NEAR_LAGS = (1, 2, 4, 8, 16)
_WINDOWS = ((0, 2), (2, 7), (7, 24))  # Frames before and after, which are averaged.
# The first axes are passed on too. They show the turns of a moving letter, which the shape
# network has learnt to ignore. An input without a path has no moving letters.
_SHOWN_AXES = 16
# Metres along x, y and z. Longer moves count by their logarithm.
_STEP = np.array([0.01, 0.01, 0.03], np.float32)
_SMALL_PATH = 3  # Steps. A longer path is also shown at one size, so that its form stands out.
_STROKE_POINTS = 6
_TREMOR = 0.1  # Steps a frame, which add nothing to a path's length.


@dataclass(frozen=True, eq=False)
class ContextFeatures:
    """Makes the context network's inputs."""

    shapes: ShapeNetwork
    axes: Floats
    """The principal axes of the shape network's inputs."""
    deltas: bool
    reaches: tuple[int, ...]

    def __call__(self, shapes: Floats, path: Floats, rows: np.ndarray) -> tuple[Floats, Floats]:
        """The inputs for some `rows`, and the shape network's log probabilities for all."""
        scores, expanded = self.shapes(shapes), self.shapes.front_end.expand(shapes)
        posteriors = np.exp(scores / 2)
        forms = self.shapes.network.standardise(expanded) @ self.axes
        shown = _SHOWN_AXES if self.shapes.front_end.position_columns else 0
        values = np.hstack([posteriors, forms[:, :shown]])
        lags = np.outer([1, -1], _NEAR_LAGS + self.reaches).ravel()
        others = (rows[:, None] + lags).clip(0, len(shapes) - 1)
        moves, new_posteriors, new_forms = (
            series[others] - series[rows, None] for series in (path / _STEP, posteriors, forms)
        )
        distances = _lengths(moves)
        columns = [
            values[rows],
            *(_window_changes(values, rows) if self.deltas else []),
            np.arcsinh(moves).reshape(len(rows), -1),
            np.arcsinh(2 * distances),
            (moves / (distances.max(axis=1) + _SMALL_PATH)[:, None, None]).reshape(len(rows), -1),
            _lengths(new_posteriors),
            np.log(0.05 + _lengths(new_forms)),
            *(_strokes(path, rows, reach) for reach in self.reaches if shown),
        ]
        return np.hstack(columns), scores


@dataclass(frozen=True, eq=False)
class ContextNetwork:
    features: ContextFeatures
    network: Network

    def __call__(self, values: Floats) -> tuple[Floats, Floats]:
        """Each frame's log probabilities by the shape network, and by this one."""
        shapes, path = self.features.shapes.front_end.split(values)
        inputs, scores = self.features(shapes, path, np.arange(len(values)))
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


def _strokes(path: Floats, rows: np.ndarray, reach: int) -> Floats:
    """The path before and after each row, at even steps of its length: alike at any speed."""
    padded = np.pad(path[:, :2] / _STEP[:2], [(1, 1), (0, 0)], "edge")
    smooth = (padded[:-2] + padded[1:-1] + padded[2:]) / 3
    steps = np.linalg.norm(np.diff(smooth, axis=0, prepend=smooth[:1]), axis=1)
    travelled = np.cumsum(np.maximum(steps - _TREMOR, 1e-3), dtype=np.float64)
    ends = (rows[:, None] + [-reach, reach]).clip(0, len(path) - 1)
    lengths = travelled[ends] - travelled[rows, None]
    shares = np.arange(1, _STROKE_POINTS + 1) / _STROKE_POINTS
    places = travelled[rows, None, None] + lengths[:, :, None] * shares
    points = np.stack([np.interp(places, travelled, axis) for axis in smooth.T], axis=-1)
    points -= smooth[rows, None, None]
    sizes = np.ptp(points, axis=(1, 2)).max(axis=1, keepdims=True) + _SMALL_PATH
    directions = np.diff(points, axis=2, prepend=0)
    directions /= np.linalg.norm(directions, axis=3, keepdims=True) + 1
    columns = (
        points.reshape(len(rows), -1) / sizes,
        directions.reshape(len(rows), -1),
        abs(lengths) / sizes,
    )
    return np.hstack(columns).astype(np.float32)


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("rlv,rlv->rl", vectors, vectors))
