"""Find the depth among a file's named arrays, and read a long stack a block at a time."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.depth.layout import FrameLayout
from fsr.io.depth.stacks import SHORTEST_SIDE, FrameAxis, as_frames, infer_frame_axis
from fsr.io.series import Series, group_series, prefer_depth

_BLOCK_BYTES = 2**22
# A block of fewer frames would not look like a stack of them.
_FEWEST_IN_BLOCK = 4


@dataclass(frozen=True, slots=True)
class Array:
    """An array in a file, known by its header until it is loaded."""

    shape: tuple[int, ...]
    dtype: np.dtype
    load: Callable[[], np.ndarray]
    outer_axis: FrameAxis | None = None
    """The axis along which `blocks` yields it piece by piece."""
    blocks: Callable[[], Iterator[np.ndarray]] | None = None


def read_arrays(
    file: str, arrays: Mapping[str, Array], layout: FrameLayout, usual: FrameAxis
) -> Iterator[np.ndarray]:
    """The frames of the one array that holds depth, or of a numbered series of arrays."""
    names = _choose(file, arrays, layout.variable)
    limits.require_frames(file, len(names))
    for name in names:
        array = arrays[name]
        for frames in stream(file, array, layout, usual) or _load(file, array, layout, usual):
            if len(frames) > 1 and len(names) > 1:
                raise _several(file, names)
            yield from frames


def stream(
    file: str, array: Array, layout: FrameLayout, usual: FrameAxis
) -> Iterator[np.ndarray] | None:
    """(frames, rows, columns) blocks; None unless the frames are stored one after another."""
    shape = tuple(side for side in array.shape if side != 1)
    if not array.blocks or len(shape) != 3:
        return None
    axis = infer_frame_axis(file, shape, layout, usual)
    if axis != array.outer_axis:
        return None
    limits.require_frames(file, *(shape if axis == "first" else shape[::-1]))
    settled = layout.model_copy(update={"frame_axis": axis})
    return (as_frames(file, block, settled, usual) for block in array.blocks())


def spans(count: int, frame_bytes: int, grain: int = 1) -> list[slice]:
    """Cut `count` frames into blocks of a few megabytes, at multiples of `grain`."""
    size = grain * math.ceil(max(_FEWEST_IN_BLOCK, _BLOCK_BYTES // max(1, frame_bytes)) / grain)
    starts = range(0, max(1, count - _FEWEST_IN_BLOCK + 1), size)
    return [slice(*ends) for ends in pairwise([*starts, count])]


def _load(file: str, array: Array, layout: FrameLayout, usual: FrameAxis) -> list[np.ndarray]:
    limits.require_loadable(file, math.prod(array.shape) * array.dtype.itemsize)
    return [as_frames(file, array.load(), layout, usual)]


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
    return sum(side >= SHORTEST_SIDE for side in shape) >= 2


def _several(file: str, names: list[str]) -> FsrError:
    return FsrError(
        f"{file} holds several arrays that may be the depth: {', '.join(names[:8])}. Under "
        f'[frames] in corpus.toml, name the right one: variable = "{names[0]}".'
    )
