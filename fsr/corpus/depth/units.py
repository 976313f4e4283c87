"""Stored depth values to metres."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.description import CameraDescription

MILLIMETRE = 0.001
_SATURATED = 65535
# Infinity, and the largest values of 32-bit types.
_NO_READING = 2**31
# No sensor reaches 20 m, and none measures at 20 mm.
_MOST_METRES = 20
_STEPS_PER_MILLIMETRE = 8
# Rounding to float32, or to seven digits of text, moves a value by less than this share of itself.
_ROUNDING = 6e-7


def to_metres(stored: np.ndarray, camera: CameraDescription) -> Floats:
    """C-contiguous metres, 0 where missing, with the same bits whatever type held the values."""
    values = stored.astype(np.float32, order="C")
    if stored.dtype.kind != "u":
        values[~(values > 0)] = 0
    saturated = np.iinfo(np.int16).max if stored.dtype.name == "int16" else _SATURATED
    largest = values.max(initial=0)
    if largest >= saturated:
        values[(values == saturated) | (values >= _NO_READING)] = 0
    if camera.saturation is not None:
        values[values == np.float32(camera.saturation)] = 0
    is_float = stored.dtype.kind == "f"
    if is_float and largest > _MOST_METRES:
        values[np.abs(values - np.float32(_SATURATED * MILLIMETRE)) < 1e-4] = 0
    unit = camera.depth_unit or (1.0 if is_float else MILLIMETRE)
    values *= np.float32(unit)
    return _as_if_stored_whole(values) if is_float and unit in (1, MILLIMETRE) else values


def unit_of(depths: np.ndarray) -> float:
    """Metres a stored unit, for values that are either metres or millimetres."""
    far = np.count_nonzero(depths > _MOST_METRES)
    return MILLIMETRE if far and 2 * far > np.count_nonzero(depths > 0) else 1.0


def _as_if_stored_whole(metres: Floats) -> Floats:
    """Undo the rounding of `millimetres / 1000`, which differs in the last bit from our product."""
    step = np.float32(MILLIMETRE / _STEPS_PER_MILLIMETRE)
    whole = metres * np.float32(_STEPS_PER_MILLIMETRE / MILLIMETRE)
    np.rint(whole, out=whole)
    whole *= step
    is_whole = np.abs(whole - metres) <= metres * np.float32(_ROUNDING)
    return whole if is_whole.all() else metres
