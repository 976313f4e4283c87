"""Write a video again, with a caption in a band below each picture."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fsr.io.video import colour_frames

_MOST_ROWS = 1080
_TICKS = 90_000
_BAND = 0.2  # Of the picture's height.
_PLAIN, _CURRENT, _REMARK = "#f2f2f2", "#ffd23f", "#b9b9b9"


class Caption(NamedTuple):
    before: str = ""
    current: str = ""
    """It stands out from the text around it."""
    after: str = ""
    remark: str = ""


def write_captioned(file: Path, video: Path, caption_at: Callable[[float], Caption]) -> None:
    """As H.264 without sound. Each picture keeps its own time, in seconds."""
    frames = colour_frames(str(video), _MOST_ROWS, "rgb24")
    first = next(frames)
    import av  # Reading has said how to get it.

    height, width = (side - side % 2 for side in first[1].shape[:2])  # As H.264 needs.
    rows = 2 * max(16, round(_BAND * height / 2))
    band = lru_cache(maxsize=1)(partial(_band, width, rows))
    with av.open(str(file), "w", "mp4") as container:
        stream = container.add_stream("h264", options={"preset": "veryfast"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = width, height + rows, "yuv420p"
        encoder.time_base = Fraction(1, _TICKS)
        for seconds, rgb in chain([first], frames):
            picture = np.vstack([rgb[:height, :width], band(caption_at(seconds))])
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = round(seconds * _TICKS), encoder.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _band(width: int, height: int, caption: Caption) -> np.ndarray:
    from matplotlib import get_data_path
    from PIL import Image, ImageDraw, ImageFont

    def font(size: float, text: str) -> ImageFont.FreeTypeFont:
        file = Path(get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf")
        length = ImageFont.truetype(file, size).getlength(text)
        return ImageFont.truetype(file, max(4, size * min(1, 0.94 * width / (length + 1))))

    image = Image.new("RGB", (width, height), "#161616")
    pen, parts = ImageDraw.Draw(image), caption[:3]
    large = font(0.5 * height, "".join(parts))
    left = (width - large.getlength("".join(parts))) / 2
    for text, colour in zip(parts, (_PLAIN, _CURRENT, _PLAIN), strict=True):
        pen.text((left, 0.6 * height), text, colour, large, "ls")
        left += large.getlength(text)
    small = font(0.2 * height, caption.remark)
    pen.text((width / 2, 0.91 * height), caption.remark, _REMARK, small, "ms")
    return np.asarray(image)
