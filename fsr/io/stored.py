"""The headers of files that hold arrays, which are read before memory is taken for the rest."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Literal, NamedTuple
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from fsr.core.errors import FsrError
from fsr.core.limits import require_loadable
from fsr.core.locks import PARSING

Opener = Callable[[], IO[bytes]]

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


class NumpyArray(NamedTuple):
    """An array in a .npy or .npz, known by its header until it is loaded."""

    file: str
    shape: tuple[int, ...]
    is_reversed: bool
    """Whether its axes are stored in reverse."""
    dtype: np.dtype
    start: int
    opener: Opener

    @property
    def order(self) -> Literal["F", "C"]:
        return "F" if self.is_reversed else "C"

    def load(self) -> np.ndarray:
        require_loadable(self.file, 8 * math.prod(self.shape))
        return next(self.parts([self.shape]))

    def parts(self, shapes: Iterable[tuple[int, ...]]) -> Iterator[np.ndarray]:
        """Arrays of these shapes, as they are stored one after another."""
        with self.opener() as content:
            content.read(self.start)
            for shape in shapes:
                size = math.prod(shape) * self.dtype.itemsize
                if len(values := content.read(size)) < size:
                    raise ValueError("its end is missing")
                yield np.frombuffer(values, self.dtype).reshape(shape, order=self.order)


@contextmanager
def numpy_arrays(file: str) -> Iterator[dict[str, NumpyArray]]:
    """The arrays of numbers in a .npz, or the one in a .npy, named ""."""
    if file.lower().endswith(".npy"):
        yield _of_numbers(file, {"": lambda: Path(file).open("rb")})  # noqa: SIM115
        return
    with ZipFile(file) as archive:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        yield _of_numbers(file, {name[:-4]: partial(archive.open, name) for name in members})


def _of_numbers(file: str, openers: dict[str, Opener]) -> dict[str, NumpyArray]:
    every = {name: _header(file, opener) for name, opener in openers.items()}
    arrays = {name: array for name, array in every.items() if array.dtype.kind in "iuf"}
    is_pickled = any(array.dtype.hasobject for array in every.values())
    if is_pickled and not any(array.shape for array in arrays.values()):
        raise FsrError(
            f"{file} holds pickled objects, which could run code when loaded. Save one array of "
            "numbers, with NaN where a value is missing, or depth frames of differing sizes with "
            "np.savez(file, *frames)."
        )
    return arrays


def _header(file: str, opener: Opener) -> NumpyArray:
    with opener() as content, PARSING:
        is_first_version = npy.read_magic(content) == (1, 0)
        read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        return NumpyArray(file, *read(content), content.tell(), opener)
