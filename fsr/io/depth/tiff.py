"""TIFF images, with one page or many."""

import logging
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import tifffile

from fsr.core import limits
from fsr.core.errors import QuestionError
from fsr.io.depth.arrays import as_frames, frame_axis_of
from fsr.io.depth.layout import FrameLayout, Header

# It logs what `read` reports as an error.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def header(file: str, layout: FrameLayout) -> Header:
    """tifffile saves a (rows, columns, frames) array with a page for each row."""
    with tifffile.TiffFile(file) as tiff, suppress(QuestionError):  # In doubt, pages are frames.
        stacks = _stacks(tiff)
        if len(stacks) == 1 and stacks[0].axes == "QYX" and not stacks[0].is_truncated:
            return Header({"frame_axis": frame_axis_of(file, stacks[0].shape, layout, "first")})
    return Header()


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    with tifffile.TiffFile(file) as tiff:
        limits.require_frames(file, len(tiff.pages))
        # A file that was cut short still opens, with fewer pages.
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        if tiff.filehandle.read(tiff.tiff.offsetsize) != bytes(tiff.tiff.offsetsize):
            raise ValueError("its last pages are missing")
        stacks = _stacks(tiff)
        if any(stack.is_truncated for stack in stacks):
            # ImageJ's large stacks have one page, with the other frames' pixels behind it.
            in_turn = layout.model_copy(update={"frame_axis": layout.frame_axis or "first"})
            for number in range(len(stacks)):
                pixels = np.asarray(tifffile.memmap(file, series=number, mode="r"))
                yield from as_frames(file, pixels, in_turn)
        elif len(stacks) == 1 and stacks[0].axes == "QYX" and layout.frame_axis == "last":
            limits.require_loadable(file, stacks[0].nbytes)
            yield from as_frames(file, stacks[0].asarray(maxworkers=1), layout)
        else:
            yield from _pages(file, tiff)


def _stacks(tiff: tifffile.TiffFile) -> list[tifffile.TiffPageSeries]:
    return list(tiff.series) if tiff.is_shaped or tiff.is_imagej else []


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
