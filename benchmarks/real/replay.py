"""Real landmarks drawn as depth frames. The motion is real; flesh and sensor are simulated.

It shares nothing with fsr's own simulator, so that the recogniser cannot be fitted to it.
"""

from pathlib import Path

import cv2
import numpy as np
from numba import njit
from scipy.ndimage import uniform_filter1d

from benchmarks.real.corpora import Row

_FOCAL_LENGTH, _SIDE = 365.7, 320
DESCRIPTION = f"segmented = false\n\n[camera]\nfocal_length = {_FOCAL_LENGTH}\nmirrored = false\n"

# Millimetres, for each digit from the wrist to its tip.
_LENGTHS = np.array(
    [[35, 36, 32, 24], [90, 41, 24, 19], [87, 45, 28, 20], [82, 42, 26, 20], [78, 33, 19, 18]]
)
_RADII = np.array(
    [[19, 15, 11, 10], [15, 10, 9, 8], [15, 10, 9, 8], [15, 9.5, 8.5, 8], [14, 8.5, 8, 7]]
)
_ELBOW, _ARM_RADIUS, _WEB_RADIUS = np.array([-30, 210, 140]), 26, 8
_HAND_DISTANCE, _WALL_DISTANCE, _LONGEST_WAY = 800, 1900, 200
_NOISE, _EDGE_STEP, _FLYING_BY = 1.6, 20, 30
_FLYING, _MISSING = 0.35, 0.2  # Shares of the pixels on an edge.
_PALM = [0, 5, 9, 13, 17]


def replayed(row: Row, folder: Path, random: np.random.Generator) -> Row:
    """Frames without a hand are dropped."""
    points = np.load(row.path).astype(float)
    points = uniform_filter1d(points[np.isfinite(points).all(axis=(1, 2))], 3, 0, mode="nearest")
    scale = _LENGTHS[2, 0] / np.median(np.linalg.norm(points[:, 9] - points[:, 0], axis=1))
    way = scale * points[:, _PALM, :2].mean(axis=1)
    way = (way - np.median(way, axis=0)).clip(-_LONGEST_WAY, _LONGEST_WAY)
    path = (folder / row.id).with_suffix("")
    path.mkdir(parents=True)
    for number, (hand, place) in enumerate(zip(points, way, strict=True)):
        depth = np.full((_SIDE, _SIDE), _WALL_DISTANCE, np.float32)
        for start, end, radius in _limbs(hand, np.append(place, _HAND_DISTANCE)):
            _draw_limb(depth, start, end, float(radius))
        cv2.imwrite(str(path / f"{number}.png"), _sensed(depth, random))
    return row._replace(path=path)


def _limbs(hand: np.ndarray, place: np.ndarray) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """Of a usual hand whose bones point as these do, with its palm at `place`."""
    digits = hand[1:].reshape(5, 4, 3) - hand[0]
    bones = np.diff(digits, axis=1, prepend=0)
    bones *= (_LENGTHS / np.linalg.norm(bones, axis=2))[..., None]
    wrist = place - bones[1:, 0].sum(axis=0) / len(_PALM)
    ends = wrist + bones.cumsum(axis=1)
    return [
        *zip((ends - bones).reshape(-1, 3), ends.reshape(-1, 3), _RADII.ravel(), strict=True),
        (ends[0, 1], ends[1, 0], _WEB_RADIUS),
        (wrist, wrist + _ELBOW, _ARM_RADIUS),
    ]


@njit
def _draw_limb(depth: np.ndarray, start: np.ndarray, end: np.ndarray, radius: float) -> None:
    """As a close row of balls."""
    middle = _SIDE / 2 - 1
    for share in np.linspace(0, 1, 2 + int(np.sqrt(((end - start) ** 2).sum()) / (0.3 * radius))):
        x, y, z = start + share * (end - start)
        reach = int(1.2 * _FOCAL_LENGTH * radius / (z - radius)) + 2
        row, column = int(middle + _FOCAL_LENGTH * y / z), int(middle + _FOCAL_LENGTH * x / z)
        for down in range(max(0, row - reach), min(_SIDE, row + reach + 1)):
            for across in range(max(0, column - reach), min(_SIDE, column + reach + 1)):
                ray_x, ray_y = (across - middle) / _FOCAL_LENGTH, (down - middle) / _FOCAL_LENGTH
                ray_square = ray_x**2 + ray_y**2 + 1
                nearest = (ray_x * x + ray_y * y + z) / ray_square
                inside = nearest**2 - (x**2 + y**2 + z**2 - radius**2) / ray_square
                if inside > 0:
                    depth[down, across] = min(depth[down, across], nearest - np.sqrt(inside))


def _sensed(depth: np.ndarray, random: np.random.Generator) -> np.ndarray:
    is_hand = depth < _WALL_DISTANCE
    is_edge = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((2, 2))) > _EDGE_STEP
    depth[is_hand] += random.normal(0, _NOISE, is_hand.sum())
    depth[is_edge & is_hand] += _FLYING_BY * (random.random((is_edge & is_hand).sum()) < _FLYING)
    depth[is_edge] *= random.random(is_edge.sum()) >= _MISSING
    return depth.round().astype(np.uint16)
