"""Show a grid as another hand, held another way, would have given it."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import inline_kernel, reordering_kernel
from fsr.frontends.depth.descriptors.grid import CHANNELS, DEPTH_UNIT, NORMAL_UNIT, GridExtractor
from fsr.frontends.shapes import Draw

# Standard deviations at strength 1.
_TURN = np.radians(8)
_LOG_SIZE = 0.06
_STRETCH = 0.04
_SHIFT = 0.004
# Sensors differ in how much of a hand they cover, and in how far they smooth its relief.
_LOG_GAIN = 0.1
# How far a hand's mean normal points at the camera. Tilting turns that part sideways.
_FACING = 0.7
_CHANNELS = len(CHANNELS)


def mirror_grids(shapes: Floats, grid: GridExtractor) -> Floats:
    signs = np.array([-1 if channel == "normal_x" else 1 for channel in CHANNELS], np.float32)
    grids = shapes.reshape(-1, grid.cells, grid.cells, _CHANNELS)
    return grids[:, :, ::-1].reshape(shapes.shape) * np.tile(signs, grid.cells**2)


def augment_grids(shapes: Floats, grid: GridExtractor, noise: Draw) -> Floats:
    """Each grid turned, tilted, resized and shifted."""

    def draw(deviation: float, *shape: int) -> Floats:
        return np.float32(deviation) * noise(*shape)

    cells, cell_size = grid.cells, grid.cell_size
    roll = draw(_TURN)
    turn = np.stack([np.cos(roll), np.sin(roll), -np.sin(roll), np.cos(roll)], axis=1)
    turn = turn.reshape(-1, 2, 2)
    stretch = np.exp(draw(_LOG_SIZE, 1, 1)) * (np.eye(2, dtype="f4") + draw(_STRETCH, 2, 2))
    warped = np.zeros((len(shapes), cells, cells, _CHANNELS), np.float32)
    _warp(
        np.ascontiguousarray(shapes),
        stretch @ turn,
        turn,
        draw(_SHIFT / cell_size, 2),
        draw(_TURN, 2),
        np.exp(draw(_LOG_GAIN, _CHANNELS)),
        np.float32(DEPTH_UNIT / cell_size),
        warped,
    )
    return warped.reshape(shapes.shape)


@reordering_kernel
def _warp(
    shapes: Floats,
    mappings: Floats,
    turns: Floats,
    shifts: Floats,
    tilts: Floats,
    gains: Floats,
    cells_a_depth_unit: np.float32,
    warped: Floats,
) -> None:
    """Each cell of `warped` takes its values from where `mappings` and `shifts` send it."""
    cells = warped.shape[1]
    middle, sideways = np.float32((cells - 1) / 2), np.float32(_FACING / NORMAL_UNIT)
    grid = np.zeros((cells + 2, cells + 2, _CHANNELS), np.float32)
    for sample in range(len(shapes)):
        for row in range(cells):
            for place in range(cells * _CHANNELS):
                value = shapes[sample, row * cells * _CHANNELS + place]
                grid[row + 1, place // _CHANNELS + 1, place % _CHANNELS] = value
        mapping, turn = mappings[sample], turns[sample]
        tilt_x, tilt_y = tilts[sample]
        for row in range(cells):
            for column in range(cells):
                # Under a tilt, nearer parts of the hand move across farther ones.
                height = grid[row + 1, column + 1, 3] * cells_a_depth_unit
                x = np.float32(column) - middle - tilt_x * height
                y = np.float32(row) - middle - tilt_y * height
                from_x = mapping[0, 0] * x + mapping[0, 1] * y + shifts[sample, 0] + middle + 1
                from_y = mapping[1, 0] * x + mapping[1, 1] * y + shifts[sample, 1] + middle + 1
                if not (0 <= from_x < cells + 1 and 0 <= from_y < cells + 1):
                    continue
                cover = _interpolate(grid, from_x, from_y, 0)
                if cover == 0:
                    continue
                normal_x = _interpolate(grid, from_x, from_y, 1)
                normal_y = _interpolate(grid, from_x, from_y, 2)
                depth = _interpolate(grid, from_x, from_y, 3)
                cell = warped[sample, row, column]
                cell[0] = cover
                cell[1] = turn[0, 0] * normal_x + turn[1, 0] * normal_y - sideways * tilt_x * cover
                cell[2] = turn[0, 1] * normal_x + turn[1, 1] * normal_y - sideways * tilt_y * cover
                cell[3] = depth - cover * (tilt_x * x + tilt_y * y) / cells_a_depth_unit
                for channel in range(_CHANNELS):
                    cell[channel] *= gains[sample, channel]


@inline_kernel
def _interpolate(grid: Floats, x: float, y: float, channel: int) -> float:
    column, row = int(x), int(y)
    across, up = x - column, y - row
    below = grid[row, column, channel] * (1 - across) + grid[row, column + 1, channel] * across
    above = (
        grid[row + 1, column, channel] * (1 - across) + grid[row + 1, column + 1, channel] * across
    )
    return below * (1 - up) + above * up
