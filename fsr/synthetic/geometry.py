"""Vectors along the last axis, and the one solid that the signer is built from."""

import numpy as np
from numpy.typing import ArrayLike

from fsr.core.arrays import Doubles


def dot(first: Doubles, second: Doubles) -> Doubles:
    return np.einsum("...i,...i", first, second)[..., None]


def length(vectors: Doubles) -> Doubles:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Doubles) -> Doubles:
    return vectors / length(vectors)


def unit_across(vectors: Doubles, axes: Doubles) -> Doubles:
    """The direction of `vectors` once their part along the unit `axes` is removed."""
    return unit(vectors - dot(vectors, axes) * axes)


def rotation(axis: int, angles: Doubles) -> Doubles:
    """(..., 3, 3) right-handed rotations about one coordinate axis."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((*angles.shape, 3, 3))
    matrices[..., axis, axis] = 1
    matrices[..., first, first] = matrices[..., second, second] = np.cos(angles)
    matrices[..., second, first] = np.sin(angles)
    matrices[..., first, second] = -np.sin(angles)
    return matrices


def balls(centres: Doubles, radii: ArrayLike) -> Doubles:
    """(..., 4) rows of x, y, z and radius."""
    rows = np.empty((*centres.shape[:-1], 4))
    rows[..., :3] = centres
    rows[..., 3] = radii
    return rows


def limbs(chain: Doubles) -> Doubles:
    """Join (..., n, 4) balls into (..., n − 1, 2, 4) limbs. A limb is the hull of two balls."""
    return np.stack([chain[..., :-1, :], chain[..., 1:, :]], axis=-2)
