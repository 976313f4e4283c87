import json
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from fsr.core.errors import FsrError
from fsr.corpus.camera import Camera
from fsr.io.video import colour_frames, depth_frames
from tests.corpus.scenes import described, metres, open_source, scene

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
        stream.codec_context.height, stream.codec_context.width = image.shape[:2]
        if rotation:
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
def test_every_frame_is_read_at_its_time(tmp_path, name):
    video = encode(tmp_path / name, DEPTH if "depth" in name else NOISE, range(12), rate=20)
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


def test_a_gif_from_an_image_editor_keeps_its_uneven_times(tmp_path):
    pictures = [Image.fromarray(np.roll(NOISE, shift, 1)) for shift in range(4)]
    options = {"append_images": pictures[1:], "duration": [50, 200, 30, 900], "loop": 0}
    pictures[0].save(tmp_path / "v.gif", save_all=True, **options)
    times = [seconds for seconds, _ in colour_frames(str(tmp_path / "v.gif"))]
    assert times == pytest.approx([0, 0.05, 0.25, 0.28])


def azure_recording(path, tracks, size=(320, 288)):
    """As k4arecorder lays it out, with a calibration in shares of the 1024×1024 sensor."""
    lenses = {"PV0": [0.4, 0.4, 0.3, 0.6], "D0": [0.5, 0.53125, 0.49, 0.49]}
    cameras = [
        {"Location": f"CALIBRATION_CameraLocation{name}", "Intrinsics": {"ModelParameters": lens}}
        for name, lens in lenses.items()
    ]
    stated = json.dumps({"CalibrationInformation": {"Cameras": cameras}}).encode() + b"\0"
    (frame,) = scene(1, *size[::-1])
    with av.open(str(path), "w") as container:
        streams = [container.add_stream("ffv1", 15, pix_fmt="gray16le") for _ in tracks]
        container.add_attachment("calibration.json", "application/octet-stream", stated)
        for stream, title in zip(streams, tracks, strict=True):
            stream.codec_context.width, stream.codec_context.height = size
            stream.metadata["title"] = title
        for stream, title in zip(streams, tracks, strict=True):
            image = frame if title == "DEPTH" else frame // 2
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "gray16le")))
            container.mux(stream.encode())
    return frame


@pytest.mark.parametrize(
    ("size", "focal_length", "centre"),
    [
        ((640, 576), 501.76, (319.5, 363.5)),
        ((320, 288), 250.88, (159.5, 181.5)),
        ((512, 512), 250.88, (255.5, 271.5)),
    ],
)
def test_an_azure_kinect_recording_brings_its_own_camera(tmp_path, size, focal_length, centre):
    frame = azure_recording(tmp_path / "a.mkv", ["IR", "DEPTH"], size)
    trained = described(camera={"focal_length": 476, "depth_unit": 0.000125, "fps": 60})
    source = open_source(tmp_path / "a.mkv", trained=trained)
    assert source.camera == Camera(focal_length, centre, 0, 15)
    np.testing.assert_array_equal(list(source.frames()), metres([frame]))


def test_infrared_alone_is_not_taken_for_depth(tmp_path):
    azure_recording(tmp_path / "a.mkv", ["IR"])
    with pytest.raises(FsrError, match="infrared, but no depth"):
        list(open_source(tmp_path / "a.mkv").frames())


def test_tags_that_are_not_utf_8_do_not_stop_the_reading(tmp_path):
    video = tmp_path / "a.mkv"
    azure_recording(video, ["DEPTH of Zoe"])
    video.write_bytes(video.read_bytes().replace(b"Zoe", "Zoë".encode("latin-1")))
    assert len(list(depth_frames(str(video)))) == 1
