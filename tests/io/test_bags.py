"""RealSense recordings that Intel's own package wrote, and bags of ROS's camera drivers."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.corpus.camera import Camera
from fsr.prepare.opening import open_corpus
from tests import writers as w
from tests.corpus import scenes as s
from tests.corpus.scenes import open_source
from tests.io.realsense import record

rosbag1 = pytest.importorskip("rosbags.rosbag1")
typesys = pytest.importorskip("rosbags.typesys")

INTEL = Path(record.__file__).parent
RECORDINGS = ["2.55.1.bag", "2.58.4.db3", "2.59.2.db3"]
"""With LZ4, Zstandard and PNG compression."""
METRES = record.frames() * record.UNIT
CAMERA = Camera(record.FOCAL_LENGTH, record.PRINCIPAL_POINT, 0, record.FPS)
DEPTH = "/device_0/sensor_0/Depth_0/image/data"


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_realsense_recording_brings_its_lens_unit_and_rate(tmp_path, name):
    file = shutil.copy(INTEL / name, tmp_path / f"take #1 50%25 żółw{Path(name).suffix.upper()}")
    other = s.described(camera={"focal_length": 400, "depth_unit": 0.00025, "fps": 60})
    for trained in None, other:
        source = open_source(file, trained=trained)
        assert source.camera == CAMERA
        np.testing.assert_allclose(list(source.frames()), METRES, rtol=1e-6)


def test_a_stated_key_comes_first_and_is_noted():
    source = open_source(INTEL / RECORDINGS[0], s.described(camera={"fps": 11}))
    assert (source.fps, source.camera.focal_length) == (11, record.FOCAL_LENGTH)
    assert "fps = 11.0 is stated, and overrides a recording's own 15.0" in source.notes[0]


def test_realsenses_ply_gives_the_frame_that_it_was_made_of():
    source = open_source(INTEL / "2.59.2.ply")
    (frame,) = source.frames()
    np.testing.assert_allclose(frame[frame > 0], METRES[0][METRES[0] > 0], rtol=1e-6)
    assert source.camera.focal_length == pytest.approx(record.FOCAL_LENGTH, abs=0.01)


def edited(file, edit):
    """Intel's bag, with `edit(topic, messages)` giving each topic's new name and messages."""
    with rosbag1.Reader(INTEL / RECORDINGS[0]) as old, rosbag1.Writer(file) as new:
        for one in old.connections:
            topic, messages = edit(one.topic, [raw for *_, raw in old.messages([one])])
            copy = new.add_connection(topic, one.msgtype, msgdef=one.msgdef.data, md5sum=one.digest)
            for number, raw in enumerate(messages):
                new.write(copy, number, raw)
    return file


def older(topic, messages):
    return topic.replace("_Units", " Units"), [m[:-4] if topic == DEPTH else m for m in messages]


def without_options(topic, messages):
    return topic, [] if "option" in topic else messages


@pytest.mark.parametrize("edit", [older, without_options])
def test_the_unit_is_the_frames_own_or_else_the_sensors(tmp_path, edit):
    np.testing.assert_allclose(s.read(edited(tmp_path / "a.bag", edit)), METRES, rtol=1e-6)


def test_a_recording_that_kept_every_other_frame_has_half_the_rate(tmp_path):
    file = edited(tmp_path / "a.bag", lambda topic, messages: (topic, messages[::2]))
    assert open_source(file).fps == record.FPS / 2


def test_a_recording_without_depth_is_named(tmp_path):
    file = edited(tmp_path / "a.bag", lambda topic, raw: (topic, [] if topic == DEPTH else raw))
    with pytest.raises(FsrError, match=r"a\.bag holds no depth stream.*Infrared"):
        s.read(file)


def test_a_recording_that_was_never_stopped_is_named(tmp_path):
    before, key, after = (INTEL / RECORDINGS[0]).read_bytes().partition(b"index_pos=")
    (tmp_path / "a.bag").write_bytes(before + key + bytes(8) + after[8:])
    with pytest.raises(FsrError, match=r"not stopped properly.*reindex"):
        s.read(tmp_path / "a.bag")


@given(st.sampled_from(RECORDINGS), st.floats(0, 0.99))
def test_a_recording_that_is_cut_short_is_refused(tmp_path_factory, name, share):
    file, content = tmp_path_factory.mktemp("bags") / name, (INTEL / name).read_bytes()
    file.write_bytes(content[: int(share * len(content))])
    with pytest.raises(FsrError, match=f"{name} is damaged"):
        s.read(file)


@pytest.mark.parametrize("name", RECORDINGS)
@pytest.mark.parametrize("limit", ["RECORDING_FRAMES", "FRAME_PIXELS"])
def test_the_limits_hold(monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(FsrError, match="limit"):
        s.read(INTEL / name)


def test_each_recording_of_a_corpus_keeps_its_own_camera(tmp_path):
    w.pngs(tmp_path / "kinect", s.scene(1, 424, 512))
    rows = f"kinect,I,AB,train\n{INTEL / RECORDINGS[0]},I,AB,train\n"
    (tmp_path / "manifest.csv").write_text("path,signer,label,split\n" + rows)
    kinect, realsense = (recording.source for recording in open_corpus(tmp_path).recordings)
    assert (kinect.camera.focal_length, kinect.fps, realsense.camera) == (365.7, 30, CAMERA)
    np.testing.assert_array_equal(list(kinect.frames()), s.metres(s.scene(1, 424, 512)))
    np.testing.assert_allclose(list(realsense.frames()), METRES, rtol=1e-6)


def driver_bag(file, encoding, frames, cameras, image="image_rect_raw"):
    """At 10 frames a second, with padding after each row."""
    store = typesys.get_typestore(typesys.Stores.ROS1_NOETIC)
    types = {name.rpartition("/")[2]: kind for name, kind in store.types.items()}
    header = types["Header"](0, store.types["builtin_interfaces/msg/Time"](0, 0), "")
    lens, box = (
        np.array([52, 0, 31, 0, 54, 23, 0, 0, 1.0]),
        types["RegionOfInterest"](0, 0, 0, 0, 0),
    )
    info = types["CameraInfo"](header, 48, 64, "", lens, lens, lens, np.zeros(12), 0, 0, box)
    rows = [np.pad(frame, [(0, 0), (0, 2)]).view(np.uint8) for frame in frames]
    images = [types["Image"](header, 48, 64, encoding, 0, len(x[0]), x.ravel()) for x in rows]
    with rosbag1.Writer(file) as bag:
        for camera in cameras:
            for name, messages in {"camera_info": [info], image: images}.items():
                kind = messages[0].__msgtype__
                topic = bag.add_connection(f"{camera}/{name}", kind, typestore=store)
                for number, message in enumerate(messages):
                    bag.write(topic, number * 10**8, store.serialize_ros1(message, kind))
    return file


@pytest.mark.parametrize(
    ("encoding", "frames"), [("16UC1", s.scene()), ("32FC1", w.with_nan(s.scene()).astype("f4"))]
)
def test_a_ros_drivers_bag(tmp_path, encoding, frames):
    cameras = ["/camera/depth", "/camera/aligned_depth_to_color"]
    source = open_source(driver_bag(tmp_path / "a.bag", encoding, frames, cameras))
    assert source.camera == Camera(53, (31, 23), 0, 10)
    np.testing.assert_array_equal(list(source.frames()), s.metres(s.scene()))


@pytest.mark.parametrize("topic", ["/zed/depth/depth_registered", "/oak/stereo/image_raw"])
def test_other_drivers_name_their_depth_in_other_ways(tmp_path, topic):
    camera, _, image = topic.rpartition("/")
    source = open_source(driver_bag(tmp_path / "a.bag", "16UC1", s.scene(), [camera], image))
    assert source.camera == Camera(53, (31, 23), 0, 10)
    np.testing.assert_array_equal(list(source.frames()), s.metres(s.scene()))


def test_one_of_two_cameras_is_asked_for(tmp_path):
    file = driver_bag(tmp_path / "a.bag", "16UC1", s.scene(), ["/left/depth", "/right/depth"])
    with pytest.raises(FsrError, match='variable = "/left/depth/image_rect_raw"'):
        s.read(file)
    assert len(s.read(file, frames={"variable": "/right/depth/image_rect_raw"})) == 5
