"""Log densities of diagonal Gaussians.

Each density is summed in float32, one feature after another, as HTK sums it. The loops therefore
run across Gaussians or frames, where vector instructions leave the order of that sum alone.
"""

from typing import NamedTuple

import numpy as np

from fsr.arrays import Floats
from fsr.jit import kernel

# Gaussians whose running sums fit in vector registers.
_TILE = 64


class GaussianTiles(NamedTuple):
    """Gaussians laid out for decoding."""

    means: Floats
    """(tiles, D, _TILE)"""
    precisions: Floats
    """(tiles, D, _TILE)"""
    gconsts: Floats
    """(tiles, _TILE)"""

    def log_densities(self, frames: Floats) -> Floats:
        """(T, at least G): the columns past the last Gaussian are padding."""
        return _tiled_densities(np.ascontiguousarray(frames, np.float32), *self)


def tile_gaussians(means: Floats, variances: Floats, gconsts: Floats) -> GaussianTiles:
    def tiled(values: Floats) -> Floats:
        padded = np.zeros((-(-len(values) // _TILE) * _TILE, values.shape[1]), np.float32)
        padded[: len(values)] = values
        return np.ascontiguousarray(padded.reshape(-1, _TILE, values.shape[1]).transpose(0, 2, 1))

    return GaussianTiles(
        tiled(means), tiled(np.reciprocal(variances)), tiled(gconsts[:, None])[:, 0].copy()
    )


@kernel
def _tiled_densities(frames: Floats, means: Floats, precisions: Floats, gconsts: Floats) -> Floats:
    tiles, width, _ = means.shape
    densities = np.empty((len(frames), tiles * _TILE), np.float32)
    sums = np.empty(_TILE, np.float32)
    for tile in range(tiles):
        tile_means, tile_precisions = means[tile].ravel(), precisions[tile].ravel()
        for frame in range(len(frames)):
            for slot in range(_TILE):
                sums[slot] = gconsts[tile, slot]
            for feature in range(width):
                value = frames[frame, feature]
                for slot in range(_TILE):
                    place = np.uint64(feature * _TILE + slot)
                    difference = value - tile_means[place]
                    sums[slot] += difference * difference * tile_precisions[place]
            for slot in range(_TILE):
                densities[frame, np.uint64(tile * _TILE + slot)] = np.float32(-0.5) * sums[slot]
    return densities


@kernel
def training_densities(
    columns: Floats, means: Floats, variances: Floats, gconsts: Floats
) -> Floats:
    """(N, T) for frames given as (D, T) columns. Training divides where decoding multiplies."""
    width, frames = columns.shape
    densities = np.empty((len(means), frames), np.float32)
    for state in range(len(means)):
        for frame in range(frames):
            densities[state, frame] = gconsts[state]
        for feature in range(width):
            mean, variance = means[state, feature], variances[state, feature]
            for frame in range(frames):
                difference = columns[feature, frame] - mean
                densities[state, frame] += difference * difference / variance
        for frame in range(frames):
            densities[state, frame] *= np.float32(-0.5)
    return densities
