"""OpenEXR images, as renderers and some depth cameras' programs write them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.core.extras import import_extra
from fsr.io.depth.arrays import Array, read_arrays
from fsr.io.depth.layout import FrameLayout


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    exr = import_extra("OpenEXR", "exr", f"{file} is an EXR image")
    with Path(file).open("rb") as content:
        for part in exr.File(content, header_only=True).parts:
            first, last = part.header["dataWindow"]
            width, height = (last.astype(int) - first + 1).tolist()
            limits.require_frames(file, 1, height, width)
            limits.require_loadable(file, 4 * width * height * len(part.header["channels"]))
    with Path(file).open("rb") as content:
        parts = exr.File(content, separate_channels=True).parts
    channels = {name: one.pixels for part in parts for name, one in part.channels.items()}
    if not channels:
        raise ValueError("its pixels cannot be decoded")
    names = list(channels) if layout.variable else _may_be_depth(channels)
    arrays = {n: Array(channels[n].shape, channels[n].dtype, channels[n].view) for n in names}
    yield from read_arrays(file, arrays, layout)


def _may_be_depth(channels: dict[str, np.ndarray]) -> list[str]:
    """The standard's Z. Other programs write the depth as grey, or into one colour."""
    if standard := [name for name in channels if name.rpartition(".")[2].upper() == "Z"]:
        return standard
    filled = [n for n, pixels in channels.items() if n.rpartition(".")[2] != "A" and pixels.any()]
    distinct = {channels[name].tobytes(): name for name in filled}
    return list(distinct.values()) or list(channels)[:1]
