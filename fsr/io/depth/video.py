"""Lossless 16-bit video, such as FFV1 in Matroska, or an Azure Kinect's recording."""

import json
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fsr.io.depth.layout import FrameLayout, Header, StatedCamera
from fsr.io.video import depth_frames, depth_header

# By the frames' width and height: the side of the whole sensor in such pixels, and the corner
# at which the frames are cut out of it.
_AZURE_MODES = {
    (640, 576): (1024, (192, 180)),
    (320, 288): (512, (96, 90)),
    (1024, 1024): (1024, (0, 0)),
    (512, 512): (512, (0, 0)),
}


def read(file: str, _: FrameLayout) -> Iterator[np.ndarray]:
    return (frame for _, frame in depth_frames(file))


def header(file: str, _: FrameLayout) -> Header:
    fps, size, attachments = depth_header(file)
    # Other recorders attach nothing, or something else.
    with suppress(LookupError, TypeError, ValueError):
        side, (left, top) = _AZURE_MODES[size]
        stated = json.loads(attachments["calibration.json"].rstrip(b"\0"))
        cameras = {one["Location"]: one for one in stated["CalibrationInformation"]["Cameras"]}
        shares = cameras["CALIBRATION_CameraLocationD0"]["Intrinsics"]["ModelParameters"]
        # They are shares of the sensor, counted from the first pixel's corner.
        cx, cy, fx, fy = (side * share for share in shares[:4])
        centre = round(cx - left - 0.5, 3), round(cy - top - 0.5, 3)
        return Header(camera=StatedCamera(round((fx + fy) / 2, 3), centre, 0.001, fps))
    return Header(camera=StatedCamera(fps=fps))
