"""NumPy's .npy and .npz files."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from fsr.core.errors import FsrError
from fsr.core.locks import PARSING
from fsr.io.depth.arrays import Array, header_of, read_arrays, spans
from fsr.io.depth.layout import FrameLayout, Header
from fsr.io.stored import npy_header

Opener = Callable[[], IO[bytes]]


def header(file: str, layout: FrameLayout) -> Header:
    with _arrays(file, layout) as arrays:
        return header_of(file, arrays, layout, "first")


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    with _arrays(file, layout) as arrays:
        yield from read_arrays(file, arrays, layout)


@contextmanager
def _arrays(file: str, layout: FrameLayout) -> Iterator[dict[str, Array]]:
    if file.lower().endswith(".npy"):
        array = _array(lambda: Path(file).open("rb"))  # noqa: SIM115
        if array.dtype.hasobject:
            raise FsrError(
                f"{file} holds pickled objects, which could run code when loaded. Save one array "
                "of numbers, or frames of differing sizes with np.savez(file, *frames)."
            )
        mapped = replace(array, load=partial(_mapped, file), mapped=True)
        yield {layout.variable or "": mapped}
        return
    with ZipFile(file) as npz:
        every = {m.removesuffix(".npy"): _array(partial(npz.open, m)) for m in npz.namelist()}
        yield {name: array for name, array in every.items() if array.dtype.kind in "iuf"}


def _mapped(file: str) -> np.ndarray:
    with PARSING:
        return npy.open_memmap(file, "r")


def _array(opener: Opener) -> Array:
    def load() -> np.ndarray:
        with opener() as content, PARSING:
            return npy.read_array(content)

    with opener() as content:
        shape, is_reversed, dtype = npy_header(content)
    return Array(shape, dtype, load, "last" if is_reversed else "first", partial(_blocks, opener))


def _blocks(opener: Opener) -> Iterator[np.ndarray]:
    with opener() as content:
        shape, is_reversed, dtype = npy_header(content)
        count, *size = (side for side in (shape[::-1] if is_reversed else shape) if side != 1)
        frame_bytes = math.prod(size) * dtype.itemsize
        for span in spans(count, frame_bytes):
            length = span.stop - span.start
            block = np.frombuffer(content.read(length * frame_bytes), dtype).reshape(length, *size)
            yield block.T if is_reversed else block
