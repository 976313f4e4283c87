"""Binary frames without a header, whose layout `corpus.toml` gives."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError, QuestionError
from fsr.io.depth.layout import FrameLayout, Header

_HEAD_BYTES = 4096
# The start of UTF-16, or numbers among nothing but UTF-8's printable characters.
_TEXT = re.compile(rb'\xff\xfe[ -~]\0|(?=[^\0]*\d"?[\s,;]+"?\d)[\t\n\r -\xf4]+\Z')
_VALUES_SAMPLED = 2000
_DEPTHS = (0.01, 100_000)
"""In metres or in millimetres."""


def is_text(file: str) -> bool:
    with Path(file).open("rb") as content:
        return bool(_TEXT.match(content.read(_HEAD_BYTES)))


def header(file: str, layout: FrameLayout) -> Header:
    """Asks, if the values are not the whole numbers that they would be read as."""
    size = Path(file).stat().st_size - layout.header_bytes
    if "dtype" not in layout.model_fields_set and (floats := _float_type(file, layout, size)):
        order = ', byte_order = "big"' * (floats.byteorder == ">")
        raise QuestionError(
            f"{file} holds {size // floats.itemsize:,} {floats.name} values, with no header. Under "
            f'[frames] in corpus.toml, set dtype = "{floats.name}"{order}, width and height.'
        )
    return Header()


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    size = Path(file).stat().st_size - layout.header_bytes
    if not (layout.width and layout.height):
        raise QuestionError(
            f"{file} is neither an HTK parameter file nor does it state a frame size. Under "
            "[frames] in corpus.toml, set width and height (512 and 424 for a Kinect 2)."
        )
    dtype = np.dtype(layout.dtype).newbyteorder(layout.byte_order or "little")
    pixels = layout.width * layout.height
    count, rest = divmod(size, pixels * dtype.itemsize)
    limits.require_frames(file, count, layout.height, layout.width)
    if rest or count < 1:
        raise FsrError(
            f"{file} has {size:,} bytes of depth, not a whole number of {layout.width}×"
            f"{layout.height} {layout.dtype} frames. Copy it again, or correct width, height, "
            "dtype or header_bytes under [frames] in corpus.toml."
        )
    shape = (layout.width, layout.height) if layout.transposed else (layout.height, layout.width)
    with Path(file).open("rb") as content:
        content.seek(layout.header_bytes)
        for _ in range(count):
            yield np.fromfile(content, dtype, pixels).reshape(shape)


def _float_type(file: str, layout: FrameLayout, size: int) -> np.dtype | None:
    """One under which all values are depths, as pairs of 16-bit depths never are."""
    if size < 8:
        return None
    words = np.memmap(file, "V8", "r", layout.header_bytes, size // 8)
    sample = words[:: len(words) // _VALUES_SAMPLED | 1].tobytes()
    for dtype in map(np.dtype, ("<f4", "<f8", ">f4", ">f8")):
        values = np.frombuffer(sample, dtype)
        # A whole number as float64 has zeros in every other half.
        halves = [half[np.isfinite(half) & (half != 0)] for half in (values[::2], values[1::2])]
        sizes = np.abs(np.concatenate(halves))
        if all(map(len, halves)) and np.mean((sizes > _DEPTHS[0]) & (sizes < _DEPTHS[1])) > 0.99:
            return dtype
    return None
