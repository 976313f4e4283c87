"""Tell which way the frames lie in an array of any shape."""

import math
from typing import Literal

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.depth.layout import PRESET_SIZES, SENSOR_SIZES, FrameLayout

FrameAxis = Literal["first", "last"]

_KINECT_SIZES = set(PRESET_SIZES.values())
SHORTEST_SIDE = 32
_MOST_ELONGATED = 3


def as_frames(file: str, array: np.ndarray, layout: FrameLayout, usual: FrameAxis) -> np.ndarray:
    """A (frames, rows, columns) view. `usual` is where this format's users put the frame axis."""
    array = array.squeeze()
    if array.ndim < 3 and (size := _joined_size(array.shape, layout)):
        array = array.reshape(-1, *size)
    elif array.ndim == 2:
        array = array[np.newaxis]
    elif array.ndim != 3:
        raise FsrError(
            f"{file} holds an array of shape {array.shape}, which is neither a depth frame nor a "
            "stack of them. Save (frames, rows, columns), or for flattened frames set width and "
            "height under [frames] in corpus.toml."
        )
    elif infer_frame_axis(file, array.shape, layout, usual) == "last":
        array = np.moveaxis(array, 2, 0)
    limits.require_frames(file, *array.shape)
    if len(array) == 3 and array.dtype.kind != "u" and (array[:2] < -0.01).mean() > 0.1:
        raise FsrError(f"{file} holds x, y and z. Save z alone, or save the points as .pcd.")
    if layout.transposed is None and array.shape[:0:-1] in _KINECT_SIZES:
        raise FsrError(
            f"{file} has frames of {array.shape[1]} rows and {array.shape[2]} columns, a Kinect's "
            "on their side. Under [frames] in corpus.toml, set transposed = true, or false if the "
            "sensor stood upright."
        )
    if max(array.shape[1:]) > 256 and _elongation(array.shape[1:]) > 2 * _MOST_ELONGATED:
        raise FsrError(
            f"{file} holds a table of {array.shape[1]} rows and {array.shape[2]} columns, which is "
            "no depth frame. For flattened frames, set width and height under [frames] in "
            "corpus.toml; save points as .pcd, and features as HTK parameter files."
        )
    return array


def _joined_size(shape: tuple[int, ...], layout: FrameLayout) -> tuple[int, int] | None:
    """The size of the frames that a matrix or vector holds flattened or one below another."""
    sizes = _KINECT_SIZES
    if layout.width and layout.height:
        size = (layout.height, layout.width)
        sizes = {size[::-1] if layout.transposed else size}
    for rows, columns in sizes:
        is_flat = shape[-1:] == (rows * columns,) or (len(shape) == 1 and bool(layout.width))
        if (is_flat or shape[1:] == (columns,)) and math.prod(shape) % (rows * columns) == 0:
            return rows, columns
    return None


def infer_frame_axis(
    file: str, shape: tuple[int, ...], layout: FrameLayout, usual: FrameAxis
) -> FrameAxis:
    if layout.frame_axis:
        return layout.frame_axis
    sizes: dict[FrameAxis, tuple[int, ...]] = {"first": shape[1:], "last": shape[:2]}
    known = {(layout.height, layout.width)} if layout.width else SENSOR_SIZES
    for fits in (lambda size: size in known or size[::-1] in known, _is_frame_like):
        fitting = [axis for axis, size in sizes.items() if fits(size)]
        if len(fitting) == 1:
            return fitting[0]
    if _elongation(sizes[usual]) == min(map(_elongation, sizes.values())):
        return usual
    raise FsrError(
        f"{file} holds an array of shape {shape}, whose frames may lie along either end. Under "
        '[frames] in corpus.toml, set frame_axis = "first" or "last".'
    )


def _elongation(size: tuple[int, ...]) -> float:
    return max(size) / max(1, min(size))


def _is_frame_like(size: tuple[int, ...]) -> bool:
    return min(size) >= SHORTEST_SIDE and _elongation(size) <= _MOST_ELONGATED
