import json
import tomllib

import numpy as np
import pytest

from benchmarks.writers import pngs
from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.experiments import Output, reproduce
from fsr.io.htk.parameters import encode_parameters
from fsr.prepare.opening import open_corpus, open_recording, open_source
from fsr.recognizer import Recognizer
from tests.corpus.scenes import described, metres, read, scene
from tests.prepare.corpora import HEADER, ball, small_corpus


def frames_of(folder, width, height):
    return pngs(folder / "take", scene(1, height, width))


@pytest.mark.parametrize(
    ("size", "camera", "focal_length"),
    [
        ((512, 424), {}, 365.7),
        ((256, 212), {}, 182.85),
        ((150, 90), {}, 365.7),
        ((640, 480), {"preset": "kinect1"}, 575),
        ((320, 240), {"preset": "kinect1"}, 287.5),
        ((640, 576), {"focal_length": 504}, 504),
    ],
)
def test_the_camera_follows_the_frames_size(tmp_path, size, camera, focal_length):
    source = open_source(frames_of(tmp_path, *size), described(camera=camera))
    assert source.camera.focal_length == focal_length


@pytest.mark.parametrize("size", [(640, 480), (640, 576), (320, 240), (700, 300)])
def test_an_unknown_camera_is_asked_for(tmp_path, size):
    with pytest.raises(FsrError, match=rf"{size[0]}×{size[1]} pixels.*focal_length"):
        open_source(frames_of(tmp_path, *size))


def test_a_recording_takes_from_the_model_each_key_that_it_does_not_state(tmp_path):
    camera = {"focal_length": 476, "depth_unit": 0.000125, "mirrored": True, "fps": 60}
    trained = described(input="depth", segmented=True, camera=camera | {"frame_size": [640, 480]})
    (tmp_path / "corpus.toml").write_text("name = 'mine'\n[camera]\nfps = 15")
    found = open_recording(frames_of(tmp_path, 640, 480), trained).description
    assert found.segmented is True
    assert found.camera.model_dump(include=set(camera)) == camera | {"fps": 15}
    with pytest.raises(FsrError, match="focal_length"):
        open_recording(frames_of(tmp_path / "wide", 848, 480), trained)


def test_metres_and_millimetres_show_in_the_values_whatever_the_model_had(tmp_path):
    np.save(tmp_path / "a.npy", metres(scene()))
    source = open_source(tmp_path / "a.npy", trained=described(camera={"depth_unit": 0.001}))
    np.testing.assert_array_equal(list(source.frames()), metres(scene()))


def test_recordings_in_different_units_are_each_read_in_their_own(tmp_path):
    np.save(tmp_path / "a.npy", metres(scene()))
    np.savez(tmp_path / "b.npz", scene().astype(np.float32))
    (tmp_path / "manifest.csv").write_text(HEADER + "a.npy,I,AB,train\nb.npz,I,AB,train\n")
    corpus = open_corpus(tmp_path)
    assert corpus.inferred["camera.depth_unit"] == "differs between recordings"
    for recording in corpus.recordings:
        np.testing.assert_array_equal(list(recording.source.frames()), metres(scene()))


def test_a_video_s_own_frame_rate_is_used(tmp_path):
    av = pytest.importorskip("av")
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("ffv1", rate=15)
        stream.width, stream.height, stream.pix_fmt = 64, 48, "gray16le"
        for frame in (*(av.VideoFrame.from_ndarray(f, "gray16le") for f in scene()), None):
            container.mux(stream.encode(frame))
    assert open_source(tmp_path / "a.mkv", trained=described(camera={"fps": 30})).fps == 15


def test_a_stated_order_decides_how_decimal_names_are_sorted(tmp_path):
    for name, frame in zip(("12.1", "12.133", "12.2"), frames := scene(3), strict=True):
        pngs(tmp_path, [frame], f"{name}.png")
    source = open_source(tmp_path, described(frames={"order": "time"}))
    np.testing.assert_array_equal(list(source.frames()), metres(frames))


def test_63_features_that_are_no_hand_are_not_taken_for_landmarks(tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).normal(size=(50, 63)))
    assert open_source(tmp_path / "a.npy").description.input == "features"


def test_index_writes_what_it_infers_and_keeps_what_was_typed(fsr, tmp_path):
    for take in range(2):
        pngs(tmp_path / f"ours/AB/{take}", ball(take))
    typed = '# Spring\nname = "Lab"\n\n[Camera]\nfps = 25  # measured\n'
    (tmp_path / "ours/corpus.toml").write_text(typed)
    done = fsr("index ours --train '{label}/{take}'")
    assert "camera.depth_unit = 0.001 (from the files)" in done.out
    text = (tmp_path / "ours/corpus.toml").read_text()
    assert set(typed.splitlines()) < set(text.splitlines())
    written = CorpusDescription.model_validate(tomllib.loads(text))
    assert (written.input, written.segmented, written.camera.fps) == ("depth", False, 25)
    assert not open_corpus(tmp_path / "ours").inferred


def test_results_and_models_record_how_the_corpus_was_read(tmp_path):
    folder = small_corpus(tmp_path / "corpus")
    reproduce("table4", str(folder), settings={"paper": {"states": 2}}, output=Output(tmp_path))
    record = json.loads((tmp_path / "table4.json").read_bytes())
    assert record["reading"]["camera"]["depth_unit"] == 0.001
    assert record["inferred"]["camera.preset"] == "assumed"
    card = Recognizer.train(folder, recipe="paper").card
    assert json.loads(card.description.reading) == record["reading"]


def test_python_gets_the_checks_of_the_tasks(tmp_path):
    folder = small_corpus(tmp_path / "corpus")
    (folder / "corpus.toml").write_text("[camera]\ndepth_unit = 0.1")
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
    assert open_source(frames_of(tmp_path, 640, 480), trained=trained).camera.depth_offset == 0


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
    with pytest.raises(FsrError, match=r"a\.npy holds values of type"):
        read(tmp_path / "a.npy")


@pytest.mark.parametrize("suffix", ["npy", "htk"])
def test_index_takes_no_notes_for_recordings(fsr, tmp_path, suffix):
    (folder := tmp_path / "ours/AB").mkdir(parents=True)
    if suffix == "npy":
        np.save(folder / "1.npy", scene())
    else:
        (folder / "1.htk").write_bytes(encode_parameters(np.ones((4, 2))))
    (folder / "times.csv").write_text("0,0.0\n1,0.033\n2,0.067\n")
    (folder / "camera.json").write_text('{"fx": 365.7}')
    for again in ("", "--overwrite"):
        fsr(f"index ours --train '{{label}}/{{take}}' {again}")
        assert [r.id for r in open_corpus(tmp_path / "ours").recordings] == [f"AB/1.{suffix}"]


@pytest.mark.parametrize("typed", ["camera.fps = 25", "camera = {fps = 25}", "[camera]\nfps = 25"])
def test_index_adds_to_a_table_however_it_was_typed(fsr, tmp_path, typed):
    pngs(tmp_path / "ours/AB/1", ball(0))
    (tmp_path / "ours/corpus.toml").write_text(typed)
    fsr("index ours --train '{label}/{take}'")
    corpus = open_corpus(tmp_path / "ours")
    assert (corpus.fps, corpus.inferred) == (25, {})


def test_ready_features_in_a_corpus_of_depth_are_named(tmp_path):
    (tmp_path / "a.htk").write_bytes(encode_parameters(np.ones((4, 2))))
    with pytest.raises(FsrError, match=r"a\.htk is in no depth format.*input"):
        read(tmp_path / "a.htk", input="depth")
