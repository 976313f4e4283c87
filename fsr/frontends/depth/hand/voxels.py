"""The voxel grid (Section 2.3)."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import kernel

_AXIS_BITS = 21
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@kernel
def voxel_centroids(points: Floats, leaf: float) -> Floats:
    """The mean of the (n, 3) points in each voxel, in order of first appearance.

    As in PCL, the grid starts at the origin and a point is placed in single precision.
    """
    per_metre = np.float32(1) / np.float32(leaf)
    size = 16
    while size < 2 * len(points):
        size *= 2
    table = np.zeros(size, np.uint32)  # Open addressing: a voxel's number from 1, or 0 if free.
    keys = np.empty(len(points) + 1, np.int64)
    sums = np.zeros((len(points) + 1, 4))
    count = 0
    for point in range(len(points)):
        key = 0
        for axis in range(3):
            key = (key << _AXIS_BITS) + int(np.floor(points[point, axis] * per_metre))
        slot = np.int64((np.uint64(key) * _GOLDEN_RATIO) >> np.uint64(32)) & (size - 1)
        # A free slot matches too. Whether a voxel is new is too hard to foresee for a branch.
        keys[0] = key
        while keys[table[slot]] != key:
            slot = (slot + 1) & (size - 1)
        is_new = table[slot] == 0
        count += is_new
        voxel = np.uint32(table[slot] + is_new * count)
        table[slot], keys[voxel] = voxel, key
        for axis in range(3):
            sums[voxel, axis] += points[point, axis]
        sums[voxel, 3] += 1

    centroids = np.empty((count, 3), np.float32)
    for place in range(count):
        for axis in range(3):
            centroids[place, axis] = sums[place + 1, axis] / sums[place + 1, 3]
    return centroids
