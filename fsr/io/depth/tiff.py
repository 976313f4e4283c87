"""TIFF images, with one page or many."""

import logging
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import tifffile

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.depth.arrays import as_frames, infer_frame_axis
from fsr.io.depth.layout import FrameLayout

# It logs what `read` reports as an error.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    with tifffile.TiffFile(file) as tiff:
        limits.require_frames(file, len(tiff.pages))
        # A file that was cut short still opens, with fewer pages.
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        if tiff.filehandle.read(tiff.tiff.offsetsize) != bytes(tiff.tiff.offsetsize):
            raise ValueError("its last pages are missing")
        stacks = tiff.series if tiff.is_shaped or tiff.is_imagej else []
        if any(stack.is_truncated for stack in stacks):
            # ImageJ's large stacks have one page, with the other frames' pixels behind it.
            in_turn = layout.model_copy(update={"frame_axis": layout.frame_axis or "first"})
            for number in range(len(stacks)):
                pixels = np.asarray(tifffile.memmap(file, series=number, mode="r"))
                yield from as_frames(file, pixels, in_turn, "first")
        elif len(stacks) == 1 and _has_frames_last(file, stacks[0], layout):
            limits.require_loadable(file, stacks[0].nbytes)
            yield from as_frames(file, stacks[0].asarray(maxworkers=1), layout, "first")
        else:
            yield from _pages(file, tiff)


def _has_frames_last(file: str, stack: tifffile.TiffPageSeries, layout: FrameLayout) -> bool:
    """tifffile saves a (rows, columns, frames) array with a page for each row."""
    with suppress(FsrError):  # In doubt, the pages are the frames.
        if stack.axes == "QYX":
            return infer_frame_axis(file, stack.shape, layout, "first") == "last"
    return False


def _pages(file: str, tiff: tifffile.TiffFile) -> Iterator[np.ndarray]:
    if (tiff.imagej_metadata or {}).get("images", 0) > len(tiff.pages):
        raise ValueError("it has fewer pages than its description says")
    for page in (page.aspage() for page in tiff.pages):
        if page.is_reduced:
            continue
        limits.require_frames(file, 1, page.imagelength, page.imagewidth)
        limits.require_loadable(file, page.nbytes)
        if page.axes in ("SYX", "ZYX") and page.dtype != np.uint8:
            # tifffile saves a stack of three or four frames as the planes of one page.
            yield from page.asarray(maxworkers=1)
        else:
            yield page.asarray(maxworkers=1)
