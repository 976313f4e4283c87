"""Surface normals, as PCL estimates them."""

import math

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import kernel, reordering_kernel
from fsr.hand.symmetric import least_axis

VECTOR = 16
"""Short loops are padded to a multiple of this, so that no scalar loop follows the vector one."""


def estimate_normals(points: Floats, radius: float) -> Floats:
    """(n, 3) unit normals that face the origin; NaN with under three points within `radius`.

    `points` must run from the top down, so that a point's neighbours lie in one stretch.
    """
    return _normals(points.ravel(), _neighbourhood_sums(points, radius))


@reordering_kernel
def _neighbourhood_sums(points: Floats, radius: float) -> Floats:
    """(10, n): the sums of 1, x, y, z, xx, xy, xz, yy, yz and zz, measured from each point."""
    count = len(points)
    columns = np.empty((3, count + VECTOR), np.float32)
    for axis in range(3):
        for point in range(count + VECTOR):
            columns[axis, point] = points[point, axis] if point < count else -1e6
    xs, ys, zs = columns[0], columns[1], columns[2]
    sums = np.empty((10, count), np.float32)
    squared_radius = np.float32(radius * radius)
    first = last = 0
    for point in range(count):
        x, y, z = xs[point], ys[point], zs[point]
        while ys[first] > y + radius:
            first += 1
        while last < count and ys[last] >= y - radius:
            last += 1
        found = sum_x = sum_y = sum_z = xx = xy = xz = yy = yz = zz = np.float32(0)
        for other in range(np.uint64(first), np.uint64(last + (first - last) % VECTOR)):
            dx, dy, dz = xs[other] - x, ys[other] - y, zs[other] - z
            near = np.float32(dx * dx + dy * dy + dz * dz < squared_radius)
            dx, dy, dz = dx * near, dy * near, dz * near
            found += near
            sum_x, sum_y, sum_z = sum_x + dx, sum_y + dy, sum_z + dz
            xx, xy, xz = xx + dx * dx, xy + dx * dy, xz + dx * dz
            yy, yz, zz = yy + dy * dy, yz + dy * dz, zz + dz * dz
        sums[0, point], sums[1, point], sums[2, point], sums[3, point] = found, sum_x, sum_y, sum_z
        sums[4, point], sums[5, point], sums[6, point] = xx, xy, xz
        sums[7, point], sums[8, point], sums[9, point] = yy, yz, zz
    return sums


@kernel
def _normals(points: Floats, sums: Floats) -> Floats:
    """`points` is flat: only a loop with a constant stride is vectorised."""
    normals = np.empty((sums.shape[1], 3), np.float32)
    for point in range(sums.shape[1]):
        share = 1.0 / sums[0, point]
        sum_x, sum_y, sum_z = sums[1, point], sums[2, point], sums[3, point]
        x, y, z = least_axis(
            sums[4, point] - share * sum_x * sum_x,
            sums[5, point] - share * sum_x * sum_y,
            sums[6, point] - share * sum_x * sum_z,
            sums[7, point] - share * sum_y * sum_y,
            sums[8, point] - share * sum_y * sum_z,
            sums[9, point] - share * sum_z * sum_z,
        )
        faces_away = (
            x * points[3 * point] + y * points[3 * point + 1] + z * points[3 * point + 2] > 0
        )
        sign = math.nan if sums[0, point] < 3 else -1.0 if faces_away else 1.0
        normals[point, 0], normals[point, 1], normals[point, 2] = sign * x, sign * y, sign * z
    return normals
