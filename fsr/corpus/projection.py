"""Point clouds of a whole scene back to depth frames, in which the hand can be found."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from fsr.arrays import Floats
from fsr.corpus.camera import Camera
from fsr.corpus.orientation import FORWARD, LEFT, UP, Grid, fit_grid, present

# Tangents of half the field of view: a Kinect 2's with a margin, and the most that is drawn.
_USUAL_VIEW = (0.75, 0.62)
_WIDEST_VIEW = 1.5
_LONGEST_FOCAL_LENGTH = 1300
_SAMPLES = 1000
_ON_PIXELS = 0.5


@dataclass(frozen=True, slots=True)
class GridProjection:
    """An organised cloud holds its depth frame."""

    camera: Camera
    grid: Grid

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


def fit_projection(scene: Floats, described: Camera) -> Projection:
    """Find the camera that saw a (3, rows, columns) cloud: `described`, if the points agree."""
    if scene.shape[1] > 1 and (grid := fit_grid(scene)):
        return GridProjection(_grid_camera(scene, grid, described), grid)
    points = present(scene)
    rays = points[:FORWARD] / points[FORWARD]
    spacing = _spacing(rays, points[FORWARD])
    lenses = [(described.focal_length, described.depth_offset), (described.focal_length, 0.0)]
    if abs(spacing * described.focal_length - 1) > 0.3:
        lenses = []
    measured = (1 / max(spacing, 1 / _LONGEST_FOCAL_LENGTH), 0.0)

    def fit(lens: tuple[float, float]) -> float:
        return min(abs(_phase(pixels)) for pixels in _pixels(points, *lens))

    camera, offset, gap = described, described.depth_offset, 0
    if lenses and fit(best := max(lenses, key=fit)) > max(_ON_PIXELS, fit(measured) - 0.1):
        _, offset = best
    elif fit(measured) > _ON_PIXELS:
        camera, offset = Camera(measured[0], fps=described.fps), 0.0
    else:
        gap = min(2 * math.ceil(0.8 * spacing * described.focal_length) + 1, 31)
    view = np.clip(1.05 * np.abs(rays).max(axis=1), _USUAL_VIEW, _WIDEST_VIEW)
    half_width, half_height = (math.ceil(tangent * camera.focal_length) for tangent in view)
    across, down = camera.principal_point or (0, 0)
    centre = (half_width + across % 1, half_height + down % 1)
    camera = dataclasses.replace(camera, principal_point=centre)
    return PointProjection(camera, offset, (2 * half_height + 2, 2 * half_width + 2), gap)


def _grid_camera(scene: Floats, grid: Grid, described: Camera) -> Camera:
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
