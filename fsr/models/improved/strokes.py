"""The hand's path before and after a frame, at even steps of its length: alike at any speed.

Lengths are in the context network's steps.
"""

import math
from collections.abc import Sequence

import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.core.jit import kernel

SMALL_PATH = 3
"""A longer path is also shown at one size, so that its form stands out."""
_POINTS = 6  # To each side.
_TREMOR = 0.1  # A frame's move up to this adds nothing to a path's length.


def stroke_features(path: Floats, rows: np.ndarray, reaches: Sequence[int]) -> list[Floats]:
    """For each reach: the points, the directions between them, and the two lengths."""
    padded = np.concatenate([path[:1], path, path[-1:]])[:, :2]
    smooth = (padded[:-2] + padded[1:-1] + padded[2:]) / 3
    steps = np.hypot(*(smooth - np.concatenate([smooth[:1], smooth[:-1]])).T)
    travelled = np.cumsum(np.maximum(steps - _TREMOR, 1e-3), dtype=np.float64)
    columns = []
    for reach in reaches:
        ends = (rows[:, None] + [-reach, reach]).clip(0, len(path) - 1)
        lengths = travelled[ends] - travelled[rows, None]
        points = _even_points(smooth, travelled, rows, lengths)
        columns.append(_described(points, lengths))
    return columns


@kernel
def _even_points(path: Floats, travelled: Doubles, rows: np.ndarray, lengths: Doubles) -> Doubles:
    """(rows, 2, 1 + points, 2): from each row's own place, backwards and then forwards."""
    points = np.zeros((len(rows), 2, 1 + _POINTS, 2))
    for number, row in enumerate(rows):
        for side, way in enumerate((-1, 1)):
            near = far = row
            for point in range(1, 1 + _POINTS):
                goal = travelled[row] + lengths[number, side] * point / _POINTS
                while 0 <= far + way < len(path) and way * (goal - travelled[far]) > 0:
                    near, far = far, far + way
                share = (goal - travelled[near]) / (travelled[far] - travelled[near] or 1.0)
                for axis in range(2):
                    place = path[near, axis] + share * (path[far, axis] - path[near, axis])
                    points[number, side, point, axis] = place - path[row, axis]
    return points


@kernel
def _described(points: Doubles, lengths: Doubles) -> Floats:
    count = 2 * _POINTS * 2
    features = np.empty((len(points), 2 * count + 2), np.float32)
    for number in range(len(points)):
        left = low = math.inf
        right = high = -math.inf
        for side in range(2):
            for point in range(1, 1 + _POINTS):
                x, y = points[number, side, point, 0], points[number, side, point, 1]
                left, right, low, high = min(left, x), max(right, x), min(low, y), max(high, y)
        size, row = max(right - left, high - low) + SMALL_PATH, features[number]
        for side in range(2):
            for point in range(_POINTS):
                last, here = points[number, side, point], points[number, side, point + 1]
                step = math.sqrt((here[0] - last[0]) ** 2 + (here[1] - last[1]) ** 2)
                for axis in range(2):
                    column = (side * _POINTS + point) * 2 + axis
                    row[column] = here[axis] / size
                    row[count + column] = (here[axis] - last[axis]) / (step + 1)
            row[2 * count + side] = abs(lengths[number, side]) / size
    return features
