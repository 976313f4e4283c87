"""Tell colour, in which the tracker finds landmarks, from depth, and make its record."""

import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fsr.core.errors import FsrError
from fsr.corpus.files import FileSource
from fsr.frontends.landmarks.sources import VideoFile
from fsr.io.colour import COLOUR_SUFFIXES, VIDEO_SUFFIXES, colour_files, is_photo, read_photo
from fsr.io.damage import reading
from fsr.io.depth import READERS, suffix_of
from fsr.io.depth.images import is_viewing_image
from fsr.io.folders import Listing
from fsr.io.listing import frame_files, is_sidecar
from fsr.io.video import video_header
from fsr.prepare.resolving.findings import Findings

TRACKED = ("landmarks", "video")
"""The inputs that one model serves alike."""
_PIXELS_SAMPLED = 50_000
_PALETTE = 256


def resolve(findings: Findings) -> FileSource | None:
    """Of what holds no stored landmarks. None for other input, unless `input` is stated."""
    if findings.description.input:
        return _video(findings)
    if findings.array is not None or not _holds_colour(findings.listing):
        return None
    # Depth that was saved for viewing gets the depth reader's advice.
    trained = findings.trained.get("input")
    is_video = trained in TRACKED or (trained != "depth" and _looks_photographic(findings.listing))
    return _video(findings) if is_video else None


def _video(findings: Findings) -> FileSource:
    """Nothing is tracked here, so that a corpus of video opens at once."""
    files = colour_files(findings.listing, findings.description.frames.order)
    findings.measure("input", "video")
    findings.retract("camera.frame_size")
    if not is_photo(files[0]):
        with reading(files[0]):
            header = video_header(files[0])
        if header.has_only_depth:
            raise FsrError(
                f"{findings.name} is a depth video, with no colour. Remove it, or correct input "
                "in corpus.toml."
            )
        # A stated rate is no conflict: the frames' own times bring the video to it.
        if not findings.is_stated("camera.fps"):
            findings.read("camera.fps", header.fps and round(header.fps, 3))
    findings.measure("landmarks.dimensions", findings.trained.get("landmarks.dimensions", 3))
    return findings.source(VideoFile, files, is_still=len(files) == 1 and is_photo(files[0]))


def _holds_colour(listing: Listing) -> bool:
    """Whether a recording has 8-bit pictures, and no depth. Damage may raise."""
    try:
        files = frame_files(listing, "number")
    except FsrError:
        files = []
    if files and suffix_of(files[0]) in READERS and _are_depth(files):
        return False
    if not listing.is_file and any(suffix_of(name) in VIDEO_SUFFIXES for name in listing.names):
        return True
    with suppress(FsrError):
        return suffix_of(colour_files(listing, "number")[0]) in COLOUR_SUFFIXES
    return False


def _looks_photographic(listing: Listing) -> bool:
    """Unlike depth that was saved for viewing: as grey, or in the colours of a palette."""
    file = colour_files(listing, "number")[0]
    if suffix_of(file) not in READERS:
        return True
    if not is_photo(file):
        return video_header(file).pixel_formats != {"gray"}
    pixels = read_photo(file).reshape(-1, 3)
    sample = pixels[:: len(pixels) // _PIXELS_SAMPLED + 1]
    # Longer palettes, and two bytes of depth, leave one of the three colours out.
    return len(np.unique(sample, axis=0)) > _PALETTE and bool(sample.min(axis=1).any())


def _are_depth(files: Sequence[str]) -> bool:
    with reading(files[0]):
        if READERS[suffix_of(files[0])] == "video":
            return video_header(files[0], "video").has_depth
        if READERS[suffix_of(files[0])] == "tiff":
            return not _is_colour_tiff(files[0])
        # Colour and depth may take turns within one series. A lone small text is a note.
        return not all(map(is_viewing_image if files[1:] else is_sidecar, files[:2]))


def _is_colour_tiff(file: str) -> bool:
    from PIL import Image

    warnings.filterwarnings("ignore", "Corrupt EXIF")  # Reading it will say what is wrong.
    with suppress(OSError), Image.open(file, formats=["TIFF"]) as picture:
        return picture.mode in ("RGB", "RGBA") and not getattr(picture, "is_animated", False)
    return False
