"""Each recording gets one record, which says where its values came from."""

import os

import cv2
import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.prepare.opening import open_corpus, open_recording
from fsr.prepare.resolving import cached
from tests.corpus.manifests import corpus_of, record
from tests.corpus.scenes import described, metres, scene
from tests.io.hands import hand
from tests.prepare.corpora import HEADER, KINECT2
from tests.writers import pngs


def listing(*paths):
    return HEADER + "".join(f"{path},I,AB,train\n" for path in paths)


def test_a_row_a_loose_file_and_an_array_get_the_same_record(tmp_path):
    np.save(tmp_path / "a.npy", frames := np.dstack([*scene(2, 424, 512)]))
    (row,) = corpus_of(tmp_path, listing("a.npy"), "camera.fps = 15").recordings
    sources = row.source, open_recording(tmp_path / "a.npy"), open_recording(frames, fps=15)
    for source in sources:
        assert source.description == row.source.description
        assert source.description.frames.frame_axis == "last"
        origins = source.origins
        assert (origins["camera.fps"], origins["camera.preset"]) == ("stated", "read")
        np.testing.assert_array_equal(list(source.frames()), metres(scene(2, 424, 512)))


def test_landmarks_and_features_in_memory(caplog):
    np.testing.assert_array_equal(open_recording(hand()).landmarks(), hand())
    assert "fps = 30.0 is assumed. Give fps to settle it." in caplog.text
    values = np.random.default_rng(0).normal(size=(9, 5)).astype(np.float32)
    np.testing.assert_array_equal(open_recording(values, fps=10).features(), values)
    assert open_recording(values).digest() != open_recording(values + 1).digest()
    with pytest.raises(FsrError, match="fps is 0"):
        open_recording(values, fps=0)


@pytest.mark.parametrize("mark", ["assumed", "from the files"])
def test_a_files_own_rate_beats_what_index_once_wrote(tmp_path, mark):
    record(tmp_path, *(names := [f"{number}.npy" for number in range(25)]))
    np.savez(tmp_path / "slow.npz", points=hand(), fps=10)
    paths = [names[0], "slow.npz", *names[1:]]
    corpus = corpus_of(tmp_path, listing(*paths), f"[camera]\nfps = 25.0 # {mark}\n")
    assert [one.source.fps for one in corpus.recordings] == [25, 10, *[25] * 24]
    assert open_recording(tmp_path / "slow.npz").fps == 10


def test_a_conflict_with_a_statement_is_named(tmp_path, caplog):
    np.savez(tmp_path / "a.npz", points=hand(), fps=10)
    assert corpus_of(tmp_path, listing("a.npz"), "camera.fps = 30").fps == 30
    assert "fps = 30.0 is stated, and overrides a recording's own 10.0" in caplog.text


def test_an_assumption_is_printed_once_with_its_key(tmp_path, caplog):
    record(tmp_path, "a.npy", "b.npy")
    corpus_of(tmp_path, listing("a.npy", "b.npy"))
    open_corpus(tmp_path)
    (said,) = caplog.messages
    assert "fps = 30.0 is assumed for 2 recordings. State fps under [camera]" in said
    open_recording(tmp_path / "a.npy", described(camera={"fps": 25}))
    assert "fps = 25.0 is assumed, as in the model's training" in caplog.messages[1]


def test_a_still_needs_no_rate(tmp_path, caplog):
    np.save(tmp_path / "a.npy", hand()[:1])
    assert open_recording(tmp_path / "a.npy").is_still
    assert not caplog.text


def test_an_assumed_rate_is_still_assumed_in_an_export(tmp_path, fsr, caplog):
    record(tmp_path, "a.npy")
    corpus_of(tmp_path, listing("a.npy"))
    assert fsr("features --corpus . --out shared").status == 0
    assert open_corpus(tmp_path / "shared").inferred["camera.fps"] == "assumed"
    assert 'remove the "# assumed"' in caplog.text


def test_a_question_that_training_answered_is_not_asked_again(tmp_path):
    np.savez(tmp_path / "a.npz", left=scene() + 1, right=scene())
    np.save(tmp_path / "b.npy", scene())
    frames = {"variable": "right", "frame_axis": "first"}
    trained = described(camera={"preset": "kinect2"}, frames=frames)
    for name, is_assumed in ("a.npz", True), ("b.npy", False):
        source = open_recording(tmp_path / name, trained)
        assert ("frames.variable" in source.assumed) == is_assumed
        np.testing.assert_array_equal(list(source.frames()), metres(scene()))


