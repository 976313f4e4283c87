"""The record of stored landmarks, and of colour, in which the tracker finds them."""

import numpy as np

from fsr.core.errors import FsrError
from fsr.corpus.files import TABLE_SUFFIXES, split_sequence
from fsr.corpus.landmark_file import as_described, read_stored
from fsr.corpus.record import Record
from fsr.io import landmarks
from fsr.io.colour import COLOUR_SUFFIXES, colour_files, holds_colour, is_photo, looks_photographic
from fsr.io.damage import reading
from fsr.io.depth import suffix_of
from fsr.io.listing import holds_landmark_frames, landmark_files
from fsr.io.video import video_header
from fsr.prepare.resolving.features import holds_features, shows_depth
from fsr.prepare.resolving.findings import Findings


def resolve(findings: Findings) -> Record | None:
    """None for other input, unless `input` is stated."""
    listing, stated = findings.listing, findings.description.input
    suffix = suffix_of(listing.path.name)
    if findings.array is not None:
        return _stored(findings) if stated or findings.array.shape[1:2] == (21,) else None
    if suffix in landmarks.SUFFIXES if listing.is_file else holds_landmark_frames(listing):
        return _stored(findings)
    if stated:
        return (_video if stated == "video" or suffix in COLOUR_SUFFIXES else _stored)(findings)
    if not holds_colour(listing):
        return None
    # Depth that was saved for viewing gets the depth reader's advice.
    trained = findings.trained.get("input")
    is_wanted = trained in ("landmarks", "video")
    is_video = is_wanted or (trained != "depth" and looks_photographic(listing))
    return _video(findings) if is_video else None


def _stored(findings: Findings) -> Record | None:
    files = landmark_files(findings.listing, findings.description.frames.order)
    if not files and findings.array is None:
        raise FsrError(f"{findings.name} holds no files of landmarks. Correct its path.")
    is_table = findings.listing.is_file and suffix_of(files[0]) in TABLE_SUFFIXES
    may_be_other = is_table and findings.is_open("input")
    try:
        stored = read_stored(findings.name, files, split_sequence(findings.path)[1], findings.array)
    except FsrError as error:
        is_other = isinstance(error, landmarks.NotLandmarksError)
        if may_be_other and (is_other or shows_depth(files[0], findings.description.frames)):
            return None
        raise
    is_empty = np.isnan(stored.points).all()
    if may_be_other:
        # Landmarks in a table serve as ready features too, for those who name or train them so.
        is_ready = findings.description.features or findings.trained.get("input") == "features"
        is_hand = is_empty or landmarks.looks_like_hands(stored.points)
        if not is_hand or (is_ready and holds_features(findings)):
            return None
    findings.measure("input", "landmarks")
    findings.read("camera.fps", stored.fps and round(stored.fps, 2))
    if not stored.frame_size:
        findings.assume("camera.frame_size")
    findings.measure("landmarks.dimensions", findings.trained.get("landmarks.dimensions"))
    has_z = np.nan_to_num(stored.points[..., 2]).any()
    findings.measure("landmarks.dimensions", None if is_empty else 3 if has_z else 2)
    as_described(stored, findings.description, findings.name)  # This asks for frame_size.
    return findings.record("landmarks", files, is_still=len(stored.points) == 1)


def _video(findings: Findings) -> Record:
    """Nothing is tracked here, so that a corpus of video opens at once."""
    files = colour_files(findings.listing, findings.description.frames.order)
    findings.measure("input", "video")
    if not is_photo(files[0]) and not findings.is_stated("camera.fps"):
        with reading(files[0]):
            rate = video_header(files[0]).fps
        findings.read("camera.fps", rate and round(rate, 3))
    findings.measure("landmarks.dimensions", findings.trained.get("landmarks.dimensions", 3))
    return findings.record("video", files, is_still=len(files) == 1 and is_photo(files[0]))
