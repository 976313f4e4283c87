"""Scanned digits: image files, MNIST's IDX files, and NPZ archives such as CMATERdb's."""

import gzip
import zlib
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import cv2
import numpy as np
from numpy.typing import NDArray

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.limits import LOADED_BYTES, require_size

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm")

_LARGEST_SIDE = 128
_PAPER_GRAIN = 0.2
_LEAST_PAPER = 0.5
"""Of an image that is taken for a photograph."""


def read_image(path: Path) -> Floats:
    """Grey levels, shrunk if there are far more pixels than a network looks at."""
    require_size(path, path.stat().st_size, LOADED_BYTES)
    content = np.fromfile(path, np.uint8)
    image = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE) if len(content) else None
    if image is None:
        raise FsrError(f"{path} is damaged or not an image. Save it again, or remove it.")
    if path.suffix.lower() == ".png" and not np.ptp(image):
        # A drawing in one colour on a transparent ground is all in its opacity.
        layers = cv2.imdecode(content, cv2.IMREAD_UNCHANGED)
        image = image if layers is None else np.atleast_3d(layers)[..., -1]
    scale = min(1.0, _LARGEST_SIDE / max(image.shape))
    size = [max(1, round(side * scale)) for side in image.shape[::-1]]
    return _evenly_lit(cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32))


def read_idx(path: Path) -> tuple[NDArray, NDArray]:
    """The images in `path`, and the labels in the file beside it."""
    labels = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
    return _paired(_read_idx_array(path, 3), _read_idx_array(labels, 1), path)


def read_npz(path: Path) -> tuple[NDArray, NDArray]:
    try:
        with ZipFile(path) as archive:
            require_size(path, sum(entry.file_size for entry in archive.filelist), LOADED_BYTES)
        with np.load(path) as arrays:
            if "air_format" in arrays:  # A model that is kept beside its data.
                return np.empty(0), np.empty(0)
            images, labels = arrays["images"], arrays["labels"]
    except (BadZipFile, KeyError, ValueError, zlib.error) as error:
        raise FsrError(
            f"{path} is damaged, or lacks the arrays `images` and `labels`. Save it again."
        ) from error
    if labels.dtype.kind == "f" and (labels == labels.round()).all():
        labels = labels.astype(int)  # The class 7, and not 7.0.
    return _paired(images[..., :3].mean(axis=3) if images.ndim == 4 else images, labels, path)


def as_scans(images: Sequence[NDArray], names: Sequence[str]) -> list[Floats]:
    """Ink 1 on 0, whether it was dark or light. Paper is what covers more of an image."""
    levels = []
    for image, name in zip(images, names, strict=True):
        grey = image.astype(np.float32)
        if not np.ptp(grey) > 0:
            raise FsrError(f"{name} is blank. Remove it.")
        levels.append((grey - grey.min()) / np.ptp(grey))
    light_shares = np.array([(level > 0.5).mean() for level in levels])
    # A bold digit, tightly cropped, can cover half of its image. It goes with the majority.
    on_light = np.where(abs(light_shares - 0.5) > 0.2, light_shares, np.median(light_shares)) > 0.5
    inks = (1 - level if light else level for level, light in zip(levels, on_light, strict=True))
    return [np.where(ink > _PAPER_GRAIN, ink, 0).astype(np.float32) for ink in inks]


def _evenly_lit(grey: Floats) -> Floats:
    """Take away the shading of photographed paper, which would pass for ink."""
    slight = np.ptp(grey) * _PAPER_GRAIN / 2
    edge = np.ones(grey.shape, bool)
    edge[1:-1, 1:-1] = False
    rim = np.sort(grey[edge])
    if rim[-1 - len(rim) // 6] - rim[len(rim) // 6] <= slight / 2:
        return grey
    y, x = np.indices(grey.shape).reshape(2, -1) / max(grey.shape)
    terms = np.column_stack([x**0, x, y, x * x, x * y, y * y])
    levels, paper = grey.ravel(), edge.ravel()
    for _ in range(4):  # From the rim, which is mostly paper, to all that is lit like it.
        light = terms @ np.linalg.lstsq(terms[paper], levels[paper])[0]
        away = np.abs(levels - light)
        paper = away <= np.quantile(away, _LEAST_PAPER)
    if np.ptp(light) <= slight or away[paper].max() > slight / 4:
        return grey
    return (levels - light).reshape(grey.shape).astype(np.float32)


def _paired(images: NDArray, labels: NDArray, path: Path) -> tuple[NDArray, NDArray]:
    if images.ndim != 3 or labels.shape != images.shape[:1]:
        raise FsrError(
            f"{path} has images of the shape {images.shape} and labels of the shape "
            f"{labels.shape}. Give (count, rows, columns) images and one label for each."
        )
    return images, labels


def _read_idx_array(path: Path, dimensions: int) -> NDArray:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            if file.read(4) != bytes([0, 0, 8, dimensions]):
                raise ValueError("not unsigned bytes in that many dimensions")
            shape = np.frombuffer(file.read(4 * dimensions), ">u4", dimensions)
            size = int(shape.prod(dtype=float))
            require_size(path, size, LOADED_BYTES)
            return np.frombuffer(file.read(size), np.uint8).reshape(shape)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise FsrError(f"{path} is cut short or is not an IDX file. Copy it again.") from error
