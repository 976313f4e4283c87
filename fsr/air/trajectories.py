"""A stroke as a sequence of equal steps, which is what the string reader sees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsr.air.strokes import Stroke, line_height, walk
from fsr.core.arrays import Floats, Ints
from fsr.core.jit import kernel

CHANNELS = 7
STEPS_PER_FRAME = 4
"""The reader gives one output frame for this many steps."""
GAP_FRAMES = 2
"""Empty frames between strokes, as many as a convolution reaches to one side."""
_STEPS_PER_HEIGHT = 12
_NEIGHBOURS = 16


class Trajectories(NamedTuple):
    """Strokes laid end to end, so that no work is spent on padding short ones."""

    steps: Floats
    """(steps, CHANNELS): presence, heading (2), turn (2), x among its neighbours, and y."""
    starts: Ints
    """Each stroke's first frame."""
    lengths: Ints
    """Each stroke's number of frames."""


def pack_trajectories(strokes: Sequence[Stroke]) -> Trajectories:
    trajectories = [_step_features(stroke) for stroke in strokes]
    lengths = np.array([-(-len(one) // STEPS_PER_FRAME) for one in trajectories], np.int32)
    ends = np.cumsum(lengths + GAP_FRAMES, dtype=np.int32)
    starts = ends - lengths - GAP_FRAMES
    # Rounded up, because torch prepares its convolutions anew for each size that it meets.
    frames = -(-ends[-1] // 64) * 64
    steps = np.zeros((frames * STEPS_PER_FRAME, CHANNELS), np.float32)
    for trajectory, start in zip(trajectories, starts * STEPS_PER_FRAME, strict=True):
        steps[start : start + len(trajectory)] = trajectory
    return Trajectories(steps, starts, lengths)


@kernel
def _step_features(stroke: Stroke) -> Floats:
    height = line_height(stroke)
    stride = height / _STEPS_PER_HEIGHT
    points = walk(stroke, stride)
    middle = points[:, 1].mean()
    trajectory = np.zeros((len(points) - 1, CHANNELS), np.float32)
    last_x = last_y = 0.0
    for index in range(len(trajectory)):
        x = (points[index + 1, 0] - points[index, 0]) / stride
        y = (points[index + 1, 1] - points[index, 1]) / stride
        nearby = points[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1, 0].mean()
        trajectory[index, 0] = 1.0
        trajectory[index, 1], trajectory[index, 2] = x, y
        trajectory[index, 3] = 2 * (last_x * y - last_y * x)
        trajectory[index, 4] = 1 - (last_x * x + last_y * y)
        trajectory[index, 5] = 3 * (points[index, 0] - nearby) / height
        trajectory[index, 6] = 3 * (points[index, 1] - middle) / height
        last_x, last_y = x, y
    return trajectory
