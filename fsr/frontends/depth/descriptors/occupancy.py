"""ESF's grid of 64³ voxels, and how much of a line between two points runs on the surface."""

import numpy as np
from numpy.typing import NDArray

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import inline_kernel, kernel
from fsr.frontends.depth.descriptors.moments import mean_vector

VoxelGrid = NDArray[np.uint64]
"""A word for each (x, y) with a bit for each z: small enough for the processor's first cache."""
Packed = NDArray[np.int64]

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
# A line's first two voxels and its last lie in the blocks that were marked about its ends.
_KNOWN_AT_START, _KNOWN = 2, 3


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
def trace_lines(grid: VoxelGrid, voxels: Ints, visited: Floats, marked: Floats) -> None:
    """Count into `[gap, i]` of two arrays of zeros the voxels from voxel i up to voxel i + gap.

    The (3, n) `voxels` must be among those that `grid` was marked about. Row 0 stays empty.
    """
    starts, steps = np.empty(visited.size, np.int64), np.empty(visited.size, np.int64)
    for gap in range(1, len(visited)):
        first = gap * visited.shape[1]
        _aim_lines(voxels, gap, visited[gap], starts[first:], steps[first:])
    _follow_lines(grid, starts, steps, visited.reshape(-1), marked.reshape(-1))


@kernel
def _aim_lines(voxels: Ints, gap: int, lengths: Floats, starts: Packed, steps: Packed) -> None:
    xs, ys, zs = voxels[0], voxels[1], voxels[2]
    end_xs, end_ys, end_zs = xs[gap:], ys[gap:], zs[gap:]
    for line in range(len(end_xs)):
        dx, dy, dz = end_xs[line] - xs[line], end_ys[line] - ys[line], end_zs[line] - zs[line]
        lengths[line] = max(abs(dx), abs(dy), abs(dz), 1)
        per_step = np.float32(_ONE) / lengths[line]
        x, step_x = _start_and_step(xs[line], dx, per_step)
        y, step_y = _start_and_step(ys[line], dy, per_step)
        z, step_z = _start_and_step(zs[line], dz, per_step)
        starts[line] = (((x << _FIELD_BITS) + y) << _FIELD_BITS) + z
        steps[line] = (((step_x << _FIELD_BITS) + step_y) << _FIELD_BITS) + step_z


@kernel
def _follow_lines(
    grid: VoxelGrid, starts: Packed, steps: Packed, lengths: Floats, marked: Floats
) -> None:
    """Lines of one length are taken in a row, so that the processor foresees where each ends."""
    # A linked list for each length, which line 0 ends.
    latest, earlier = np.zeros(_SIDE, np.uint32), np.empty(len(lengths), np.uint32)
    for line in range(len(lengths)):
        length = np.uint32(lengths[line])
        earlier[line], latest[length] = latest[length], line
        marked[line] = lengths[line]
    for unknown in range(1, _SIDE - _KNOWN):
        one = latest[unknown + _KNOWN]
        while one:
            other = earlier[one] or one  # Two at a time keep the processor busier.
            one_step, other_step = steps[one], steps[other]
            one_at = starts[one] + _KNOWN_AT_START * one_step
            other_at = starts[other] + _KNOWN_AT_START * other_step
            end = one_at + unknown * one_step
            one_hits = other_hits = _KNOWN
            while True:  # A counted loop would be vectorised, which slows these scattered reads.
                one_hits += _mark_at(grid, one_at)
                other_hits += _mark_at(grid, other_at)
                one_at, other_at = one_at + one_step, other_at + other_step
                if one_at == end:
                    break
            marked[one], marked[other] = one_hits, other_hits
            one = earlier[other]


@inline_kernel
def _mark_at(grid: VoxelGrid, position: int) -> int:
    voxel = ((np.uint64(position) & _WHOLE_PARTS) * _GATHER) >> _GATHERED_AT
    return int(np.int64(grid[voxel // _WORD_BITS] >> voxel % _WORD_BITS & _BIT))
