"""MATLAB's .mat files: matrices and stacks, also inside cell arrays and structures."""

import math
import posixpath
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fsr.core import limits
from fsr.io.depth.arrays import Array, header_of, read_arrays, spans
from fsr.io.depth.layout import FrameLayout, Header

_ITEM_BYTES = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}
_HDF5 = b"\x89HDF"

# SciPy calls every object, such as a string or a date, None.
warnings.filterwarnings("ignore", 'Duplicate variable name "None"')


def header(file: str, layout: FrameLayout) -> Header:
    with _arrays(file) as arrays:
        return header_of(file, arrays, layout, "last")


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    with _arrays(file) as arrays:
        yield from read_arrays(file, arrays, layout)


@contextmanager
def _arrays(file: str) -> Iterator[dict[str, Array]]:
    with Path(file).open("rb") as content:
        head = content.read(516)
    # Version 7.3 is HDF5 behind a 512-byte header, which Octave leaves out.
    if head.startswith(_HDF5) or head.endswith(_HDF5):
        import h5py

        with h5py.File(file, "r", locking=False) as root:
            yield dict(_stored_arrays(root, ""))
        return
    from scipy.io import loadmat, whosmat

    limits.require_loadable(file, Path(file).stat().st_size)
    with suppress(TypeError):  # whosmat cannot list a file that holds an object.
        sizes = (math.prod(shape) * _ITEM_BYTES.get(kind, 2) for _, shape, kind in whosmat(file))
        limits.require_loadable(file, sum(sizes))
    yield dict(_loaded_arrays(loadmat(file, simplify_cells=True), ""))


def _loaded_arrays(value: Any, name: str) -> Iterator[tuple[str, Array]]:
    """Every array of numbers within `value`, under a name such as `take/3/depth`."""
    if isinstance(value, dict):
        for key, part in value.items():
            if not key.startswith("__"):
                yield from _loaded_arrays(part, posixpath.join(name, key))
    elif isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.size:
        yield name, Array(value.shape, value.dtype, lambda: value)
    # Objects and function handles come as subclasses of ndarray.
    elif isinstance(value, list) or (type(value) is np.ndarray and value.dtype.hasobject):
        for number, part in enumerate(value, start=1):
            yield from _loaded_arrays(part, posixpath.join(name, str(number)))


def _stored_arrays(node: Any, name: str) -> Iterator[tuple[str, Array]]:
    """The same for HDF5, where MATLAB's axes lie in reverse and cells are references."""
    import h5py

    if isinstance(node, h5py.Group):
        for key, part in node.items():
            if not key.startswith("#"):
                yield from _stored_arrays(part, posixpath.join(name, key))
    elif h5py.check_dtype(ref=node.dtype):
        for number, reference in enumerate(node[()].flat, start=1):
            yield from _stored_arrays(node.file[reference], posixpath.join(name, str(number)))
    elif node.dtype.kind in "iuf" and node.ndim > 1:
        blocks = partial(_blocks, node)
        yield name, Array(node.shape[::-1], node.dtype, lambda: node[()].T, "last", blocks)


def _blocks(dataset: Any) -> Iterator[np.ndarray]:
    frame_bytes = dataset.nbytes // max(1, len(dataset))
    # A chunk is decompressed whole, so a block takes whole chunks.
    for span in spans(len(dataset), frame_bytes, dataset.chunks[0] if dataset.chunks else 1):
        limits.require_loadable(dataset.file.filename, (span.stop - span.start) * frame_bytes)
        yield dataset[span].T
