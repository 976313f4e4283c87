"""Video files, of colour or of 16-bit depth, through PyAV."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.extras import import_extra
from fsr.core.limits import require_frames

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

TimedFrame = tuple[float, np.ndarray]
"""Seconds since the video began, and the image, turned upright as a phone notes it."""

_DEPTH_FORMATS = {"gray16le", "gray16be"}
_INFRARED = re.compile(r"(?<![a-z])(ir|infra.?red)(?![a-z])", re.IGNORECASE)


def depth_header(file: str) -> tuple[float | None, tuple[int, int], dict[str, bytes]]:
    """The depth's frames a second, its width and height, and the attached files by name."""
    with _open(file) as container:
        stream = _depth_stream(file, container)
        attachments = container.streams.attachments
        attached = {one.metadata.get("filename", ""): one.data for one in attachments}
        decoder = stream.codec_context
        return _rate(stream), (decoder.width, decoder.height), attached


def depth_frames(file: str) -> Iterator[TimedFrame]:
    """(rows, columns) of uint16, from lossless video or an Azure Kinect's recording."""
    with _open(file) as container:
        stream = _depth_stream(file, container)
        decoder = stream.codec_context
        decoder.thread_count = 1
        require_frames(file, stream.frames, decoder.height, decoder.width)
        turn = None
        for seconds, frame in _decode(file, container, stream):
            turn = turn or _turn_of(frame)
            yield seconds, turn.apply(frame.to_ndarray())


def colour_frames(
    file: str, most_rows: int | None = None, order: str = "bgr24", threads: int = 0
) -> Iterator[TimedFrame]:
    """(rows, columns, 3) as a player shows it, shrunk to `most_rows` in the same pass.

    0 `threads` stands for one a core.
    """
    with _open(file, "webcam") as container:
        from av.video.reformatter import VideoReformatter

        stream, convert = container.streams.video[0], VideoReformatter().reformat
        decoder = stream.codec_context
        decoder.thread_type, decoder.thread_count = "AUTO", threads
        require_frames(file, 1, decoder.height, decoder.width)
        turn = None
        for number, (seconds, frame) in enumerate(_decode(file, container, stream)):
            # A browser may change the size midway. Later frames are fitted into the first.
            turn, stretch = turn or _turn_of(frame), float(stream.sample_aspect_ratio or 1)
            size = np.array([frame.width * stretch, frame.height])
            shown = size[::-1] if turn.is_transposed else size
            if not number:
                first = shown * min(1, (most_rows or shown[1]) / shown[1])
                columns, rows = _whole(first)
                require_frames(file, 1, rows, columns)
            width, height = _whole(size * (first / shown).min())
            image = convert(frame, width, height, order, interpolation="FAST_BILINEAR")
            yield seconds, _centred(turn.apply(image.to_ndarray()), columns, rows)


def _whole(size: np.ndarray) -> list[int]:
    return [max(1, round(side)) for side in size.tolist()]


