"""NumPy's .npy and .npz files."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from fsr.io.depth.arrays import Array, FrameAxis, header_of, read_arrays, spans
from fsr.io.depth.layout import FrameLayout, Header
from fsr.io.stored import NumpyArray, numpy_arrays


def header(file: str, layout: FrameLayout) -> Header:
    with _arrays(file, layout) as arrays:
        return header_of(file, arrays, layout, "first")


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    with _arrays(file, layout) as arrays:
        yield from read_arrays(file, arrays, layout)


@contextmanager
def _arrays(file: str, layout: FrameLayout) -> Iterator[dict[str, Array]]:
    with numpy_arrays(file) as arrays:
        yield {name or layout.variable or "": _array(one, not name) for name, one in arrays.items()}


def _array(stored: NumpyArray, is_mapped: bool) -> Array:
    axis: FrameAxis = "last" if stored.is_reversed else "first"
    load = partial(_mapped if is_mapped else _whole, stored)
    return Array(stored.shape, stored.dtype, load, axis, partial(_blocks, stored), is_mapped)


def _whole(stored: NumpyArray) -> np.ndarray:
    return next(stored.parts([stored.shape]))


def _mapped(stored: NumpyArray) -> np.ndarray:
    return np.memmap(stored.file, stored.dtype, "r", stored.start, stored.shape, stored.order)


def _blocks(stored: NumpyArray) -> Iterator[np.ndarray]:
    step = -1 if stored.is_reversed else 1
    count, *size = (side for side in stored.shape[::step] if side != 1)
    blocks = spans(count, math.prod(size) * stored.dtype.itemsize)
    return stored.parts((span.stop - span.start, *size)[::step] for span in blocks)
