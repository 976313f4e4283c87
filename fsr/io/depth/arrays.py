"""Find the depth among a file's arrays, tell how its frames lie, and read them in blocks."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError, QuestionError
from fsr.io.depth.layout import PRESET_SIZES, SENSOR_SIZES, FrameLayout, Header
from fsr.io.series import Series, group_series, prefer_depth

FrameAxis = Literal["first", "last"]

_BLOCK_BYTES = 2**22
# A block of fewer frames would not look like a stack of them.
_FEWEST_IN_BLOCK = 4
_GATHERED = 48
_KINECT_SIZES = set(PRESET_SIZES.values())
_SHORTEST_SIDE = 32
_MOST_ELONGATED = 3


@dataclass(frozen=True, slots=True)
class Array:
    """An array in a file, known by its header until it is loaded."""

    shape: tuple[int, ...]
    dtype: np.dtype
    load: Callable[[], np.ndarray]
    outer_axis: FrameAxis | None = None
    """The axis along which `blocks` yields it piece by piece."""
    blocks: Callable[[], Iterator[np.ndarray]] | None = None
    mapped: bool = False
    """Whether `load` only maps it into memory."""


def header_of(
    file: str, arrays: Mapping[str, Array], layout: FrameLayout, usual: FrameAxis
) -> Header:
    """Which array holds the depth, and along which axis it counts its frames."""
    first, *others = _choose(file, arrays, layout.variable)
    variable = first if len(arrays) > 1 and not others else None
    axis = frame_axis_of(file, arrays[first].shape, layout, usual)
    return Header({"variable": variable, "frame_axis": axis})


def read_arrays(
    file: str, arrays: Mapping[str, Array], layout: FrameLayout
) -> Iterator[np.ndarray]:
    """The frames of the one array that holds depth, or of a numbered series of arrays."""
    names = _choose(file, arrays, layout.variable)
    limits.require_frames(file, len(names))
    for name in names:
        for frames in _frame_blocks(file, arrays[name], layout):
            if len(frames) > 1 and len(names) > 1:
                raise _several(file, names)
            yield from frames


def _frame_blocks(file: str, array: Array, layout: FrameLayout) -> Iterator[np.ndarray]:
    """(frames, rows, columns) blocks, which are small if the frames are stored one by one."""
    shape = tuple(side for side in array.shape if side != 1)
    if array.blocks and len(shape) == 3 and layout.frame_axis == array.outer_axis:
        limits.require_frames(file, *(shape if layout.frame_axis == "first" else shape[::-1]))
        yield from (as_frames(file, block, layout) for block in array.blocks())
    elif array.mapped:
        # Interleaved frames each touch the whole file, so several are gathered in one pass.
        frames = as_frames(file, np.asarray(array.load()), layout)
        for span in spans(len(frames), frames[:1].nbytes, _GATHERED):
            yield frames[span].copy("K") if frames.strides[0] < frames.strides[1] else frames[span]
    else:
        limits.require_loadable(file, math.prod(array.shape) * array.dtype.itemsize)
        yield as_frames(file, array.load(), layout)


def spans(count: int, frame_bytes: int, grain: int = 1) -> list[slice]:
    """Cut `count` frames into blocks of a few megabytes, at multiples of `grain`."""
    size = grain * math.ceil(max(_FEWEST_IN_BLOCK, _BLOCK_BYTES // max(1, frame_bytes)) / grain)
    starts = range(0, max(1, count - _FEWEST_IN_BLOCK + 1), size)
    return [slice(*ends) for ends in pairwise([*starts, count])]


def _choose(file: str, arrays: Mapping[str, Array], variable: str | None) -> Series:
    held = [name for name in arrays if variable is None or _is_called(name, variable)]
    if not held:
        found = ", ".join(list(arrays)[:8]) or "none"
        wanted = f"no array called {variable} (frames.variable)" if variable else "no depth frames"
        raise FsrError(f"{file} holds {wanted}. Its arrays of numbers: {found}.")
    # Times, intrinsics and colour frames are often saved along with the depth.
    held = [name for name in held if _is_large(arrays[name].shape)] or held
    held = [name for name in held if arrays[name].dtype.itemsize > 1] or held
    candidates = prefer_depth(group_series(held))
    if len(candidates) > 1:
        raise _several(file, [series[0] for series in candidates])
    return candidates[0]


def _is_called(name: str, variable: str) -> bool:
    """A variable stands for all its parts, and `frame` for `frame1`, `frame2` and so on."""
    return variable in (name, name.rstrip("0123456789"), *name.split("/"))


def _is_large(shape: tuple[int, ...]) -> bool:
    return sum(side >= _SHORTEST_SIDE for side in shape) >= 2


def _several(file: str, names: list[str]) -> FsrError:
    return QuestionError(
        f"{file} holds several arrays that may be the depth: {', '.join(names[:8])}. Under "
        f'[frames] in corpus.toml, name the right one: variable = "{names[0]}".'
    )


def as_frames(file: str, array: np.ndarray, layout: FrameLayout) -> np.ndarray:
    """A (frames, rows, columns) view."""
    array = array.squeeze()
    if array.ndim < 3 and (size := _joined_size(array.shape, layout)):
        array = array.reshape(-1, *size)
    elif array.ndim == 2:
        array = array[np.newaxis]
    elif array.ndim != 3 or not layout.frame_axis:
        raise QuestionError(
            f"{file} holds an array of shape {array.shape}, which is neither a depth frame nor a "
            "stack of them. Save (frames, rows, columns), or for flattened frames set width and "
            "height under [frames] in corpus.toml."
        )
    elif layout.frame_axis == "last":
        array = np.moveaxis(array, 2, 0)
    limits.require_frames(file, *array.shape)
    if len(array) == 3 and array.dtype.kind != "u" and (array[:2] < -0.01).mean() > 0.1:
        raise FsrError(f"{file} holds x, y and z. Save z alone, or save them as .ply or .pcd.")
    if layout.transposed is None and array.shape[:0:-1] in _KINECT_SIZES:
        raise QuestionError(
            f"{file} has frames of {array.shape[1]} rows and {array.shape[2]} columns, a Kinect's "
            "on their side. Under [frames] in corpus.toml, set transposed = true, or false if the "
            "sensor stood upright."
        )
    if max(array.shape[1:]) > 256 and _elongation(array.shape[1:]) > 2 * _MOST_ELONGATED:
        raise QuestionError(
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


def frame_axis_of(
    file: str, shape: tuple[int, ...], layout: FrameLayout, usual: FrameAxis
) -> FrameAxis | None:
    """None for what is no stack. `usual` is where this format's users put the frames."""
    shape = tuple(side for side in shape if side != 1)
    if len(shape) != 3:
        return None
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
    raise QuestionError(
        f"{file} holds an array of shape {shape}, whose frames may lie along either end. Under "
        '[frames] in corpus.toml, set frame_axis = "first" or "last".'
    )


def _elongation(size: tuple[int, ...]) -> float:
    return max(size) / max(1, min(size))


def _is_frame_like(size: tuple[int, ...]) -> bool:
    return min(size) >= _SHORTEST_SIDE and _elongation(size) <= _MOST_ELONGATED
