"""The Point Cloud Library's .pcd files: ASCII, binary and compressed."""

import struct
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from fsr.core import limits
from fsr.io.depth.decimals import parse_numbers
from fsr.io.depth.layout import FrameLayout
from fsr.io.depth.lzf import decompress

_MOST_HEADER_LINES = 100
_LONGEST_HEADER_LINE = 10_000


def read(file: str, _: FrameLayout) -> Iterator[np.ndarray]:
    """Yield the one cloud as (3, rows, columns) coordinates. An unorganised cloud has one row."""
    path = Path(file)
    limits.require_loadable(file, path.stat().st_size)
    with path.open("rb") as content:
        header = _read_header(content)
        (width,) = map(int, header.get("WIDTH") or header["POINTS"])
        (height,) = map(int, header.get("HEIGHT", ["1"]))
        if (
            min(width, height) < 0
            or int(header.get("POINTS", [width * height])[0]) != width * height
        ):
            raise ValueError("POINTS is not WIDTH × HEIGHT")
        limits.require_frames(file, 1, height, width)
        points = _read_points(file, content, header, width * height)
    yield points.reshape((3, height, width) if min(height, width) > 1 else (3, 1, height * width))


def _read_header(content: BinaryIO) -> dict[str, list[str]]:
    header = {}
    lines = iter(lambda: content.readline(_LONGEST_HEADER_LINE), b"")
    for line in islice(lines, _MOST_HEADER_LINES):
        key, *values = line.decode("latin-1").lower().split() or [""]
        header[key.upper()] = values
        if key == "data":
            break
    if "DATA" not in header or not {"x", "y", "z"} <= set(header.get("FIELDS", [])):
        raise ValueError("its header lacks DATA, or FIELDS with x, y and z")
    return header


def _read_points(
    file: str, content: BinaryIO, header: dict[str, list[str]], count: int
) -> np.ndarray:
    """(3, count) coordinates."""
    names = header["FIELDS"]
    wanted = [names.index(axis) for axis in "xyz"]
    repeats = [int(n) for n in header.get("COUNT", ["1"] * len(names))]
    (encoding,) = header["DATA"]
    if count == 0:
        return np.empty((3, 0), np.float32)
    if encoding == "ascii":
        columns = [sum(repeats[:field]) for field in wanted]
        return _read_text(content.read(Path(file).stat().st_size), columns, sum(repeats), count)
    types = [
        np.dtype(f"<{kind}{size}")
        for kind, size in zip(header["TYPE"], header["SIZE"], strict=True)
    ]
    sizes = [dtype.itemsize * repeat for dtype, repeat in zip(types, repeats, strict=True)]
    if encoding == "binary":
        data = np.fromfile(content, np.uint8)
        starts = [sum(sizes[:field]) for field in wanted]
        strides = [sum(sizes)] * 3
    elif encoding == "binary_compressed":
        data = _decompress(file, content)
        # Field after field, where a binary file has point after point.
        starts = [count * sum(sizes[:field]) for field in wanted]
        strides = [sizes[field] for field in wanted]
    else:
        raise ValueError(f"DATA {encoding} is unknown")
    if len(data) < count * sum(sizes):
        raise ValueError("it has fewer points than its header says")
    return np.array(
        [
            np.ndarray((count,), types[field], data, start, (stride,))
            for field, start, stride in zip(wanted, starts, strides, strict=True)
        ],
        np.float32,
    )


def _read_text(text: bytes, columns: list[int], width: int, count: int) -> np.ndarray:
    values = parse_numbers(text).values
    if len(values) != count * width:
        raise ValueError(f"it has {len(values):,} values, but its header says {count * width:,}")
    return np.array([values[column::width] for column in columns])


def _decompress(file: str, content: BinaryIO) -> np.ndarray:
    packed, unpacked = struct.unpack("<II", content.read(8))
    limits.require_loadable(file, max(packed, unpacked))
    return decompress(content.read(packed), unpacked)
