"""A take's pictures as a video file."""

import io
from collections.abc import Sequence

from fsr.core.extras import import_extra
from fsr.live.frames import FPS, Jpeg


def encode_video(pictures: Sequence[Jpeg]) -> bytes:
    """MP4, with one frame for each of the take's."""
    av, content = import_extra("av", "webcam", "This writes a video"), io.BytesIO()
    with av.open(content, "w", format="mp4") as container:
        stream = container.add_stream("h264", round(FPS), {"preset": "veryfast", "crf": "20"})
        encoder = stream.codec_context
        encoder.width, encoder.height = pictures[0].width, pictures[0].height
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture.rgb(), "rgb24")))
        container.mux(stream.encode())
    return content.getvalue()
