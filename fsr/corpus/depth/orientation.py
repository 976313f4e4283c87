"""Bring point clouds from their own unit and axes into ours: x left, y up, z forward, metres."""

from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.depth.units import to_metres
from fsr.corpus.description import DIRECTIONS, CloudAxes, CorpusDescription

LEFT, UP, FORWARD = range(3)
_GRID_CORRELATION = 0.98
_SAMPLES = 2000


def orient(stored: Floats, description: CorpusDescription) -> Floats:
    """(3, rows, columns) in our axes. A missing point is (0, 0, 0)."""
    (axes, signs), sensor = axes_and_signs(description.clouds), description.camera
    points = np.empty_like(stored)
    for ours in (LEFT, UP):
        unit = np.float32(sensor.depth_unit or 1) * signs[ours]
        np.multiply(stored[axes[ours]], unit, out=points[ours])
    points[FORWARD] = to_metres(stored[axes[FORWARD]] * np.float32(signs[FORWARD]), sensor)
    is_valid = (points[FORWARD] > 0) & np.isfinite(points[LEFT]) & np.isfinite(points[UP])
    np.copyto(points, 0, where=~is_valid)
    return points


@dataclass(frozen=True, slots=True)
class PixelGrid:
    """How an organised cloud's rays run across its image: ray = slope · pixel + intercept."""

    transposed: bool
    slopes: tuple[float, float]
    """Of the horizontal and the vertical ray."""
    intercepts: tuple[float, float]


def valid_points(stored: Floats) -> np.ndarray:
    """(rows, columns) flags. Sensors mark a missing point as NaN, infinity or the origin."""
    return np.logical_and(np.isfinite(stored).all(axis=0), stored.any(axis=0))


def axes_and_signs(stated: CloudAxes) -> tuple[dict[int, int], dict[int, int]]:
    """For each of our axes that is stated, the stored axis that lies along it, and its sign."""
    axes, signs = {}, {}
    for axis, direction in enumerate((stated.x, stated.y, stated.z)):
        if direction:
            ours, sign = DIRECTIONS[direction]
            axes[ours], signs[ours] = axis, sign
    return axes, signs


def present(scene: Floats) -> Floats:
    """The (3, points) that have a depth."""
    return scene.reshape(3, -1).compress(scene[FORWARD].ravel() > 0, axis=1)


def fit_grid(scene: Floats) -> PixelGrid | None:
    """None unless the cloud's rows and columns are those of an image."""
    places = np.flatnonzero(scene[FORWARD] > 0)
    rows, columns = np.divmod(places[:: len(places) // _SAMPLES | 1], scene.shape[2])
    if not (np.ptp(rows) and np.ptp(columns)):
        return None
    rays = scene[:FORWARD, rows, columns].astype(float) / scene[FORWARD, rows, columns]
    if not np.ptp(rays, axis=1).all():
        return None
    for transposed, pixels in ((False, (columns, rows)), (True, (rows, columns))):
        pairs = list(zip(pixels, rays, strict=True))
        if all(abs(np.corrcoef(*pair)[0, 1]) > _GRID_CORRELATION for pair in pairs):
            slopes, intercepts = np.transpose([np.polyfit(*pair, 1) for pair in pairs]).tolist()
            return PixelGrid(transposed, tuple(slopes), tuple(intercepts))
    return None