@pytest.fixture
def settled(monkeypatch):
    monkeypatch.setattr(cached, "has_settled", lambda _: True)


def test_a_second_opening_reads_no_recording(tmp_path, monkeypatch, settled, caplog):
    pngs(tmp_path / "a", scene())
    (first,) = corpus_of(tmp_path, listing("a"), KINECT2).recordings
    monkeypatch.setattr(cached, "resolve", None)
    (second,) = open_corpus(tmp_path).recordings
    for part in "reading", "names", "origins", "is_still", "notes", "path":
        assert getattr(second.source, part) == getattr(first.source, part)


@pytest.mark.parametrize(("path", "folder"), [("a", "a"), ("a/*.png", "a"), ("a", "a/depth")])
def test_a_remembered_record_is_never_stale(tmp_path, settled, path, folder):
    def frames(description=KINECT2):
        return list(corpus_of(tmp_path, listing(path), description).recordings[0].source.frames())

    pngs(folder := tmp_path / folder, scene(3))
    assert len(frames()) == 3
    times = folder.stat()
    pngs(folder, scene(1), "3.png")
    os.utime(folder, ns=(times.st_atime_ns, times.st_mtime_ns))  # As on a memory card.
    assert len(frames()) == 4
    np.testing.assert_array_equal(
        frames(KINECT2 + "depth_unit = 0.002")[0], 2 * metres(scene(3)[0])
    )
    pngs(folder, scene(4, 480, 640))
    with pytest.raises(FsrError, match="unknown camera"):
        frames()


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("empty.csv", lambda file: file.write_text("")),
        ("header.csv", lambda file: file.write_text("x0,y0,z0\n")),
        ("holistic.npy", lambda file: np.save(file, np.zeros((9, 2172)))),
        ("photo.tif", lambda file: cv2.imwrite(str(file), scene(3).T.astype(np.uint8))),
    ],
)
def test_what_is_not_depth_is_not_called_so(tmp_path, name, write):
    write(tmp_path / name)
    for trained in None, described(input="landmarks"):
        try:
            found = open_recording(tmp_path / name, trained).description.input
        except FsrError as error:
            found = str(error)
            assert name in found
        assert found != "depth" and "holds depth" not in found


def test_a_folder_of_videos_is_no_recording(tmp_path):
    for name in "a.mp4", "b.mp4":
        (tmp_path / name).touch()
    with pytest.raises(FsrError, match=r"several videos: a\.mp4, b\.mp4"):
        open_recording(tmp_path, described(input="landmarks"))


def test_columns_of_ready_features_are_matched_by_name(tmp_path):
    (tmp_path / "a.csv").write_text("p,q\n1,2\n3,4\n")
    (tmp_path / "b.csv").write_text("q,p\n2,1\n4,3\n")
    corpus = corpus_of(tmp_path, listing("a.csv", "b.csv"))
    assert [one.source.features().tolist() for one in corpus.recordings] == [[[1, 2], [3, 4]]] * 2


def test_one_recording_without_z_has_the_corpus_read_without(tmp_path):
    record(tmp_path, "a/1.npy")
    np.save(tmp_path / "b.npy", hand()[..., :2])
    corpus = corpus_of(tmp_path, listing("a/1.npy", "b.npy"))
    assert [one.source.landmarks().shape[2] for one in corpus.recordings] == [2, 2]
    (tmp_path / "a/corpus.toml").write_text("landmarks.dimensions = 3")
    with pytest.raises(FsrError, match="dimensions as 3 and as 2"):
        open_corpus(tmp_path)


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((3, 48, 64, 3))])
def test_an_array_of_no_known_kind_is_named(array):
    with pytest.raises(FsrError, match=r"The array .*\(frames, 21, 3\)"):
        open_recording(array, fps=30)


def test_check_blames_no_split_when_no_recording_can_be_read(tmp_path, fsr):
    (tmp_path / "manifest.csv").write_text(listing("gone"))
    assert fsr("check --corpus .").out.count("error:") == 1
