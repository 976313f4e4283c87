"""ESF's grid of 64³ voxels, and how much of a line between two points runs on the surface."""

import numpy as np
from numpy.typing import NDArray

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import inline_kernel, kernel
from fsr.features.moments import mean_vector

VoxelGrid = NDArray[np.uint64]
"""A word for each (x, y) with a bit for each z: small enough for the processor's first cache."""

_SIDE = 64
_BIT, _WORD_BITS = np.uint64(1), np.uint64(_SIDE)
# A position on a line is one integer of three fields, each with 6 whole and 15 fractional bits,
# so a step is one addition. One multiplication then gathers the whole parts into a grid index.
_FRACTION_BITS = 15
_FIELD_BITS = 21
_ONE = 1 << _FRACTION_BITS
_WHOLE_PARTS = np.uint64(sum((_SIDE - 1) * _ONE << _FIELD_BITS * axis for axis in range(3)))
_GATHER = np.uint64(1 + _ONE + _ONE * _ONE)
_GATHERED_AT = np.uint64(3 * _FRACTION_BITS)


@kernel
def fit_to_grid(points: Floats) -> tuple[Floats, Ints]:
    """(3, n) coordinates about the centroid, the farthest at 32, and the (3, n) voxel indices."""
    centre = mean_vector(points)
    farthest = 0.0
    for row in range(len(points)):
        x, y, z = points[row, 0] - centre[0], points[row, 1] - centre[1], points[row, 2] - centre[2]
        farthest = max(farthest, x * x + y * y + z * z)
    half = _SIDE // 2
    scale = half / np.sqrt(farthest)
    scaled = np.empty((3, len(points)), np.float32)
    voxels = np.empty((3, len(points)), np.int32)
    for axis in range(3):
        for point in range(len(points)):
            position = (points[point, axis] - centre[axis]) * scale
            index = np.floor(position) + half if position < 0 else np.ceil(position) + half - 1
            scaled[axis, point], voxels[axis, point] = position, min(max(index, 0), _SIDE - 1)
    return scaled, voxels


@kernel
def mark_surface(voxels: Ints) -> VoxelGrid:
    """The grid, with the 3×3×3 block about each of the (3, n) voxels marked."""
    grid = np.zeros(_SIDE * _SIDE, np.uint64)
    for point in range(voxels.shape[1]):
        x, y, z = voxels[0, point], voxels[1, point], voxels[2, point]
        bit = _BIT << np.uint64(z)
        for near_x in (max(x - 1, 0), np.int64(x), min(x + 1, _SIDE - 1)):
            for near_y in (max(y - 1, 0), np.int64(y), min(y + 1, _SIDE - 1)):
                grid[near_x * _SIDE + near_y] |= bit << _BIT | bit | bit >> _BIT
    return grid


@inline_kernel
def _start_and_step(start: int, change: int, per_step: float) -> tuple[np.int32, np.int32]:
    """One axis of a line. The quarter-step nudge settles ties as Bresenham's algorithm does."""
    nudge = np.int32(per_step * np.float32(0.25))
    centre = start * _ONE + _ONE // 2
    step = np.int32(np.rint(np.float32(change) * per_step))
    return centre + (nudge if change < 0 else -nudge), step


@kernel
def trace_lines(grid: VoxelGrid, voxels: Ints, gap: int, visited: Floats, marked: Floats) -> None:
    """Trace from each voxel i to voxel i + `gap`, which is left out, counting into both arrays."""
    count = voxels.shape[1] - gap
    starts, steps = np.empty(count, np.int64), np.empty(count, np.int64)
    xs, ys, zs = voxels[0], voxels[1], voxels[2]
    end_xs, end_ys, end_zs = xs[gap:], ys[gap:], zs[gap:]
    for line in range(count):
        dx, dy, dz = end_xs[line] - xs[line], end_ys[line] - ys[line], end_zs[line] - zs[line]
        visited[line] = max(abs(dx), abs(dy), abs(dz), 1)
        per_step = np.float32(_ONE) / visited[line]
        x, step_x = _start_and_step(xs[line], dx, per_step)
        y, step_y = _start_and_step(ys[line], dy, per_step)
        z, step_z = _start_and_step(zs[line], dz, per_step)
        starts[line] = (((x << _FIELD_BITS) + y) << _FIELD_BITS) + z
        steps[line] = (((step_x << _FIELD_BITS) + step_y) << _FIELD_BITS) + step_z
    for line in range(count):
        position, step, hits = starts[line], steps[line], np.uint64(0)
        end = position + int(visited[line]) * step
        while True:  # A counted loop would be vectorised, which slows these scattered reads.
            voxel = ((np.uint64(position) & _WHOLE_PARTS) * _GATHER) >> _GATHERED_AT
            hits += grid[voxel // _WORD_BITS] >> voxel % _WORD_BITS & _BIT
            position += step
            if position == end:
                break
        marked[line] = np.int64(hits)
