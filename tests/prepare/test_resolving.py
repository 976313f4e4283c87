import json

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.experiments import Output, reproduce
from fsr.io.htk.parameters import encode_parameters
from fsr.prepare.opening import open_corpus, open_recording
from fsr.recognizer import Recognizer
from tests.corpus import scenes
from tests.corpus.scenes import described, metres, read, scene
from tests.prepare.corpora import HEADER, KINECT2, ball, small_corpus
from tests.writers import pngs, video

CROPS = described(camera={"preset": "kinect2"})


def open_source(path, stated=CROPS, trained=None):
    return scenes.open_source(path, stated, trained)


def frames_of(folder, width, height):
    return pngs(folder / "take", scene(1, height, width))


@pytest.mark.parametrize(
    ("size", "camera", "focal_length"),
    [
        ((512, 424), {}, 365.7),
        ((256, 212), {"preset": "kinect2"}, 182.85),
        ((150, 90), {"preset": "kinect2"}, 365.7),
        ((640, 480), {"preset": "kinect1"}, 575),
        ((320, 240), {"preset": "kinect1"}, 287.5),
        ((640, 576), {"focal_length": 504}, 504),
    ],
)
def test_the_camera_follows_the_frames_size(tmp_path, size, camera, focal_length):
    source = open_source(frames_of(tmp_path, *size), described(camera=camera))
    assert source.camera.focal_length == focal_length


@pytest.mark.parametrize(
    "size", [(640, 480), (640, 576), (1920, 1080), (320, 240), (480, 270), (700, 300), (176, 176)]
)
def test_an_unknown_camera_is_asked_for(tmp_path, size):
    for trained in None, described(camera={"preset": "kinect2", "frame_size": [512, 424]}):
        with pytest.raises(FsrError, match=rf"{size[0]}×{size[1]} pixels.*focal_length"):
            open_source(frames_of(tmp_path, *size), None, trained)


def test_a_recording_takes_from_the_model_each_key_that_it_does_not_state(tmp_path):
    camera = {"focal_length": 476, "depth_unit": 0.000125, "mirrored": True, "fps": 60}
    trained = described(input="depth", segmented=True, camera=camera | {"frame_size": [640, 480]})
    (tmp_path / "corpus.toml").write_text("name = 'mine'\n[camera]\nfps = 15")
    found = open_recording(frames_of(tmp_path, 640, 480), trained).description
    assert found.segmented is True
    assert found.camera.model_dump(include=set(camera)) == camera | {"fps": 15}
    with pytest.raises(FsrError, match="focal_length"):
        open_recording(frames_of(tmp_path / "wide", 848, 480), trained)


@pytest.mark.parametrize("unit", [0.001, 0.000125])
def test_metres_show_in_the_values_whatever_the_model_had(tmp_path, unit):
    np.save(tmp_path / "a.npy", metres(scene()))
    source = open_source(tmp_path / "a.npy", trained=described(camera={"depth_unit": unit}))
    np.testing.assert_array_equal(list(source.frames()), metres(scene()))


@pytest.mark.parametrize("segmented", [False, True])
def test_whether_only_a_hand_shows_is_as_in_training(tmp_path, segmented):
    hand = ball(0) * (ball(0) < 1000)
    for path in pngs(tmp_path / "hand", hand), pngs(tmp_path / "scene", ball(0)):
        assert open_source(path, trained=described(segmented=segmented)).segmented is segmented
    assert [open_source(tmp_path / name).segmented for name in ("hand", "scene")] == [True, False]


def test_recordings_in_different_units_are_each_read_in_their_own(tmp_path):
    np.save(tmp_path / "a.npy", metres(scene()))
    np.savez(tmp_path / "b.npz", scene().astype(np.float32))
    (tmp_path / "manifest.csv").write_text(HEADER + "a.npy,I,AB,train\nb.npz,I,AB,train\n")
    (tmp_path / "corpus.toml").write_text(KINECT2)
    corpus = open_corpus(tmp_path)
    assert corpus.inferred["camera.depth_unit"] == "from the files; differs between recordings"
    for recording in corpus.recordings:
        np.testing.assert_array_equal(list(recording.source.frames()), metres(scene()))


def corpus_of(folder, names, description=KINECT2, trained=None):
    (folder / "manifest.csv").write_text(HEADER + "".join(f"{n},I,AB,train\n" for n in names))
    (folder / "corpus.toml").write_text(description)
    return [recording.source for recording in open_corpus(folder, trained).recordings]


