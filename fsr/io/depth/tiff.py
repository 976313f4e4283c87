"""TIFF images, with one page or many."""

import logging
import struct
from collections.abc import Iterator

import numpy as np
import tifffile

from fsr.core import limits
from fsr.io.depth.layout import FrameLayout

# It logs what `read` reports as an error.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)

_FLOATING_POINT_PREDICTOR = 3
_MOST_BYTES_FOR_OPENCV = 2**31 - 1


def read(file: str, _: FrameLayout) -> Iterator[np.ndarray]:
    with tifffile.TiffFile(file) as tiff:
        limits.require_frames(file, len(tiff.pages))
        _require_last_page(tiff)
        for page in tiff.pages:
            assert isinstance(page, tifffile.TiffPage)
            if page.is_reduced:
                continue
            limits.require_frames(file, 1, page.imagelength, page.imagewidth)
            limits.require_loadable(file, page.nbytes)
            if (
                page.compression not in tifffile.TIFF.DECOMPRESSORS
                or page.predictor == _FLOATING_POINT_PREDICTOR
            ):
                yield _decode_with_opencv(file, tiff, page)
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


def _decode_with_opencv(file: str, tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> np.ndarray:
    """tifffile leaves LZW, OpenCV's default, to a large further package."""
    import cv2

    limits.require_size(file, tiff.filehandle.size, _MOST_BYTES_FOR_OPENCV)
    # OpenCV would walk through all pages for each, so in a private map this is made the only one.
    content, form = np.memmap(file, np.uint8, "c"), tiff.tiff
    (tags,) = struct.unpack_from(form.tagnoformat, content.data, page.offset)
    onward_link = page.offset + form.tagnosize + tags * form.tagsize
    struct.pack_into(form.offsetformat, content.data, form.offsetsize, page.offset)
    struct.pack_into(form.offsetformat, content.data, onward_link, 0)
    image = cv2.imdecode(content, cv2.IMREAD_UNCHANGED)
    if image is None:
        raise ValueError(f"page {page.index + 1} cannot be decoded")
    return image
