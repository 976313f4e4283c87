"""LZF, in which PCL compresses clouds. Python's bindings for it hold the interpreter lock."""

import numpy as np

from fsr.core.jit import kernel

_LITERALS = 32
_LONG_MATCH = 7


def decompress(packed: bytes, size: int) -> np.ndarray:
    """The `size` bytes that were packed."""
    unpacked = np.empty(size, np.uint8)
    if not _unpack(np.frombuffer(packed, np.uint8), unpacked):
        raise ValueError("its points cannot be decompressed")
    return unpacked


@kernel
def _unpack(packed: np.ndarray, unpacked: np.ndarray) -> bool:
    """Each step copies bytes, either from the input or from earlier output."""
    at = done = 0
    while at + 1 < len(packed):
        control = int(packed[at])
        at += 1
        if control < _LITERALS:
            length = control + 1
            if at + length > len(packed) or done + length > len(unpacked):
                return False
            for step in range(length):
                unpacked[np.uint64(done + step)] = packed[np.uint64(at + step)]
            at += length
        else:
            length = (control >> 5) + 2
            if control >> 5 == _LONG_MATCH and at + 1 < len(packed):
                length += packed[at]
                at += 1
            origin = done - (control % _LITERALS << 8) - packed[at] - 1
            at += 1
            if origin < 0 or done + length > len(unpacked):
                return False
            for step in range(length):
                unpacked[np.uint64(done + step)] = unpacked[np.uint64(origin + step)]
        done += length
    return done == len(unpacked)
