"""Surface normals, as PCL estimates them."""

import math

import numpy as np

from fsr.arrays import Floats
from fsr.jit import inline_kernel, reordering_kernel

Vector = tuple[float, float, float]


@inline_kernel
def eigenvalues(xx: float, xy: float, xz: float, yy: float, yz: float, zz: float) -> Vector:
    """Of a symmetric 3×3 matrix, largest first, from the trigonometric solution of its cubic."""
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    spread = math.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
    determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
    ratio = determinant / max(2 * spread * spread * spread, 1e-300)
    cosine = math.cos(math.acos(min(max(ratio, -1.0), 1.0)) / 3)
    gap = math.sqrt(3 * (1 - cosine * cosine))
    return (
        mean + 2 * spread * cosine,
        mean + spread * (gap - cosine),
        mean - spread * (gap + cosine),
    )


@inline_kernel
def _least_axis(xx: float, xy: float, xz: float, yy: float, yz: float, zz: float) -> Vector:
    """The unit eigenvector of the smallest eigenvalue; the z axis if there is no single one."""
    least = eigenvalues(xx, xy, xz, yy, yz, zz)[2]
    a, b, c = xx - least, yy - least, zz - least
    # Each row of the adjugate is along the eigenvector. The longest is the most accurate.
    minor_x, minor_y, minor_z = b * c - yz * yz, a * c - xz * xz, a * b - xy * xy
    if minor_z >= minor_x and minor_z >= minor_y:
        x, y, z = xy * yz - xz * b, xy * xz - a * yz, minor_z
    elif minor_y >= minor_x:
        x, y, z = xz * yz - xy * c, minor_y, xy * xz - a * yz
    else:
        x, y, z = minor_x, xz * yz - xy * c, xy * yz - xz * b
    length = math.sqrt(x * x + y * y + z * z)
    if length == 0:
        return 0.0, 0.0, 1.0
    return x / length, y / length, z / length


@reordering_kernel
def estimate_normals(points: Floats, radius: float) -> Floats:
    """(n, 3) unit normals that face the origin; NaN with under three points within `radius`.

    `points` must run from the top down, so that a point's neighbours lie in one stretch.
    """
    count = len(points)
    xs, ys, zs = (
        np.empty(count, np.float32),
        np.empty(count, np.float32),
        np.empty(count, np.float32),
    )
    for point in range(count):
        xs[point], ys[point], zs[point] = points[point, 0], points[point, 1], points[point, 2]
    normals = np.empty((count, 3), np.float32)
    squared_radius = np.float32(radius * radius)
    zero = np.float32(0)
    first = last = 0
    for point in range(count):
        x, y, z = xs[point], ys[point], zs[point]
        while ys[first] > y + radius:
            first += 1
        while last < count and ys[last] >= y - radius:
            last += 1
        found = sum_x = sum_y = sum_z = xx = xy = xz = yy = yz = zz = zero
        for other in range(np.uint64(first), np.uint64(last)):
            dx, dy, dz = xs[other] - x, ys[other] - y, zs[other] - z
            near = np.float32(dx * dx + dy * dy + dz * dz < squared_radius)
            dx, dy, dz = dx * near, dy * near, dz * near
            found += near
            sum_x, sum_y, sum_z = sum_x + dx, sum_y + dy, sum_z + dz
            xx, xy, xz = xx + dx * dx, xy + dx * dy, xz + dx * dz
            yy, yz, zz = yy + dy * dy, yz + dy * dz, zz + dz * dz
        share = 1.0 / found
        nx, ny, nz = _least_axis(
            xx - share * sum_x * sum_x,
            xy - share * sum_x * sum_y,
            xz - share * sum_x * sum_z,
            yy - share * sum_y * sum_y,
            yz - share * sum_y * sum_z,
            zz - share * sum_z * sum_z,
        )
        sign = math.nan if found < 3 else -1.0 if nx * x + ny * y + nz * z > 0 else 1.0
        normals[point, 0], normals[point, 1], normals[point, 2] = sign * nx, sign * ny, sign * nz
    return normals
