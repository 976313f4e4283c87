"""The hand as a downsampled cloud with normals (Sections 2.3 and 2.4)."""

import math
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import inline_kernel, kernel, reordering_kernel
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.size import HandSize
from fsr.frontends.depth.hand.voxels import voxel_centroids

CELL_COUNT = 3
FEWEST_POINTS = 5
"""A cloud or a cell with fewer has no shape to describe."""
VECTOR = 16
"""Short loops are padded to a multiple of this, so that no scalar loop follows the vector one."""
Vector = tuple[float, float, float]

_HAIR = 2.0**-50


@dataclass(frozen=True, slots=True)
class HandCloud:
    """Made by `build_cloud`. Points run from the top down, so each cell is one stretch."""

    points: Floats
    """(n, 3) in metres: x left, y up, z away from the camera."""
    normals: Floats
    """(n, 3) unit vectors that face the camera."""
    palm: float = 0.0
    """The palm's width in metres; 0 for a hand that came segmented."""

    def size(self) -> HandSize:
        """After a cut, the length is the height: the paper's keeps a forearm that runs sideways."""
        if self.palm:
            return HandSize(self.palm, float(self.points[0, 1] - self.points[-1, 1]), 0.0)
        centred = self.points - self.points.mean(axis=0)
        along_axes = np.linalg.eigh(centred.T @ centred)[1].T @ centred.T
        _, breadth, length = np.ptp(along_axes, axis=1).tolist()
        return HandSize(0.0, length, breadth)

    def cell_bounds(self) -> Ints:
        """Cell c, counted from the top, holds the points from `bounds[c]` up to `bounds[c + 1]`."""
        drop = self.points[0, 1] - self.points[:, 1]
        height = float(drop[-1])
        tops = [height * cell / CELL_COUNT for cell in range(CELL_COUNT)]
        return drop.searchsorted([*tops, np.inf]).astype(np.int32)

    def cells(self) -> Ints:
        """The cell of each point: 0 top, 1 middle, 2 bottom."""
        return np.repeat(np.arange(CELL_COUNT, dtype=np.int32), np.diff(self.cell_bounds()))


def build_cloud(points: Floats, settings: HandSettings, palm: float = 0.0) -> HandCloud | None:
    """Downsample finite (n, 3) hand points and keep those with a normal. None if too few do."""
    centroids = voxel_centroids(np.require(points, np.float32, ["C", "W"]), settings.leaf)
    # Ties keep their order by a hair's breadth, since NumPy's stable sort is far slower.
    drops = np.arange(0, len(centroids) * _HAIR, _HAIR) - centroids[:, 1]
    centroids = centroids.take(drops.argsort(), axis=0)
    normals = estimate_normals(centroids, settings.normal_radius)
    kept = np.isfinite(normals[:, 0]).nonzero()[0]
    if len(kept) < FEWEST_POINTS:
        return None
    return HandCloud(centroids.take(kept, axis=0), normals.take(kept, axis=0), palm)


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
        away = x * points[3 * point] + y * points[3 * point + 1] + z * points[3 * point + 2]
        sign = math.nan if sums[0, point] < 3 else -1.0 if away > 0 else 1.0
        normals[point, 0], normals[point, 1], normals[point, 2] = sign * x, sign * y, sign * z
    return normals


@inline_kernel
def _third_of_angle(cosine: float) -> float:
    """cos(θ / 3) from cos θ, without the trigonometric calls that keep loops from vectorising."""
    half = math.sqrt(0.5 + 0.5 * cosine)
    # With t = cos(θ / 3) − ½, cos(θ / 2) = t · √(2t + 3). Newton's method solves that for t.
    t = half * (0.5757 + half * (-0.0958 + half * 0.0201))
    t -= (t * t * (2 * t + 3) - half * half) / (6 * t * (t + 1) + 1e-30)
    t -= (t * t * (2 * t + 3) - half * half) / (6 * t * (t + 1) + 1e-30)
    return t + 0.5


@inline_kernel
def eigenvalues(xx: float, xy: float, xz: float, yy: float, yz: float, zz: float) -> Vector:
    """Of a symmetric matrix, largest first, from the trigonometric solution of its cubic."""
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    spread = math.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
    determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
    ratio = determinant / max(2 * spread * spread * spread, 1e-300)
    cosine = _third_of_angle(min(max(ratio, -1.0), 1.0))
    gap = math.sqrt(max(3 * (1 - cosine * cosine), 0.0))
    return (
        mean + 2 * spread * cosine,
        mean + spread * (gap - cosine),
        mean - spread * (gap + cosine),
    )


@inline_kernel
def least_axis(xx: float, xy: float, xz: float, yy: float, yz: float, zz: float) -> Vector:
    """The unit eigenvector of the smallest eigenvalue; the z axis if there is no single one."""
    least = eigenvalues(xx, xy, xz, yy, yz, zz)[2]
    a, b, c = xx - least, yy - least, zz - least
    # Each row of the adjugate is along the eigenvector. The longest is the most accurate.
    minor_x, minor_y, minor_z = b * c - yz * yz, a * c - xz * xz, a * b - xy * xy
    x, y, z = xy * yz - xz * b, xy * xz - a * yz, minor_z + 1e-100
    if minor_y > minor_z and minor_y >= minor_x:
        x, y, z = xz * yz - xy * c, minor_y, y
    elif minor_x > minor_z:
        x, y, z = minor_x, xz * yz - xy * c, x
    scale = 1 / math.sqrt(x * x + y * y + z * z)
    return x * scale, y * scale, z * scale
