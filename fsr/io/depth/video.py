"""Lossless 16-bit video, such as FFV1 in Matroska, or an Azure Kinect's recording."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.depth.layout import FrameLayout

_DEPTH_FORMATS = {"gray16le", "gray16be"}


def read(file: str, _: FrameLayout) -> Iterator[np.ndarray]:
    try:
        import av
    except ImportError as error:
        raise FsrError(
            f"{file} is a video, which needs PyAV. In fsr's checkout, run: pip install '.[video]'"
        ) from error
    # An open file, so that FFmpeg takes no name for an address.
    with Path(file).open("rb") as content, av.open(content, "r") as container:
        streams = [s for s in container.streams.video if s.codec_context.pix_fmt in _DEPTH_FORMATS]
        if not streams:
            raise FsrError(
                f"{file} holds no 16-bit grey video, so no depth. Export the depth without loss, "
                "for example with ffmpeg's -c:v ffv1 -pix_fmt gray16le."
            )
        named = [s for s in streams if "depth" in s.metadata.get("title", "").lower()]
        stream = (named or streams)[0]
        stream.codec_context.thread_count = 1
        limits.require_frames(file, stream.frames, stream.height, stream.width)
        promised = _promised_seconds(stream.metadata.get("DURATION"))
        count, end = 0, 0.0
        for frame in container.decode(stream):
            count, end = count + 1, frame.time or 0.0
            yield frame.to_ndarray()
        # A video that was cut short plays without complaint.
        period = 1 / float(stream.guessed_rate or 30)
        if count < stream.frames or end + 1.5 * period < promised:
            raise ValueError(f"it ends early, after {count} frames")


def _promised_seconds(duration: str | None) -> float:
    hours, minutes, seconds = map(float, (duration or "0:0:0").split(":"))
    return 3600 * hours + 60 * minutes + seconds
