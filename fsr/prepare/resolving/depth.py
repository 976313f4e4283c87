"""The record of depth frames: their layout, encoding, unit and camera."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from fsr.corpus.depth.clouds import FEWEST_POINTS, is_cloud
from fsr.corpus.depth.encodings import decode
from fsr.corpus.depth.files import DepthFiles, Stored, in_metres, stored_frames
from fsr.corpus.depth.units import MILLIMETRE, to_metres, unit_of
from fsr.corpus.files import FileSource
from fsr.io.depth import read_header, reader_of
from fsr.io.depth.arrays import frame_axis_of
from fsr.io.listing import frame_files
from fsr.prepare.resolving import clouds
from fsr.prepare.resolving.camera import settle_lens
from fsr.prepare.resolving.encoding import infer_encoding
from fsr.prepare.resolving.findings import Findings
from fsr.prepare.resolving.segmented import frame_fits_a_hand, sampled, settle_segmented

_UNIT, _ENCODING = "camera.depth_unit", "frames.encoding"
_SAMPLED_IN_A_STACK = (0, 60, 10)


def resolve(findings: Findings) -> FileSource:
    findings.measure("input", "depth")
    for key in ("camera.saturation", "camera.hand_distance", "frames.transposed"):
        findings.assume(key)
    files, reader, layout = [], None, findings.description.frames
    if findings.array is not None:
        shape = findings.array.shape
        findings.measure("frames.frame_axis", frame_axis_of(findings.name, shape, layout, "first"))
    elif is_cloud((files := frame_files(findings.listing, layout.order))[0]):
        return clouds.resolve(findings, files)
    else:
        reader = reader_of(files[0], layout)
        _read_header(findings, files, reader)

    def stored(some: list[str]) -> Iterator[Stored]:
        return stored_frames(findings.name, some, findings.array, findings.description, reader)

    frames = stored(files)
    opening = list(islice(frames, 1 if files[1:] else 2))
    is_still = len(files) <= 1 and len(opening) == 1
    if first := next(
        (one for one in chain(opening, frames) if _settle_values(findings, one)), None
    ):
        step = (None,) if files[1:] else _SAMPLED_IN_A_STACK
        some = in_metres(
            findings.name, chain([first], stored(sampled(files))), findings.description
        )
        focal_length = findings.description.camera.build().focal_length
        filled = (one for one in islice(some, *step) if np.count_nonzero(one) >= FEWEST_POINTS)
        fits = (frame_fits_a_hand(one, focal_length) for one in filled)
        settle_segmented(findings, chain([next(fits, False)], fits))
    else:  # This says what is wrong with frames that are not merely empty.
        next(in_metres(findings.name, stored(files), findings.description))
    return findings.source(DepthFiles, files, is_still=is_still, format=reader)


def _read_header(findings: Findings, files: list[str], reader: str) -> None:
    header = read_header(files[0], findings.description.frames, reader)
    for name, value in header.layout.items():
        # In a folder, each frame's array may have a name of its own.
        if name != "variable" or len(files) == 1:
            findings.measure(f"frames.{name}", value)
    if reader == "raw":
        findings.assume("frames.byte_order", "little")
    for name, value in header.camera._asdict().items():
        findings.read(f"camera.{name}", value)
    if header.camera.focal_length and not findings.is_stated("camera.focal_length"):
        findings.measure("camera.depth_offset", 0.0)


def _settle_values(findings: Findings, frame: Stored) -> bool:
    """What the stored numbers stand for, and the lens. False if this frame shows nothing."""
    description, stored = findings.description, frame[1]
    if stored.dtype.kind not in "iuf":
        return False
    encoding = description.frames.encoding or infer_encoding(stored, description.camera)
    depth = decode(stored, encoding)
    values = to_metres(depth, description.camera.model_copy(update={"depth_unit": 1.0}))
    if depth.itemsize == 1 or not values.any():
        return False
    if not encoding and findings.trained.get(_ENCODING) == "kinect1_disparity":
        findings.assume(_ENCODING)
    findings.measure(_ENCODING, None if encoding == "plain" else encoding)
    unit = unit_of(values) if depth.dtype.kind == "f" else MILLIMETRE
    # Metres show in the values, and a Kinect 1 has millimetres. Else a sensor may have its own.
    is_kinect1 = (findings.description.frames.encoding or "").startswith("kinect1")
    if unit != 1 and not is_kinect1 and findings.trained.get(_UNIT) not in (1, MILLIMETRE):
        findings.assume(_UNIT)
    findings.measure(_UNIT, unit)
    rows, columns = depth.shape[:2]
    settle_lens(findings, (rows, columns) if description.frames.transposed else (columns, rows))
    return True
