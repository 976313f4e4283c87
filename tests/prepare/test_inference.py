import json
import tomllib

import numpy as np
import pytest

from benchmarks.writers import pngs
from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.experiments import Output, reproduce
from fsr.prepare.opening import open_corpus, open_recording, open_source
from fsr.recognizer import Recognizer
from tests.corpus.scenes import described, metres, scene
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
