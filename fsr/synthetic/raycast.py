"""Exact depth images of limbs."""

import numpy as np

from fsr.arrays import Floats
from fsr.jit import kernel, reordering_kernel

_ZERO, _ONE = np.float32(0), np.float32(1)


@kernel
def draw_limbs(depth: Floats, limbs: Floats, ray_x: Floats, ray_y: Floats) -> None:
    """Bring `depth` forward to (n, 2, 4) `limbs`. A pixel's ray is (ray_x, ray_y, 1)."""
    for number in range(len(limbs)):
        start, end = limbs[number, 0], limbs[number, 1]
        left, right = _covered(start, end, 0, ray_x)
        top, bottom = _covered(start, end, 1, ray_y)
        for row in range(top, bottom):
            _draw_row(depth[row, left:right], start, end, ray_x[left:right], ray_y[row])


@kernel
def _covered(start: Floats, end: Floats, axis: int, rays: Floats) -> tuple[int, int]:
    """The range of pixels that a limb can cover along one axis of the image."""
    first, last = np.inf, -np.inf
    pitch = (rays[0] - rays[-1]) / (len(rays) - 1)
    for ball in (start, end):
        slope = ball[axis] / ball[2]
        centre = (rays[0] - slope) / pitch
        radius = ball[3] * np.sqrt(1 + slope * slope) / (ball[2] - ball[3]) / pitch
        first, last = min(first, centre - radius), max(last, centre + radius)
    return max(int(first), 0), max(min(int(last) + 1, len(rays)), 0)


@reordering_kernel
def _draw_row(depth: Floats, start: Floats, end: Floats, ray_x: Floats, y: np.float32) -> None:
    """A limb is a ball swept along an axis. Find which ball each ray meets first, then where."""
    start_x, start_y, start_z, start_radius = start[0], start[1], start[2], start[3]
    axis_x, axis_y, axis_z = end[0] - start_x, end[1] - start_y, end[2] - start_z
    growth = end[3] - start_radius
    scale = _ONE / (axis_x * axis_x + axis_y * axis_y + axis_z * axis_z - growth * growth)
    for column in range(len(depth)):
        x = ray_x[column]
        # Distances along the ray count from the first ball's depth, which keeps them precise.
        origin_x, origin_y = x * start_z - start_x, y * start_z - start_y
        ray_square = x * x + y * y + _ONE
        ray_along = x * axis_x + y * axis_y + axis_z
        origin_along = origin_x * axis_x + origin_y * axis_y + start_radius * growth

        # The ray enters the endless cone around the limb where a·s² + 2b·s + c = 0.
        a = ray_square - ray_along * ray_along * scale
        b = x * origin_x + y * origin_y - ray_along * origin_along * scale
        c = origin_x * origin_x + origin_y * origin_y - start_radius * start_radius
        c -= origin_along * origin_along * scale
        entry = (-b - np.sqrt(max(b * b - a * c, _ZERO))) / a
        share = min(max((origin_along + entry * ray_along) * scale, _ZERO), _ONE)
        if (a <= _ZERO) & (ray_along * growth < _ZERO):  # Looking down it from the thick end.
            share = _ZERO if growth < _ZERO else _ONE

        to_x, to_y, to_z = share * axis_x - origin_x, share * axis_y - origin_y, share * axis_z
        radius = start_radius + share * growth
        closest = x * to_x + y * to_y + to_z
        outside = to_x * to_x + to_y * to_y + to_z * to_z - radius * radius
        chord = closest * closest - ray_square * outside
        hit = start_z + (closest - np.sqrt(max(chord, _ZERO))) / ray_square
        depth[column] = min(depth[column], hit) if chord > _ZERO else depth[column]
