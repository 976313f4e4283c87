from fractions import Fraction

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.io.video import colour_frames, depth_frames, frame_rate

av = pytest.importorskip("av")

NOISE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
DEPTH = np.random.default_rng(0).integers(500, 4000, (48, 64), np.uint16)
CODECS = {
    "v.avi": ("mjpeg", "yuvj420p"),
    "v.mkv": ("mjpeg", "yuvj420p"),
    "v.mov": ("mjpeg", "yuvj420p"),
    "v.mp4": ("mpeg4", "yuv420p"),
    "v.gif": ("gif", "rgb8"),
    "depth.avi": ("ffv1", "gray16le"),
    "depth.mkv": ("ffv1", "gray16le"),
}


def encode(path, image, ticks, rate=1000, rotation=0):
    codec, pixels = CODECS[path.name]
    options = {"movflags": "faststart"} if path.suffix in (".mov", ".mp4") else {}
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate, pix_fmt=pixels)
        stream.height, stream.width = image.shape[:2]
        if rotation:
            if not hasattr(stream, "set_display_rotation"):
                pytest.skip("this PyAV cannot note a rotation")
            stream.set_display_rotation(rotation)
        for tick in ticks:
            frame = av.VideoFrame.from_ndarray(image, "bgr24" if image.ndim == 3 else pixels)
            frame.pts, frame.time_base = tick, Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return str(path)


@pytest.mark.parametrize("name", ["v.mkv", "v.mov"])
def test_frames_keep_their_own_times_whatever_rate_is_stated(tmp_path, name):
    times = [0, 33, 70, 400, 1400, 1433]
    video = encode(tmp_path / name, NOISE, times)
    assert [1000 * seconds for seconds, _ in colour_frames(video)] == pytest.approx(times)


def test_a_phones_rotated_video_is_turned_upright(tmp_path):
    upright = np.zeros((48, 32, 3), np.uint8)
    upright[:16, :16] = 255
    video = encode(tmp_path / "v.mov", np.rot90(upright).copy(), [0, 33], rotation=-90)
    assert np.array_equal(next(colour_frames(video))[1] > 127, upright > 127)
    assert next(colour_frames(video, most_rows=24))[1].shape == (24, 16, 3)


@pytest.mark.parametrize("name", CODECS)
def test_the_header_gives_the_rate_and_every_frame_is_read(tmp_path, name):
    video = encode(tmp_path / name, DEPTH if "depth" in name else NOISE, range(12), rate=20)
    assert frame_rate(video) == 20
    assert [20 * seconds for seconds, _ in colour_frames(video)] == pytest.approx(range(12))


def test_a_dropped_frame_is_no_damage(tmp_path):
    ticks = [0, 1, 2, 4, 5]
    times, frames = zip(
        *depth_frames(encode(tmp_path / "depth.avi", DEPTH, ticks, 30)), strict=True
    )
    assert [30 * seconds for seconds in times] == pytest.approx(ticks)
    assert np.array_equal(frames, [DEPTH] * 5)


@pytest.mark.parametrize("name", [name for name in CODECS if name != "v.gif"])
def test_a_video_that_is_cut_short_is_refused(tmp_path, name):
    video = encode(tmp_path / name, DEPTH if "depth" in name else NOISE, range(12), rate=20)
    content = (tmp_path / name).read_bytes()
    for share in np.linspace(0, 0.95, 40):
        (tmp_path / name).write_bytes(content[: int(share * len(content))])
        with pytest.raises(FsrError, match="damaged"):
            list(colour_frames(video))
