"""Hold a corpus's tracks in bounded memory."""

import math
import weakref
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import SEEK_END
from tempfile import TemporaryFile, gettempdir
from threading import Lock
from typing import IO, Any

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError

_MOST_BYTES_IN_MEMORY = 2**28


class Shelf:
    """Leaves the first tracks in memory, and moves the rest to a temporary file."""

    def __init__(self) -> None:
        self._room = _MOST_BYTES_IN_MEMORY
        self._lock = Lock()

    def keep(self, track: Floats) -> "Track":
        if track.nbytes <= self._room:
            self._room -= track.nbytes
            return track
        with self._lock:
            offset = self._file.seek(0, SEEK_END)
            try:
                self._file.write(track.tobytes())
                self._file.flush()
            except OSError as error:
                with suppress(OSError):
                    self._file.close()
                raise FsrError(
                    f"The features of so large a corpus wait in {gettempdir()}, which cannot take "
                    f"them ({error.strerror}). Set TMPDIR to a folder with more room."
                ) from error
        return ShelvedTrack(self, offset, track.shape)

    def read(self, offset: int, shape: tuple[int, ...]) -> Floats:
        with self._lock:
            self._file.seek(offset)
            content = self._file.read(math.prod(shape) * np.dtype(np.float32).itemsize)
        # Kernels would be compiled a second time for an array that is read-only.
        return np.frombuffer(bytearray(content), np.float32).reshape(shape)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile(prefix="fsr-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


@dataclass(frozen=True, slots=True, eq=False)
class ShelvedTrack:
    shelf: Shelf
    offset: int
    shape: tuple[int, ...]

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return self.shelf.read(self.offset, self.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another machine gets the values, since it cannot read the file."""
        return np.asarray, (np.asarray(self),)


Track = Floats | ShelvedTrack
"""(frames, features). Its length and shape cost nothing, and `np.asarray` gives its values."""
