"""Recordings in colour: a video, a photograph, or a folder of photographs as frames."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.core.phrases import some_of
from fsr.io.damage import reading
from fsr.io.depth import suffix_of
from fsr.io.folders import Listing
from fsr.io.listing import (
    series_files,
)
from fsr.io.video import TimedFrame, colour_frames

VIDEO_SUFFIXES = {
    *(".3gp", ".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv"),
}
PHOTO_SUFFIXES = {
    *(".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg"),
    *(".png", ".tif", ".tiff", ".webp"),
}
COLOUR_SUFFIXES = VIDEO_SUFFIXES | PHOTO_SUFFIXES

_PHOTO_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "AVIF", "TIFF")
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif")
_PHOTO_PIXELS = 2**26


def colour_files(listing: Listing, order: str | None = None) -> list[str]:
    """One video, or photographs in their likeliest order."""
    path = listing.path
    if path.is_dir() and (videos := [n for n in listing.names if suffix_of(n) in VIDEO_SUFFIXES]):
        if videos[1:]:
            raise FsrError(
                f"{path} holds several videos: {some_of(videos, 3)}. Give one of them, or list "
                "them all with `fsr index`."
            )
        return [str(path / videos[0])]
    if not (files := series_files(listing, PHOTO_SUFFIXES, order)):
        raise FsrError(f"{path} holds no video and no photographs. Correct its path.")
    return files


def is_photo(file: str) -> bool:
    return suffix_of(file) in PHOTO_SUFFIXES


def read_pictures(files: Sequence[str], fps: float, turns: int = 0) -> Iterator[TimedFrame]:
    """(rows, columns, 3) RGB as a viewer shows it, and then with quarter `turns` against the clock.

    A video has its own times, and photographs come at `fps`.
    """
    photos = ((number / fps, read_photo(file)) for number, file in enumerate(files))
    for seconds, rgb in photos if is_photo(files[0]) else _video_frames(files[0]):
        yield seconds, np.ascontiguousarray(np.rot90(rgb, turns)) if turns else rgb


def _video_frames(file: str) -> Iterator[TimedFrame]:
    with reading(file):
        for number, frame in enumerate(colour_frames(file, order="rgb24", threads=1)):
            require_frames(file, number + 1)  # A browser's video states no length.
            yield frame


def read_photo(file: str) -> np.ndarray:
    """Turned as its EXIF orientation says."""
    from PIL import Image, ImageOps

    with reading(file), Path(file).open("rb") as content:
        start = content.read(32)
    # Phones and chat programs give such files any suffix.
    is_heic = start[4:].startswith(_HEIC_BRANDS) and b"avif" not in start
    if is_heic or suffix_of(file) in (".heic", ".heif"):
        raise FsrError(f"{file} is a HEIC photograph, which fsr cannot read. Export it as JPEG.")
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our own limit is lower.
    with reading(file), Image.open(file, formats=_PHOTO_FORMATS) as photo:
        if photo.width * photo.height > _PHOTO_PIXELS:
            raise FsrError(
                f"{file} has {photo.width}×{photo.height} pixels; the limit for a photograph is "
                f"{_PHOTO_PIXELS:,}. Shrink it."
            )
        if photo.mode.startswith(("I", "F")):
            raise FsrError(
                f"{file} is 16-bit grey, as depth is, and no photograph. Remove it, or correct "
                "input in corpus.toml."
            )
        ImageOps.exif_transpose(photo, in_place=True)
        return np.asarray(photo.convert("RGB"))
