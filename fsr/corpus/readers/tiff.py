"""TIFF images, with one page or many."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile

from fsr.corpus import limits
from fsr.corpus.description import FrameLayout

# It logs what `read` reports as an error.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)

_FLOATING_POINT_PREDICTOR = 3


def read(file: str, _: FrameLayout) -> Iterator[np.ndarray]:
    with tifffile.TiffFile(file) as tiff:
        limits.require_frames(file, len(tiff.pages))
        _require_last_page(tiff)
        for number, page in enumerate(tiff.pages):
            assert isinstance(page, tifffile.TiffPage)
            if page.is_reduced:
                continue
            limits.require_frames(file, 1, page.imagelength, page.imagewidth)
            limits.require_size(file, page.nbytes, limits.LOADED_BYTES)
            if (
                page.compression not in tifffile.TIFF.DECOMPRESSORS
                or page.predictor == _FLOATING_POINT_PREDICTOR
            ):
                yield _decode_with_opencv(file, number)
            elif page.axes in ("SYX", "ZYX") and page.dtype != np.uint8:
                # tifffile saves a stack of three or four frames as the planes of one page.
                yield from page.asarray(maxworkers=1)
            else:
                yield page.asarray(maxworkers=1)


def _require_last_page(tiff: tifffile.TiffFile) -> None:
    """A file that was cut short still opens, with fewer pages."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if tiff.filehandle.read(tiff.tiff.offsetsize) != bytes(tiff.tiff.offsetsize):
        raise ValueError("its last pages are missing")
    if (tiff.imagej_metadata or {}).get("images", 0) > len(tiff.pages):
        raise ValueError("it has fewer pages than its description says")


def _decode_with_opencv(file: str, number: int) -> np.ndarray:
    """tifffile leaves LZW, OpenCV's default, to a large further package."""
    import cv2

    content = np.memmap(Path(file), np.uint8, "r")
    decoded, pages = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, range=(number, number + 1))
    if not decoded:
        raise ValueError(f"page {number + 1} cannot be decoded")
    return pages[0]
