"""NumPy's .npy and .npz files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from fsr.corpus.description import FrameLayout
from fsr.corpus.readers.stacks import Array, as_frames, read_arrays
from fsr.errors import FsrError


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    if file.lower().endswith(".npy"):
        with Path(file).open("rb") as content:
            _, dtype = _header(content)
        if dtype.hasobject:
            raise FsrError(
                f"{file} holds pickled objects, which could run code when loaded. Save one array "
                "of numbers, or frames of differing sizes with np.savez(file, *frames)."
            )
        yield from as_frames(file, np.asarray(npy.open_memmap(file, "r")), layout, "first")
        return
    with ZipFile(file) as archive:
        arrays = {}
        for member in archive.namelist():
            with archive.open(member) as content:
                shape, dtype = _header(content)
            if dtype.kind in "iuf":
                name = member.removesuffix(".npy")
                arrays[name] = Array(shape, dtype, partial(_load, archive, member))
        yield from read_arrays(file, arrays, layout, "first")


def _load(archive: ZipFile, member: str) -> np.ndarray:
    with archive.open(member) as content:
        return npy.read_array(content)


def _header(content: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    is_first_version = npy.read_magic(content) == (1, 0)
    parse = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = parse(content)
    return shape, dtype