def _centred(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """On black, where it is smaller."""
    spare = max(height - image.shape[0], 0), max(width - image.shape[1], 0), 0
    return np.pad(image, [(gap // 2, gap - gap // 2) for gap in spare]) if any(spare) else image


class VideoHeader(NamedTuple):
    fps: float | None
    seconds: float
    """0 if the header does not say."""
    pixel_formats: frozenset[str]

    @property
    def has_depth(self) -> bool:
        return not self.pixel_formats.isdisjoint(_DEPTH_FORMATS)

    @property
    def has_only_depth(self) -> bool:
        return self.has_depth and self.pixel_formats <= _DEPTH_FORMATS


def video_header(file: str, extra: str = "webcam") -> VideoHeader:
    with _open(file, extra) as container:
        first, formats = container.streams.video[0], map(_pixel_format, container.streams.video)
        seconds = _stated_end(container, first) - (first.start_time or 0) * float(
            first.time_base or 0
        )
        return VideoHeader(_rate(first), max(seconds, 0), frozenset(filter(None, formats)))


class _Turn(NamedTuple):
    is_transposed: bool = False
    flips_x: bool = False
    flips_y: bool = False

    def apply(self, image: np.ndarray) -> np.ndarray:
        import cv2  # Ten times as fast at this as NumPy.

        image = cv2.transpose(image) if self.is_transposed else image
        image = cv2.flip(image, 1) if self.flips_x else image
        return cv2.flip(image, 0) if self.flips_y else image


def _turn_of(frame: "VideoFrame") -> _Turn:
    """By the display matrix, in which a phone notes how it was held, and may mirror a selfie."""
    if not (matrix := frame.side_data.get("DISPLAYMATRIX")):
        return _Turn()
    (x_to_x, x_to_y, _), (y_to_x, y_to_y, _), _ = (
        np.frombuffer(bytes(matrix), np.int32).reshape(3, 3).tolist()
    )
    if abs(x_to_y) > abs(x_to_x):
        return _Turn(True, y_to_x < 0, x_to_y < 0)
    return _Turn(False, x_to_x < 0, y_to_y < 0)


@contextmanager
def _open(file: str, extra: str = "video") -> Iterator["InputContainer"]:
    av = import_extra("av", extra, f"{file} is a video")
    # An open file and no protocol, so that FFmpeg follows no name or playlist to an address.
    options = {"protocol_whitelist": "none"}
    damaged = f"{file} is damaged or is not a video. Export it again."
    with Path(file).open("rb") as content:
        try:
            with av.open(content, "r", container_options=options) as container:
                streams = container.streams.video
                if not (streams and all(stream.codec_context for stream in streams)):
                    raise FsrError(damaged)
                yield container
        except (av.FFmpegError, OSError) as error:
            raise FsrError(damaged) from error


def _depth_stream(file: str, container: "InputContainer") -> "VideoStream":
    streams = [s for s in container.streams.video if _pixel_format(s) in _DEPTH_FORMATS]
    titled = [(stream, stream.metadata.get("title", "")) for stream in streams]
    named = [stream for stream, title in titled if "depth" in title.lower()]
    if depths := named or [stream for stream, title in titled if not _INFRARED.search(title)]:
        return depths[0]
    if streams:
        raise FsrError(f"{file} holds infrared, but no depth. Record with the depth turned on.")
    raise FsrError(
        f"{file} holds no 16-bit grey video, only colour or colourised depth. Export the raw depth "
        "without loss, for example with ffmpeg's -c:v ffv1 -pix_fmt gray16le."
    )


def _pixel_format(stream: "VideoStream") -> str | None:
    return pixels.name if (pixels := stream.codec_context.format) else None


def _rate(stream: "VideoStream") -> float | None:
    # Browsers state no rate, and FFmpeg then offers that of their millisecond clock.
    return float(rate) if (rate := stream.guessed_rate) and rate < 1000 else None


def _decode(
    file: str, container: "InputContainer", stream: "VideoStream"
) -> Iterator[tuple[float, "VideoFrame"]]:
    """Raises at the end of a video that was cut short, which would play without complaint."""
    period, tick = 1 / (_rate(stream) or 30), float(stream.time_base or 0)
    start = (stream.start_time or 0) * tick
    count, seconds, end, is_torn = 0, -period, 0.0, False
    for packet in container.demux(stream):
        if is_torn := packet.is_corrupt:
            break
        for frame in packet.decode():
            # Phones and browsers vary their frame rate, or state a false one.
            stamp = (frame.time or 0.0) - start
            seconds = stamp if stamp > seconds else seconds + period
            count, end = count + 1, max(end, start + seconds + period)
            yield seconds, frame
        if packet.pts is not None:  # The last frame may be shown for long.
            end = max(end, (packet.pts + (packet.duration or 0)) * tick)
    # A count alone cannot tell: AVI counts dropped frames, and MP4 those that were trimmed away.
    is_complete = 0 < stream.frames <= count or end + period / 2 >= _stated_end(container, stream)
    if is_torn or not is_complete:
        raise FsrError(f"{file} is damaged or cut short after {count} frames. Copy it again.")


def _stated_end(container: "InputContainer", stream: "VideoStream") -> float:
    """In seconds, or 0 if the header does not say."""
    tick = float(stream.time_base or 0)
    if container.format.name == "avi":  # FFmpeg fits the duration to what is left of the file.
        return stream.frames * tick
    if stream.frames:
        return ((stream.start_time or 0) + (stream.duration or 0)) * tick
    if "DURATION" in stream.metadata:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
        return 3600 * hours + 60 * minutes + seconds
    # The file's own duration may be that of its sound.
    is_alone = "matroska" in container.format.name and len(container.streams) == 1
    return (container.duration or 0) / 1e6 if is_alone else 0.0
