"""The geometry of a stroke, and the equal steps along it that the string reader sees."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel

Stroke = Doubles
"""A (points, 2) array in any unit, x to the right and y down, as the writer sees it."""

_STEEPEST_PLANE = np.radians(70)
# A plane is believed if the points leave it by this share, at most, of their lesser variance in it.
_PLANE_RESIDUE = 0.05
# A line, such as a 1, lies in many planes. This share of its variance favours the frontal one.
_FRONTAL_PRIOR = 0.02
_SMOOTHING = 0.025
# A stroke is mostly rests if its stretches have, on average, this many times the usual points.
_MOSTLY_RESTS = 6

CHANNELS = 7
STEPS_PER_FRAME = 4
"""The reader gives one output frame for this many steps."""
GAP_FRAMES = 2
"""Empty frames between strokes, as many as a convolution reaches to one side."""
_STEPS_PER_HEIGHT = 12
_NEIGHBOURS = 16


def flatten(points: Doubles) -> Stroke:
    """Show (points, 3) writing as seen square-on to its plane, with x still horizontal.

    Depth only undoes the foreshortening of x and y, so its noise never enters the shape.
    """
    centred = points - points.mean(axis=0)
    scatter = centred.T @ centred
    prior = _FRONTAL_PRIOR * np.trace(scatter) * np.diag([1.0, 1.0, 0.0])
    normal = np.linalg.eigh(scatter + prior)[1][:, 0]
    least, middle, _ = np.linalg.eigvalsh(scatter)
    if least > _PLANE_RESIDUE * middle or abs(normal[2]) < np.cos(_STEEPEST_PLANE):
        return points[:, :2]
    normal *= np.sign(normal[2])
    centred[:, 2] = -centred[:, :2] @ normal[:2] / normal[2]
    right = np.array([normal[2], 0.0, -normal[0]]) / np.hypot(normal[2], normal[0])
    return centred @ np.column_stack([right, np.cross(normal, right)])


def tidy(stroke: Stroke) -> Stroke:
    """Remove place and unit, and average away the jitter of a fast sensor."""
    stroke = np.ascontiguousarray((stroke - stroke.mean(axis=0)) / line_height(stroke))
    stride = 0.2
    points_per_height = len(stroke) / (stride * len(walk(stroke, stride)))
    dwells = _dwells(stroke, stride)
    usual = median(dwells)
    if len(stroke) > _MOSTLY_RESTS * usual * len(dwells):
        points_per_height = usual / stride  # A window to suit the rests would blur the writing.
    reach = round(2 * _SMOOTHING * points_per_height)
    if not reach:
        return stroke
    window = np.hanning(2 * reach + 3)[1:-1]
    padded = np.pad(stroke, ((reach, reach), (0, 0)), mode="edge")
    return np.column_stack([np.convolve(axis, window / window.sum(), "valid") for axis in padded.T])


def spread_evenly(stroke: Stroke, count: int) -> Stroke:
    """`count` points at equal distances along the stroke.

    >>> spread_evenly(np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 3.0]]), 3).tolist()
    [[0.0, 0.0], [1.0, 1.0], [1.0, 3.0]]
    """
    along = np.concatenate([[0.0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
    wanted = np.linspace(0.0, along[-1], count)
    return np.column_stack([np.interp(wanted, along, axis) for axis in stroke.T])


@kernel
def line_height(stroke: Stroke) -> float:
    """The height of the writing. A flat stroke is given one from its width."""
    width = stroke[:, 0].max() - stroke[:, 0].min()
    return max(stroke[:, 1].max() - stroke[:, 1].min(), width / 16, 1e-12)


@kernel
def _dwells(stroke: Stroke, stride: float) -> list[int]:
    """How many points the stroke spends on each stretch of `stride`."""
    counts = []
    first = 0
    for index in range(len(stroke)):
        x, y = stroke[index, 0] - stroke[first, 0], stroke[index, 1] - stroke[first, 1]
        if x**2 + y**2 > stride**2:
            counts.append(index - first)
            first = index
    counts.append(len(stroke) - first)
    return counts


@kernel
def walk(stroke: Stroke, stride: float) -> Stroke:
    """Step along the stroke like a pair of dividers, which pauses and tremor do not move."""
    length = 0.0
    for index in range(1, len(stroke)):
        length += abs(stroke[index, 0] - stroke[index - 1, 0])
        length += abs(stroke[index, 1] - stroke[index - 1, 1])
    steps = np.empty((int(length / stride) + 3, 2))
    x, y = stroke[0, 0], stroke[0, 1]
    steps[0, 0], steps[0, 1] = x, y
    count = 1
    for index in range(1, len(stroke)):
        end_x, end_y = stroke[index, 0], stroke[index, 1]
        along_x, along_y = end_x - stroke[index - 1, 0], end_y - stroke[index - 1, 1]
        squared_length = along_x**2 + along_y**2
        while (end_x - x) ** 2 + (end_y - y) ** 2 > stride**2:
            # How far back from its end the segment leaves the circle about the last step.
            ahead = ((end_x - x) * along_x + (end_y - y) * along_y) / squared_length
            excess = ((end_x - x) ** 2 + (end_y - y) ** 2 - stride**2) / squared_length
            back = ahead - np.sqrt(max(ahead**2 - excess, 0.0))
            x, y = end_x - back * along_x, end_y - back * along_y
            steps[count, 0], steps[count, 1] = x, y
            count += 1
    steps[count, 0], steps[count, 1] = stroke[-1, 0], stroke[-1, 1]
    return steps[: count + 1]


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
