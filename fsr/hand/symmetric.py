"""Eigenvalues and the least eigenvector of a symmetric 3×3 matrix, in closed form."""

import math

from fsr.core.jit import inline_kernel

Vector = tuple[float, float, float]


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
    """Largest first, from the trigonometric solution of the characteristic cubic."""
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
