"""The XML and YAML files of OpenCV's FileStorage."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from fsr.corpus import limits
from fsr.corpus.description import FrameLayout
from fsr.corpus.readers.stacks import Array, read_arrays

_TYPES = {"u": "u1", "c": "i1", "w": "u2", "s": "i2", "i": "i4", "f": "f4", "d": "f8"}


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    limits.require_size(file, Path(file).stat().st_size, limits.LOADED_BYTES)
    storage = cv2.FileStorage()
    try:
        if not storage.open(file, cv2.FILE_STORAGE_READ):
            raise ValueError("OpenCV cannot open it")
        # Each time a program appends to a YAML file, it may start another document.
        roots = (storage.root(number) for number in range(limits.RECORDING_FRAMES + 1))
        arrays: dict[str, Array] = {}
        for root in roots:
            if root.empty():
                break
            for name, array in _matrices(root, ""):
                if name in arrays:
                    raise ValueError(f"it uses the name {name} twice")
                arrays[name] = array
        yield from read_arrays(file, arrays, layout, "first")
    except cv2.error as error:
        raise ValueError("OpenCV cannot parse it") from error
    finally:
        storage.release()


def _matrices(node: cv2.FileNode, name: str) -> Iterator[tuple[str, Array]]:
    prefix = f"{name}/" if name else ""
    if node.isSeq() and node.size() and node.at(0).isMap():
        for number in range(node.size()):
            yield from _matrices(node.at(number), f"{prefix}{number}")
    elif node.isMap() and "dt" in (keys := node.keys()):
        sizes = node.getNode("sizes")
        sides = (
            map(sizes.at, range(sizes.size()))
            if "sizes" in keys
            else map(node.getNode, ("rows", "cols"))
        )
        dtype = np.dtype(_TYPES.get(node.getNode("dt").string()[-1], "f8"))
        yield name, Array(tuple(int(side.real()) for side in sides), dtype, node.mat)
    elif node.isMap():
        if len(set(keys)) < len(keys):
            raise ValueError("it uses a name twice")
        for key in keys:
            yield from _matrices(node.getNode(key), prefix + key)
