"""The headers of files that hold arrays, which are read before memory is taken for the rest."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from fsr.core.errors import FsrError
from fsr.core.limits import require_loadable
from fsr.core.locks import PARSING

_MOST_HEADER_LINES = 1000
_LONGEST_HEADER_LINE = 10_000


def header_lines(content: IO[bytes], last: str) -> Iterator[list[str]]:
    """The words of each line in lower case, up to the line that begins with `last`."""
    lines = iter(lambda: content.readline(_LONGEST_HEADER_LINE), b"")
    for line in islice(lines, _MOST_HEADER_LINES):
        if words := line.decode("latin-1").lower().split():
            yield words
            if words[0] == last:
                return
    raise ValueError(f"its header has no line {last.upper()}")


def array_shapes(file: str) -> dict[str, tuple[int, ...]]:
    """The shapes of the arrays of numbers in a .npz, or of the one in a .npy, named ""."""
    if file.lower().endswith(".npy"):
        with Path(file).open("rb") as content:
            headers = {"": npy_header(content)}
    else:
        with ZipFile(file) as archive:
            members = [name for name in archive.namelist() if name.endswith(".npy")]
            headers = {name[:-4]: npy_header(archive.open(name)) for name in members}
    shapes = {name: shape for name, (shape, _, dtype) in headers.items() if dtype.kind in "iuf"}
    if not any(shapes.values()) and any(dtype.hasobject for *_, dtype in headers.values()):
        raise FsrError(
            f"{file} holds pickled objects, which could run code when loaded. "
            "Save one array of numbers, with NaN where a value is missing."
        )
    return shapes


def load_array(file: str, name: str, shape: tuple[int, ...]) -> np.ndarray:
    require_loadable(file, 8 * math.prod(shape))
    with Path(file).open("rb") as content, PARSING:
        return np.load(content)[name] if name else npy.read_array(content)


def npy_header(content: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, whether the axes are stored in reverse, and the type."""
    is_first_version = npy.read_magic(content) == (1, 0)
    read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    with PARSING:
        return read(content)