def test_a_video_s_own_frame_rate_is_used(tmp_path):
    pytest.importorskip("av")
    rates = [30, 15, *[30] * 12]
    for number, rate in enumerate(rates):
        video(str(tmp_path / f"{number}.mkv"), scene(2), fps=rate)
    pngs(tmp_path / "frames", scene(2))
    trained = described(camera={"fps": 60})
    assert open_source(tmp_path / "1.mkv", trained=trained).fps == 15
    assert (
        open_source(tmp_path / "1.mkv", described(camera={"fps": 20, "focal_length": 400})).fps
        == 20
    )
    names = [f"{number}.mkv" for number in range(len(rates))]
    assert [source.fps for source in corpus_of(tmp_path, names)] == rates
    assert [s.fps for s in corpus_of(tmp_path, ["1.mkv", "frames"], trained=trained)] == [15, 60]


def test_index_leaves_the_frame_rate_to_videos_that_are_added_later(tmp_path, fsr):
    pytest.importorskip("av")
    video(str(tmp_path / "AB_1.mkv"), scene(2), fps=30)
    (tmp_path / "corpus.toml").write_text(KINECT2)
    assert fsr("index . --train '{label}_{take}'").status == 0
    video(str(tmp_path / "AB_2.mkv"), scene(2), fps=15)
    assert open_recording(tmp_path / "AB_2.mkv").fps == 15


def test_whole_frames_of_two_sizes_each_get_their_focal_length(tmp_path):
    names = [pngs(tmp_path / str(n), scene(1, 240 * n, 320 * n)).name for n in (1, 2)]
    sources = corpus_of(tmp_path, names, "camera.preset = 'kinect1'")
    assert [source.camera.focal_length for source in sources] == [287.5, 575]
    with pytest.raises(FsrError, match="320×240 pixels, but the camera is described for 640×480"):
        corpus_of(tmp_path, names, "[camera]\nfocal_length = 476\nframe_size = [640, 480]")


@pytest.mark.parametrize("dtype", ["u2", "i2", "f8"])
def test_a_kinect_1_s_raw_disparity_is_converted(tmp_path, dtype):
    frames = scene()
    disparity = np.rint((3.3309495161 - 1000 / np.maximum(frames, 400)) / 0.0030711016)
    np.save(tmp_path / "a.npy", np.where(frames > 0, disparity, 2047).astype(dtype))
    source = open_source(tmp_path / "a.npy")
    np.testing.assert_allclose(list(source.frames()), metres(frames), rtol=0.005)
    # Without a 2047 the values do not tell, but the model does.
    np.save(tmp_path / "b.npy", np.where(frames > 0, disparity, 0).astype(dtype))
    found = open_source(tmp_path / "b.npy", trained=source.description).frames()
    np.testing.assert_allclose(list(found), metres(frames), rtol=0.005)
    found = open_source(pngs(tmp_path / "plain", frames), trained=source.description).frames()
    np.testing.assert_array_equal(list(found), metres(frames))


@pytest.mark.parametrize("player", [0, 5])
def test_a_kinect_1_s_player_bits_are_dropped(tmp_path, player):
    frames = scene()
    folder = pngs(tmp_path, (frames << 3) + (player * (frames < 1000) * (frames > 0)).astype("u2"))
    source = open_source(folder, trained=described(camera={"depth_unit": 0.00025}))
    np.testing.assert_array_equal(list(source.frames()), metres(frames))
    stated = read(folder, camera={"depth_unit": 0.000125})
    np.testing.assert_allclose(stated, metres(frames), atol=0.001)


@pytest.mark.parametrize(
    "stored", [scene() // 8 * 8, scene() * 16, scene() * 8 + scene(seed=1) % 8]
)
def test_other_values_are_not_taken_for_a_kinect_1_s(tmp_path, stored):
    np.testing.assert_array_equal(read(pngs(tmp_path, stored)), metres(stored))


def test_63_features_that_are_no_hand_are_not_taken_for_landmarks(tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).normal(size=(50, 63)))
    assert open_source(tmp_path / "a.npy").description.input == "features"


def test_index_writes_no_guess_and_keeps_what_was_typed(fsr, tmp_path):
    pngs(tmp_path / "ours/AB/1", ball(0))
    typed = '# Spring\nname = "Lab"\n\n[Camera]\nfocal_length = 400  # measured\n'
    (tmp_path / "ours/corpus.toml").write_text(typed)
    done = fsr("index ours --train '{label}/{take}'")
    assert "camera.depth_unit = 0.001 (from the files)" in done.out
    assert (tmp_path / "ours/corpus.toml").read_text() == typed


