"""The XML and YAML files of OpenCV's FileStorage."""

import gzip
import io
import posixpath
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from fsr.core import limits
from fsr.io.depth.arrays import Array, read_arrays
from fsr.io.depth.layout import FrameLayout

_TYPES = {"u": "u1", "c": "i1", "w": "u2", "s": "i2", "i": "i4", "f": "f4", "d": "f8"}


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    limits.require_loadable(file, Path(file).stat().st_size)
    content = Path(file).read_bytes()
    if file.lower().endswith(".gz"):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.LOADED_BYTES + 1)
        limits.require_loadable(file, len(content))
    text = content.decode("utf-8-sig", errors="replace")
    storage = cv2.FileStorage()
    try:
        if not storage.open(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY):
            raise ValueError("OpenCV cannot open it")
        # Each time a program appends to a YAML file, it may start another document.
        arrays: dict[str, Array] = {}
        for root in map(storage.root, range(limits.RECORDING_FRAMES + 1)):
            if root.empty():
                break
            for name, node in _matrices(root, ""):
                if name in arrays:
                    raise ValueError(f"it uses the name {name} twice")
                arrays[name] = _array(node, name, text)
        yield from read_arrays(file, arrays, layout)
    except cv2.error as error:
        raise ValueError("OpenCV cannot parse it") from error


def _matrices(node: cv2.FileNode, name: str) -> Iterator[tuple[str, cv2.FileNode]]:
    if node.isSeq() and node.size() and node.at(0).isMap():
        for number in range(node.size()):
            yield from _matrices(node.at(number), posixpath.join(name, str(number)))
    elif node.isMap() and {"dt", "data"} <= set(keys := node.keys()):
        yield name, node
    elif node.isMap():
        if len(set(keys)) < len(keys):
            raise ValueError("it uses a name twice")
        for key in keys:
            yield from _matrices(node.getNode(key), posixpath.join(name, key))


def _array(node: cv2.FileNode, name: str, text: str) -> Array:
    # Such as w, or 3u for three channels.
    dtype = np.dtype(_TYPES.get(node.getNode("dt").string()[-1], "f8"))
    if node.getNode("origin").empty():
        sizes = node.getNode("sizes")
        shape = tuple(int(sizes.at(axis).real()) for axis in range(sizes.size()))
        return Array(shape or _sides(node, "rows", "cols"), dtype, node.mat)
    # An IplImage in XML, as cvSave wrote it. OpenCV no longer loads these.
    shape = _sides(node, "height", "width")

    def load() -> np.ndarray:
        values = ElementTree.fromstring(text).findtext(f"{name}/data", "")
        return np.array(values.split(), dtype).reshape(shape)

    return Array(shape, dtype, load)


def _sides(node: cv2.FileNode, *keys: str) -> tuple[int, ...]:
    return tuple(int(node.getNode(key).real()) for key in keys)
