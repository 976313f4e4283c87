"""One reader a format. Each has `read(file, layout)`, which yields frames as they are stored.

Where a format leaves choices, `header(file, layout)` makes them, once for each recording.
"""

from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from types import ModuleType

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.io.damage import reading
from fsr.io.depth.layout import FrameLayout, Header

READERS = {
    **dict.fromkeys((".png", ".pgm", ".pfm"), "images"),
    ".exr": "exr",
    **dict.fromkeys((".tif", ".tiff"), "tiff"),
    **dict.fromkeys((".npy", ".npz"), "numpy_files"),
    ".mat": "matlab",
    **dict.fromkeys((".txt", ".csv", ".tsv"), "text"),
    **dict.fromkeys((".xml", ".yml", ".yaml", ".xml.gz", ".yml.gz", ".yaml.gz"), "opencv"),
    **dict.fromkeys((".bin", ".raw", ".dat", ".depth"), "raw"),
    ".pcd": "pcd",
    ".ply": "ply",
    **dict.fromkeys((".bag", ".db3", ".mcap"), "bag"),
    **dict.fromkeys((".mkv", ".avi", ".mov", ".nut"), "video"),
}
UNREAD = {
    ".oni": "an OpenNI recording",
    **dict.fromkeys((".xef", ".xed"), "a Kinect Studio recording"),
    **dict.fromkeys((".svo", ".svo2"), "a ZED recording"),
    ".rrf": "a Royale recording",
    ".r3d": "a Record3D recording",
    **dict.fromkeys((".h5", ".hdf5"), "an HDF5 file"),
    **dict.fromkeys((".jpg", ".jpeg", ".jfif", ".bmp", ".webp", ".gif"), "an 8-bit picture"),
    **dict.fromkeys((".avif", ".heic", ".heif"), "a photograph"),
    **dict.fromkeys((".mp4", ".webm", ".m4v", ".wmv"), "a colour video"),
}
"""What users bring in place of depth frames."""
FEATURE_SUFFIXES = {".htk", ".mfc", ".mfcc", ".fea", ".feat", ".usr", ".prm"}
"""The usual ones. An HTK parameter file may have any other that no reader has."""
CLOUD_SUFFIXES = {".pcd", ".ply"}
STILL_SUFFIXES = {".png", ".pgm", ".pfm", ".exr", *CLOUD_SUFFIXES}
"""Of files that never hold more than one frame."""


def suffix_of(name: str) -> str:
    """In lower case, and with the suffix before a final .gz."""
    lower = name.lower()
    dot = lower.rfind(".", 0, -3 if lower.endswith(".gz") else None)
    return lower[dot:] if dot >= 0 else ""


def read_files(
    files: list[str], layout: FrameLayout, workers: Workers | None = None, reader: str | None = None
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Each stored frame of a recording, with its file and its number there.

    Of several files, each should hold one frame, so no more than two are taken from it.
    """
    workers = workers or Workers(1)
    contents: Iterable[Iterable[np.ndarray]]
    if len(files) == 1:
        contents = [workers.ahead(read_file(files[0], layout, reader))]
    else:
        contents = workers.stream(
            lambda file: list(islice(read_file(file, layout, reader), 2)), files
        )
    for file, frames in zip(files, contents, strict=True):
        yield from ((file, number, stored) for number, stored in enumerate(frames))


def read_file(file: str, layout: FrameLayout, reader: str | None = None) -> Iterator[np.ndarray]:
    """What the file's reader yields, with any failure as a message that names the file."""
    with reading(file):
        yield from _module(reader or _by_suffix(file)).read(file, layout)


def read_header(file: str, layout: FrameLayout, reader: str | None = None) -> Header:
    with reading(file):
        header = getattr(_module(reader or _by_suffix(file)), "header", None)
        return header(file, layout) if header else Header()


def reader_of(file: str, layout: FrameLayout) -> str:
    """MATLAB and Fortran programs call their text matrices .dat, as headerless frames are."""
    reader = _by_suffix(file)
    with reading(file):
        is_text = reader == "raw" and not layout.header_bytes and _module(reader).is_text(file)
    return "text" if is_text else reader


def _module(reader: str) -> ModuleType:
    return import_module(f"{__name__}.{reader}")


def _by_suffix(file: str) -> str:
    if found := UNREAD.get(suffix_of(file)):
        raise FsrError(
            f"{file} is {found}, from which fsr reads no depth. Export the sensor's raw depth, "
            "for example as 16-bit PNG."
        )
    if suffix_of(file) not in READERS:
        raise FsrError(f"{file} is in no depth format. Remove it, or correct input in corpus.toml.")
    return READERS[suffix_of(file)]
