"""HTK parameter files (The HTK Book, section 5.10.1)."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError

TICKS_PER_SECOND = 10_000_000
_HEADER = "iihH"
_HEADER_BYTES = 12
_BASE_KIND = 0o77
_USER = 9
_WAVEFORM, _IREFC, _DISCRETE, _LAST_KIND = 0, 5, 10, 11
_COMPRESSED = 0x400
_CHECKSUMMED = 0x1000
_CHECKSUM_MODULUS = 36897
# A compressed file's two float32 vectors are counted as four int16 frames.
_SCALE_FRAMES = 4
_MOST_BYTES = 2**30


@dataclass(frozen=True, slots=True)
class _Header:
    byte_order: str
    frames: int
    period: int
    frame_bytes: int
    kind: int

    @property
    def value_bytes(self) -> int:
        return 2 if self.kind & _COMPRESSED else 4

    @property
    def file_bytes(self) -> int:
        return _HEADER_BYTES + self.frames * self.frame_bytes + 2 * bool(self.kind & _CHECKSUMMED)

    @property
    def is_plausible(self) -> bool:
        return (
            self.frames >= (_SCALE_FRAMES if self.kind & _COMPRESSED else 0)
            and self.frame_bytes > 0
            and self.frame_bytes % self.value_bytes == 0
            and self.kind & _BASE_KIND <= _LAST_KIND
            and self.kind & _BASE_KIND not in (_WAVEFORM, _IREFC, _DISCRETE)
        )


def encode_parameters(features: Floats, fps: float = 30.0) -> bytes:
    """The bytes of a USER file that holds (frames, features) values."""
    frames, width = features.shape
    header = struct.pack(f">{_HEADER}", frames, round(TICKS_PER_SECOND / fps), 4 * width, _USER)
    return header + features.astype(">f4").tobytes()


def read_parameters(path: Path) -> Floats:
    """The (frames, features) values in a file, which may be compressed and checksummed."""
    with path.open("rb") as file:
        header = _parse_header(path, file.read(_HEADER_BYTES))
        body = file.read()
    order = header.byte_order
    if header.kind & _CHECKSUMMED:
        body, (stored,) = body[:-2], struct.unpack(f"{order}H", body[-2:])
        # c ← (65536c + word) mod m over the words is the whole body, as one number, mod m.
        words = np.frombuffer(body, f"{order}u2").astype(">u2").tobytes()
        if int.from_bytes(words) % _CHECKSUM_MODULUS != stored:
            raise FsrError(f"{path} fails its checksum, so it is damaged. Copy or write it again.")
    width = header.frame_bytes // header.value_bytes
    if not header.kind & _COMPRESSED:
        return np.frombuffer(body, f"{order}f4").reshape(-1, width).astype(np.float32)
    scale, shift = np.frombuffer(body, f"{order}f4", count=2 * width).reshape(2, width)
    values = np.frombuffer(body, f"{order}i2")[_SCALE_FRAMES * width :].reshape(-1, width)
    return ((values + shift) / scale).astype(np.float32)


def is_parameter_file(path: Path) -> bool:
    """Whether `path` is a file whose header agrees with its size."""
    try:
        with path.open("rb") as file:
            _parse_header(path, file.read(_HEADER_BYTES))
    except (OSError, FsrError):
        return False
    return True


def _parse_header(path: Path, head: bytes) -> _Header:
    size = path.stat().st_size
    if size < _HEADER_BYTES:
        raise FsrError(f"{path} is too short to be an HTK parameter file. Copy or write it again.")
    # With NATURALWRITEORDER, HTK writes in the machine's own byte order.
    readings = (_Header(order, *struct.unpack(order + _HEADER, head)) for order in "><")
    plausible = [header for header in readings if header.is_plausible]
    if not plausible:
        raise FsrError(
            f"{path} is not an HTK parameter file of feature vectors, and its name ends in no "
            "depth format's suffix. docs/formats.md lists the formats."
        )
    for header in plausible:
        if header.file_bytes == size <= _MOST_BYTES:
            return header
    if size > _MOST_BYTES:
        raise FsrError(f"{path} is larger than {_MOST_BYTES // 2**30} GiB, the limit. Split it.")
    raise FsrError(
        f"{path} has {size:,} bytes, but its HTK header promises {plausible[0].file_bytes:,}. "
        "Copy or write it again."
    )