def test_results_and_models_record_how_the_corpus_was_read(tmp_path):
    folder = small_corpus(tmp_path / "corpus")
    reproduce("table4", str(folder), settings={"paper": {"states": 2}}, output=Output(tmp_path))
    record = json.loads((tmp_path / "table4.json").read_bytes())
    assert record["reading"]["camera"]["depth_unit"] == 0.001
    assert record["inferred"]["camera.fps"] == "assumed"
    card = Recognizer.train(folder, recipe="paper").card
    assert json.loads(card.description.reading) == record["reading"]


def test_python_gets_the_checks_of_the_tasks(tmp_path):
    folder = small_corpus(tmp_path / "corpus")
    (folder / "corpus.toml").write_text(KINECT2 + "depth_unit = 0.1")
    with pytest.raises(FsrError, match="depth unit is wrong"):
        Recognizer.train(folder)
    with pytest.raises(FsrError, match="depth unit is wrong"):
        reproduce("table4", folder, output=Output(tmp_path))


def test_a_stated_preset_may_have_crops_of_another_sensor_s_size(tmp_path):
    take = frames_of(tmp_path, 320, 240)
    assert open_source(take, described(camera={"preset": "kinect2"})).camera.focal_length == 365.7
    indexed = described(camera={"preset": "kinect2", "frame_size": [512, 424]})
    with pytest.raises(FsrError, match="focal_length"):
        open_source(take, indexed)


def test_the_model_s_depth_offset_goes_with_its_lens(tmp_path):
    trained = described(camera={"focal_length": 476, "depth_offset": 0})
    assert open_source(frames_of(tmp_path, 640, 480), None, trained).camera.depth_offset == 0


def test_a_first_frame_without_readings_shows_no_unit(tmp_path):
    stored = scene().astype(np.float32)
    stored[0] = np.inf
    np.save(tmp_path / "a.npy", stored)
    np.testing.assert_array_equal(read(tmp_path / "a.npy")[1:], metres(scene())[1:])


@pytest.mark.parametrize("beside", [np.eye(3), np.random.default_rng(0).random((5, 21, 3))])
@pytest.mark.parametrize("width", [30, 64])
def test_intrinsics_or_joints_beside_the_depth_do_not_hide_it(tmp_path, beside, width):
    np.savez(tmp_path / "a.npz", depth=scene(width=width), beside=beside)
    np.testing.assert_array_equal(read(tmp_path / "a.npz"), metres(scene(width=width)))


@pytest.mark.parametrize("width", [42, 43, 63, 64, 126])
def test_depth_as_wide_as_a_table_of_landmarks_is_depth(tmp_path, width):
    (frame,) = scene(1, width=width)
    np.savetxt(tmp_path / "a.csv", frame, "%d", ",")
    np.save(tmp_path / "a.npy", frame)
    for name in ("a.csv", "a.npy"):
        np.testing.assert_array_equal(read(tmp_path / name), metres([frame]))


def test_an_array_of_text_is_named(tmp_path):
    np.save(tmp_path / "a.npy", np.full((5, 48, 64), "far"))
    with pytest.raises(FsrError, match=r"a\.npy holds no depth frames.* numbers: none"):
        read(tmp_path / "a.npy")


@pytest.mark.parametrize("suffix", ["npy", "htk"])
def test_index_takes_no_notes_for_recordings(fsr, tmp_path, suffix):
    (folder := tmp_path / "ours/AB").mkdir(parents=True)
    if suffix == "npy":
        np.save(folder / "1.npy", scene())
    else:
        (folder / "1.htk").write_bytes(encode_parameters(np.ones((4, 2))))
    (tmp_path / "ours/corpus.toml").write_text(KINECT2)
    (folder / "times.csv").write_text("0,0.0\n1,0.033\n2,0.067\n")
    (folder / "camera.json").write_text('{"fx": 365.7}')
    for again in ("", "--overwrite"):
        fsr(f"index ours --train '{{label}}/{{take}}' {again}")
        assert [r.id for r in open_corpus(tmp_path / "ours").recordings] == [f"AB/1.{suffix}"]


def test_ready_features_in_a_corpus_of_depth_are_named(tmp_path):
    (tmp_path / "a.htk").write_bytes(encode_parameters(np.ones((4, 2))))
    with pytest.raises(FsrError, match=r"a\.htk is in no depth format.*input"):
        read(tmp_path / "a.htk", input="depth")
