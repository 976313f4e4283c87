"""Binary frames without a header, whose layout `corpus.toml` gives."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.depth.layout import FrameLayout


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    size = Path(file).stat().st_size - layout.header_bytes
    if not (layout.width and layout.height):
        raise FsrError(
            f"{file} is neither an HTK parameter file nor does it state a frame size. Under "
            "[frames] in corpus.toml, set width and height (512 and 424 for a Kinect 2)."
        )
    dtype = np.dtype(layout.dtype).newbyteorder(layout.byte_order)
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
