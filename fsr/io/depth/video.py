"""Lossless 16-bit video, such as FFV1 in Matroska, or an Azure Kinect's recording."""

from collections.abc import Iterator

import numpy as np

from fsr.io.depth.layout import FrameLayout
from fsr.io.video import depth_frames


def read(file: str, _: FrameLayout) -> Iterator[np.ndarray]:
    return (frame for _, frame in depth_frames(file))
