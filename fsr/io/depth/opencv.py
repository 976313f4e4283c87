"""The XML and YAML files of OpenCV's FileStorage."""

import gzip
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from fsr.core import limits
from fsr.io.depth.arrays import Array, read_arrays
from fsr.io.depth.decimals import parse_numbers
from fsr.io.depth.layout import FrameLayout

_TYPES = {"u": "u1", "c": "i1", "w": "u2", "s": "i2", "i": "i4", "f": "f4", "d": "f8"}
# What opens the values of a matrix, unless they are in Base64.
_VALUES = re.compile(rb"dt(?:>\s*<data>(?=\s*[-\d.])|: \S+\s+data: \[)")
_SET_ASIDE = "values at "


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    limits.require_loadable(file, Path(file).stat().st_size)
    text = _inflate(file) if file.lower().endswith(".gz") else Path(file).read_bytes()
    storage = cv2.FileStorage()
    try:
        if not storage.open(_outline(text), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY):
            raise ValueError("OpenCV cannot open it")
        # Each time a program appends to a YAML file, it may start another document.
        roots = (storage.root(number) for number in range(limits.RECORDING_FRAMES + 1))
        arrays: dict[str, Array] = {}
        for root in roots:
            if root.empty():
                break
            for name, node in _matrices(root, ""):
                if name in arrays:
                    raise ValueError(f"it uses the name {name} twice")
                arrays[name] = _array(node, text)
        yield from read_arrays(file, arrays, layout, "first")
    except cv2.error as error:
        raise ValueError("OpenCV cannot parse it") from error
    finally:
        storage.release()


def _inflate(file: str) -> bytes:
    blocks: list[bytes] = []
    with gzip.open(file) as content:
        while block := content.read(2**22):
            blocks.append(block)
            limits.require_loadable(file, sum(map(len, blocks)))
    return b"".join(blocks)


def _outline(text: bytes) -> str:
    """The text with each matrix's values, which OpenCV parses slowly, replaced by their place."""
    parts, end = [], 0
    while opening := _VALUES.search(text, end):
        start = opening.end()
        parts.append(text[end:start])
        end = text.find(b"]" if opening[0].endswith(b"[") else b"</data>", start)
        if end < 0:
            raise ValueError("its end is missing")
        parts.append(f'"{_SET_ASIDE}{start} {end}"'.encode())
    return b"".join([*parts, text[end:]]).decode("utf-8-sig", errors="replace")


def _matrices(node: cv2.FileNode, name: str) -> Iterator[tuple[str, cv2.FileNode]]:
    prefix = f"{name}/" if name else ""
    if node.isSeq() and node.size() and node.at(0).isMap():
        for number in range(node.size()):
            yield from _matrices(node.at(number), f"{prefix}{number}")
    elif node.isMap() and "dt" in (keys := node.keys()):
        yield name, node
    elif node.isMap():
        if len(set(keys)) < len(keys):
            raise ValueError("it uses a name twice")
        for key in keys:
            yield from _matrices(node.getNode(key), prefix + key)


def _array(node: cv2.FileNode, text: bytes) -> Array:
    sizes, data = node.getNode("sizes"), node.getNode("data")
    sides = (
        map(sizes.at, range(sizes.size())) if sizes.isSeq() else map(node.getNode, ("rows", "cols"))
    )
    shape = tuple(int(side.real()) for side in sides)
    kind = node.getNode("dt").string()  # Such as w, or 3u for three channels.
    dtype = np.dtype(_TYPES.get(kind[-1], "f8"))
    first = (data.at(0) if data.isSeq() and data.size() else data).string()
    if not first.startswith(_SET_ASIDE):
        return Array(shape, dtype, node.mat)
    place = slice(*map(int, first.removeprefix(_SET_ASIDE).split()))
    whole_shape = (*shape, int(kind[:-1])) if kind[:-1] else shape
    return Array(shape, dtype, partial(_load, text, place, whole_shape, dtype))


def _load(text: bytes, place: slice, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    values = parse_numbers(text[place], ignored=b",").values.reshape(shape)
    # The largest int32 rounds up and out of range; either way it means missing.
    with np.errstate(invalid="ignore"):
        return values if dtype.kind == "f" else values.astype(dtype)
