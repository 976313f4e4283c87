"""Point clouds of a whole scene back to depth frames, in which the hand can be found."""

import dataclasses
import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.camera import Camera
from fsr.corpus.depth.orientation import FORWARD, LEFT, UP, PixelGrid, fit_grid, present
from fsr.corpus.description import CameraDescription
from fsr.io.depth.layout import PRESET_SIZES

# The tangent of half the widest field of view that is drawn.
_WIDEST_VIEW = 1.5
_LONGEST_FOCAL_LENGTH = 1300
_SAMPLES = 1000
# How well points must line up with the pixels, as the length of their `_phase`.
_ON_PIXELS = 0.5
_EXACTLY_ON_PIXELS = 0.99


@dataclass(frozen=True, slots=True)
class GridProjection:
    """An organised cloud holds its depth frame."""

    camera: Camera
    grid: PixelGrid

    def draw(self, scene: Floats) -> Floats:
        depth = scene[FORWARD].T if self.grid.transposed else scene[FORWARD]
        across, down = (-1 if slope > 0 else 1 for slope in self.grid.slopes)
        return depth[::down, ::across]


@dataclass(frozen=True, slots=True)
class PointProjection:
    """Loose points are drawn on the pixels that they came from, or else on the nearest ones."""

    camera: Camera
    depth_offset: float
    """The offset with which the points were made."""
    size: tuple[int, int]
    gap: int
    """Gaps narrower than this many pixels are filled. 0: the points lie on pixels."""

    def draw(self, scene: Floats) -> Floats:
        points = present(scene)
        height, width = self.size
        columns, rows = _pixels(points, self.camera.focal_length, self.depth_offset)
        for pixels, centre in zip((columns, rows), self.camera.centre(*self.size), strict=True):
            pixels += centre
            if not self.gap:
                # Programs disagree by half a pixel on where a frame's centre is.
                pixels += (0.25 - np.angle(_phase(pixels)) / math.tau) % 1 - 0.25
            np.rint(pixels, out=pixels)
        inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        places = (rows * width + columns)[inside].astype(np.intp)
        nothing = np.finfo(np.float32).max
        depth = np.full(height * width, nothing, np.float32)
        np.minimum.at(depth, places, points[FORWARD][inside])
        frame = depth.reshape(self.size)
        if self.gap:
            import cv2

            filled = cv2.morphologyEx(frame, cv2.MORPH_OPEN, np.ones((self.gap,) * 2, np.uint8))
            np.copyto(frame, filled, where=frame == nothing)
        frame[frame == nothing] = 0
        return frame


Projection = GridProjection | PointProjection


def fit_projection(scene: Floats, sensor: CameraDescription) -> Projection:
    """Find the camera that saw a (3, rows, columns) cloud: `sensor`, if the points agree."""
    described = sensor.build()
    if scene.shape[1] > 1 and (grid := fit_grid(scene)):
        return GridProjection(_grid_camera(scene, grid, described), grid)
    points = present(scene)
    rays = points[:FORWARD] / points[FORWARD]
    camera, offset, gap = _loose_camera(points, _spacing(rays, points[FORWARD]), described)
    # The sensor's own frame, with a margin only if the points need one.
    centre = np.array(described.centre(*PRESET_SIZES[sensor.preset or "kinect2"]))
    reach = np.minimum(np.abs(rays).max(axis=1), _WIDEST_VIEW) * camera.focal_length
    centre += np.where(reach > 1.02 * centre + 1, np.ceil(1.05 * reach - centre), 0)
    width, height = (2 * math.ceil(half) + 2 for half in centre)
    camera = dataclasses.replace(camera, principal_point=tuple(centre.tolist()))
    return PointProjection(camera, offset, (height, width), gap)


def _loose_camera(points: Floats, spacing: float, described: Camera) -> tuple[Camera, float, int]:
    """The camera, depth offset and gap of a `PointProjection`."""

    sample = points[:, :: points.shape[1] // _SAMPLES | 1]

    def fit(focal_length: float, offset: float = 0.0) -> float:
        return min(abs(_phase(pixels)) for pixels in _pixels(sample, focal_length, offset))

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


def _grid_camera(scene: Floats, grid: PixelGrid, described: Camera) -> Camera:
    height, width = scene[FORWARD].T.shape if grid.transposed else scene[FORWARD].shape
    across, down = (
        -intercept / slope if slope < 0 else side - 1 + intercept / slope
        for slope, intercept, side in zip(
            grid.slopes, grid.intercepts, (width, height), strict=True
        )
    )
    focal_length = 2 / (abs(grid.slopes[LEFT]) + abs(grid.slopes[UP]))
    camera = described
    if abs(focal_length / described.focal_length - 1) > 0.015:
        camera = dataclasses.replace(camera, focal_length=focal_length, depth_offset=0.0)
    if math.dist((across, down), described.centre(height, width)) > 2:
        camera = dataclasses.replace(camera, principal_point=(across, down))
    return camera


def _pixels(points: Floats, focal_length: float, depth_offset: float) -> Floats:
    """(2, points): columns and rows, counted from the principal point."""
    return points[:FORWARD] * (-focal_length / (points[FORWARD] + depth_offset))


def _phase(pixels: Floats) -> complex:
    """Of length 1 if the values are a whole number apart; its angle is their common fraction."""
    sample = pixels[:: len(pixels) // _SAMPLES | 1]
    return complex(np.exp(1j * math.tau * sample).mean()) if len(sample) else 1


def _spacing(rays: Floats, depth: Floats) -> float:
    """The usual angle between neighbouring points, around the nearest thing in view."""
    directions = rays[LEFT] + 1j * rays[UP]
    near = directions[np.argpartition(depth, len(depth) // 100)[len(depth) // 100]]
    count = min(len(depth) - 1, _SAMPLES // 3)
    patch = directions[np.argpartition(np.abs(directions - near), count)[:count]]
    angles = np.abs(patch[:, np.newaxis] - patch)
    angles[angles == 0] = 1
    return float(np.median(angles.min(axis=1)))
