"""HTK parameter files."""

import struct
from pathlib import Path

import numpy as np

from fsr.arrays import Floats
from fsr.errors import FsrError

TICKS_PER_SECOND = 10_000_000
_HEADER = struct.Struct(">iihH")
_USER = 9


def encode_parameters(features: Floats, fps: float = 30.0) -> bytes:
    """The bytes of a USER file that holds (frames, features) values."""
    frames, width = features.shape
    header = _HEADER.pack(frames, round(TICKS_PER_SECOND / fps), 4 * width, _USER)
    return header + features.astype(">f4").tobytes()


def read_parameters(path: Path) -> Floats:
    """The (frames, features) values in a file."""
    content = path.read_bytes()
    if len(content) < _HEADER.size:
        raise FsrError(f"{path} is too short to be an HTK parameter file.")
    frames, _, frame_bytes, _ = _HEADER.unpack_from(content)
    if len(content) != _HEADER.size + frames * frame_bytes:
        raise FsrError(f"{path} is not as long as its header says. Copy or write it again.")
    values = np.frombuffer(content, ">f4", offset=_HEADER.size)
    return values.reshape(frames, frame_bytes // 4).astype(np.float32)
