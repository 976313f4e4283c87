"""Find the camera that saw a point cloud of a whole scene."""

import dataclasses
import math
from functools import partial
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.camera import Camera
from fsr.corpus.depth.clouds import FORWARD, LEFT, UP, present
from fsr.corpus.depth.projection import Projection, phase, pixels_of
from fsr.corpus.description import CameraDescription
from fsr.io.depth.layout import PRESET_SIZES

# The tangent of half the widest field of view that is drawn.
_WIDEST_VIEW = 1.5
_LONGEST_FOCAL_LENGTH = 1300
_SAMPLES, _GRID_SAMPLES = 1000, 2000
_GRID_CORRELATION = 0.98
# How well points must line up with the pixels, as the length of their `phase`.
_ON_PIXELS = 0.5
_EXACTLY_ON_PIXELS = 0.99


class PixelGrid(NamedTuple):
    """How an organised cloud's rays run across its image: ray = slope · pixel + intercept."""

    transposed: bool
    slopes: tuple[float, float]
    """Of the horizontal and the vertical ray."""
    intercepts: tuple[float, float]


def fit_grid(scene: Floats) -> PixelGrid | None:
    """None unless the cloud's rows and columns are those of an image."""
    places = np.flatnonzero(scene[FORWARD] > 0)
    rows, columns = np.divmod(places[:: len(places) // _GRID_SAMPLES | 1], scene.shape[2])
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


def fit_projection(scene: Floats, sensor: CameraDescription) -> tuple[Camera, Projection]:
    """Find the camera that saw a (3, rows, columns) cloud: `sensor`, if the points agree."""
    described = sensor.build()
    if scene.shape[1] > 1 and (grid := fit_grid(scene)):
        rows, columns = scene.shape[:0:-1] if grid.transposed else scene.shape[1:]
        across, down = (-1 if slope > 0 else 1 for slope in grid.slopes)
        projection = Projection((rows, columns), (down, across), grid.transposed)
        return _grid_camera(grid, rows, columns, described), projection
    points = present(scene)
    rays = points[:FORWARD] / points[FORWARD]
    camera, offset, gap = _loose_camera(points, _spacing(rays, points[FORWARD]), described)
    # The sensor's own frame, with a margin only if the points need one.
    centre = np.array(described.centre(*PRESET_SIZES[sensor.preset or "kinect2"]))
    reach = np.minimum(np.abs(rays).max(axis=1), _WIDEST_VIEW) * camera.focal_length
    centre += np.where(reach > 1.02 * centre + 1, np.ceil(1.05 * reach - centre), 0)
    width, height = (2 * math.ceil(half) + 2 for half in centre)
    camera = dataclasses.replace(camera, principal_point=tuple(centre.tolist()))
    return camera, Projection((height, width), depth_offset=offset, gap=gap)


def _loose_camera(points: Floats, spacing: float, described: Camera) -> tuple[Camera, float, int]:
    """The camera, the offset that the points were made with, and the pixels of gap to fill."""
    sample = points[:, :: points.shape[1] // _SAMPLES | 1]

    def fit(focal_length: float, offset: float = 0.0) -> float:
        return min(abs(phase(pixels)) for pixels in pixels_of(sample, focal_length, offset))

    pixels_apart = spacing * described.focal_length
    offset = max((described.depth_offset, 0.0), key=partial(fit, described.focal_length))
    agreement = fit(described.focal_length, offset) if abs(pixels_apart - 1) < 0.3 else 0
    if agreement > _EXACTLY_ON_PIXELS:
        return described, offset, 0
    measured = min(1 / spacing, _LONGEST_FOCAL_LENGTH)
    if fit(measured) < _EXACTLY_ON_PIXELS:
        # Rounded coordinates make the nearest neighbour seem nearer than it is.
        measured = max(np.linspace(0.8 * measured, measured, 200).tolist(), key=fit)
    if agreement > max(_ON_PIXELS, fit(measured) - 0.1):
        return described, offset, 0
    if fit(measured) > _ON_PIXELS:
        return Camera(measured, fps=described.fps), 0.0, 0
    return described, described.depth_offset, min(2 * math.ceil(0.8 * pixels_apart) + 1, 31)


def _grid_camera(grid: PixelGrid, height: int, width: int, described: Camera) -> Camera:
    lines = zip(grid.slopes, grid.intercepts, (width, height), strict=True)
    across, down = (
        -intercept / slope if slope < 0 else side - 1 + intercept / slope
        for slope, intercept, side in lines
    )
    focal_length = 2 / (abs(grid.slopes[LEFT]) + abs(grid.slopes[UP]))
    camera = described
    if abs(focal_length / described.focal_length - 1) > 0.015:
        camera = dataclasses.replace(camera, focal_length=focal_length, depth_offset=0.0)
    if math.dist((across, down), described.centre(height, width)) > 2:
        camera = dataclasses.replace(camera, principal_point=(across, down))
    return camera


def _spacing(rays: Floats, depth: Floats) -> float:
    """The usual angle between neighbouring points, around the nearest thing in view."""
    directions = rays[LEFT] + 1j * rays[UP]
    near = directions[np.argpartition(depth, len(depth) // 100)[len(depth) // 100]]
    count = min(len(depth) - 1, _SAMPLES // 3)
    patch = directions[np.argpartition(np.abs(directions - near), count)[:count]]
    angles = np.abs(patch[:, np.newaxis] - patch)
    angles[angles == 0] = 1
    return float(np.median(angles.min(axis=1)))
