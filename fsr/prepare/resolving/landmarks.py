"""The record of stored landmarks: their rate, unit and layout, and the hand that spells."""

from contextlib import suppress
from typing import Any

import numpy as np

from fsr.core.errors import FsrError
from fsr.corpus.camera import USUAL_FPS
from fsr.corpus.files import TABLE_SUFFIXES, FileSource
from fsr.frontends.landmarks import coordinates
from fsr.frontends.landmarks.sources import LandmarkFile, read_stored
from fsr.frontends.landmarks.speller import spelling_rows
from fsr.io import landmarks
from fsr.io.colour import COLOUR_SUFFIXES
from fsr.io.depth import suffix_of
from fsr.io.folders import Listing
from fsr.io.landmarks.arrays import framed
from fsr.io.landmarks.clocks import USUAL_RATES
from fsr.io.listing import series_files
from fsr.prepare.resolving.colour import TRACKED
from fsr.prepare.resolving.features import holds_features, shows_depth
from fsr.prepare.resolving.findings import Findings

_FILES_SAMPLED = 8
_LEFT = (
    "A hand that its file calls left is mirrored. MediaPipe's two interfaces name the hands "
    "oppositely, so set mirrored = true or false under [camera] in corpus.toml to decide yourself."
)
_CENTRED = (
    "The points are centred on the hand, so it never travels. Doubled letters, and letters with a "
    "movement, may be misread. Save the points' places in the picture, if you have them."
)
_NO_HAND = (
    "A table has the width of landmarks, but its points are no hand, so it is read as ready "
    'features. Set input = "features" or "landmarks" in corpus.toml.'
)


def resolve(findings: Findings) -> FileSource | None:
    """None for other input, unless `input` is stated as landmarks and the files are no colour."""
    listing, stated = findings.listing, findings.description.input
    suffix = suffix_of(listing.path.name)
    if findings.array is not None:
        return _stored(findings, []) if stated or framed(findings.array.shape) else None
    is_stored = suffix in landmarks.SUFFIXES if listing.is_file else _holds_frames(listing)
    if is_stored or (stated == "landmarks" and suffix not in COLOUR_SUFFIXES):
        if not (
            files := series_files(listing, landmarks.SUFFIXES, findings.description.frames.order)
        ):
            raise FsrError(f"{findings.name} holds no files of landmarks. Correct its path.")
        return _stored(findings, files)
    return None


def _holds_frames(listing: Listing) -> bool:
    """Whether a folder has a file of landmarks for each frame."""
    with suppress(FsrError):
        if len(files := series_files(listing, landmarks.SUFFIXES, "number")) > 1:
            sample = files[:: len(files) // _FILES_SAMPLED + 1]
            return bool(len(landmarks.read_frames(str(listing.path), sample).points))
    return False


def _stored(findings: Findings, files: list[str]) -> FileSource | None:
    """None for a table of other numbers, if those may be meant."""
    is_table = len(files) == 1 and suffix_of(files[0]) in TABLE_SUFFIXES
    may_be_other = findings.is_open("input") and (is_table or not files)
    wanted = findings.trained.get("input")
    if wanted == "landmarks":
        for key in ("up", "by_axis", "hands_at"):
            findings.assume(f"landmarks.{key}")
    try:
        hands = read_stored(findings.path, files, findings.array, findings.description)
    except FsrError as error:
        is_other = isinstance(error, landmarks.NotLandmarksError) and wanted not in TRACKED
        layout = findings.description.frames
        if may_be_other and (is_other or (is_table and shows_depth(files[0], layout))):
            return None
        raise
    if may_be_other and wanted not in TRACKED:
        # Landmarks in a table serve as ready features too, for those who name or train them so.
        is_ready = findings.description.features or wanted == "features"
        if is_ready and holds_features(findings):
            return None
        if not coordinates.is_hand(hands.points):
            if holds_features(findings):
                findings.note(_NO_HAND)
                return None
            if is_table and shows_depth(files[0], findings.description.frames):
                return None
    findings.measure("input", "landmarks")
    _settle_rate(findings, hands)
    _settle_axes(findings, hands)
    return findings.source(LandmarkFile, files, is_still=hands.count == 1, **_hand(findings, hands))


def _settle_rate(findings: Findings, hands: landmarks.Sightings) -> None:
    rate = hands.fps or hands.clock_rate
    findings.read("camera.fps", rate and round(rate, 2))
    findings.assume("camera.fps", USUAL_FPS)
    slowest, fastest = USUAL_RATES
    if rate and not (hands.fps or findings.is_stated("camera.fps") or slowest <= rate <= fastest):
        findings.note(
            f"The times in {findings.name} give {rate:.0f} frames a second, which is assumed to "
            "be the camera's rate. If they are the tracker's own clock, set fps under [camera] "
            "in corpus.toml."
        )


def _settle_axes(findings: Findings, hands: landmarks.Sightings) -> None:
    if hands.frame_size:  # Unlike a stated size, it is this very picture's.
        findings.overrule("camera.frame_size", hands.frame_size)
    findings.read("landmarks.unit", "uniform" if hands.is_uniform else None)
    findings.measure("landmarks.dimensions", findings.trained.get("landmarks.dimensions"))
    if len(hands.points):
        findings.measure("landmarks.dimensions", 3 if hands.points[..., 2].any() else 2)
    if coordinates.are_shares(hands.points, findings.description):
        findings.assume("camera.frame_size")
    elif len(hands.points):
        findings.retract("camera.frame_size")


def _hand(findings: Findings, hands: landmarks.Sightings) -> dict[str, Any]:
    """Choose the hand that spells, check it, and give the details of its record."""
    description, name = findings.description, findings.name
    layout, fps = description.landmarks, description.camera.fps or USUAL_FPS
    scale = coordinates.scale_of(hands.points, description, name)
    points = coordinates.set_upright(hands.points * np.array(scale, np.float32), layout.up)
    rows, is_close = spelling_rows(hands.frames, points, hands.names, fps, layout.side)
    points = points * np.array([1, 1, layout.dimensions != 2], np.float32)
    # Among Holistic's points in another order, the place of a hand holds a face or a body.
    names = set(hands.names.tolist()) if hands.is_by_place else set()
    each = [points[hands.names == own] for own in names] if len(names) > 1 else [points[rows]]
    if not all(map(coordinates.is_hand, each)):
        raise coordinates.not_a_hand(name)
    is_settled = findings.is_stated("landmarks.up")
    turned = None if is_settled else coordinates.require_upright(points[rows], fps, name)
    if hands.count > 1 and coordinates.is_centred(points[rows]):
        findings.note(_CENTRED)
    is_named_left = 2 * np.count_nonzero(hands.names[rows] == "left") > len(rows)
    is_left = is_named_left and _flips_left(findings)
    return {
        "has_hand": bool(len(rows)),
        "rows": np.packbits(np.bincount(rows, minlength=len(points))).tobytes().hex(),
        "scale": list(scale),
        "is_left": bool(is_left),
        "turned": turned,
        "is_close": is_close,
    }


def _flips_left(findings: Findings) -> bool:
    """Whether a hand named left is mirrored. A model gets it as it got those of its training."""
    findings.measure("landmarks.flip_left", findings.trained.get("landmarks.flip_left"))
    if findings.description.camera.mirrored or findings.is_stated("camera.mirrored"):
        findings.measure("landmarks.flip_left", False)
    if (flips := findings.description.landmarks.flip_left) is None:
        findings.note(_LEFT)
    return flips is not False
