"""The Python API, with arrays in place of files. All recordings are synthetic."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import fsr
from fsr.models.reader import LiveSearch
from tests.landmarks.takes import points


def test_arrays_make_the_corpus_that_their_files_would(tmp_path):
    arrays = [points("AL"), points("LA")[..., :2], points("A")[9:10]]
    rows = [("al", "Ann", "train"), ("L A", "ann ", "Test"), ("10", "7", "val")]
    lines = ["path,label,signer,split"]
    for number, (array, row) in enumerate(zip(arrays, rows, strict=True)):
        np.save(tmp_path / f"{number}.npy", array)
        lines.append(",".join([f"{number}.npy", *row]))
        array.flags.writeable = False
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    (tmp_path / "corpus.toml").write_text("[camera]\nfps = 25\nmirrored = true")
    given = [arrays[0], arrays[1].tolist(), arrays[2][0]]
    labels, signers, splits = ["al", ["L", "A"], 10], ["Ann", "ann ", 7], ["train", "Test", "val"]
    keys = {"camera": {"mirrored": True}}
    made = fsr.make_corpus(given, labels, signers, splits, fps=25, description=keys)
    stored = fsr.open_corpus(tmp_path)
    assert made.description.reading == stored.description.reading
    for ours, theirs, array in zip(made, stored, arrays, strict=True):
        assert (ours.letters, ours.signer, ours.split) == (
            theirs.letters,
            theirs.signer,
            theirs.split,
        )
        np.testing.assert_array_equal(ours.array(), theirs.array())
        np.testing.assert_allclose(ours.array(), array[..., :2] * [-1, 1])
    assert repr(made) == "<Corpus 'arrays': 3 recordings (1 train, 1 test, 1 dev), 2 signers>"
    assert repr(made[-1]) == "<Recording '2': 10, signer 7, dev>"


@pytest.mark.parametrize(
    ("arrays", "labels", "message"),
    [
        ([np.ones((4, 6))] * 2, ["AB"], "2 arrays but 1 labels"),
        ([np.ones((4, 6))] * 2, ["AB", np.nan], "Array 1: its label is empty"),
        ([[np.ones((21, 3)), None]], ["AB"], "Array 0 is not numbers in frames of one shape"),
        ([np.eye(6), np.eye(7)], ["AB", "BA"], "6 ready features a frame in 0; 7 "),
        ([], [], "no arrays"),
    ],
)
def test_faulty_arrays_get_a_message(arrays, labels, message):
    with pytest.raises(fsr.FsrError, match=message):
        fsr.Recognizer.train(fsr.make_corpus(arrays, labels))


def test_arrays_in_place_of_a_corpus_are_told_how_to_become_one():
    with pytest.raises(fsr.FsrError, match=r"fsr\.make_corpus\(arrays, labels\)"):
        fsr.Recognizer.train([points("AL")])


def test_a_trained_model_is_scored_on_arrays(landmark_recognizer):
    arrays = [points("AL", "I"), points("BW", "I")]
    corpus = fsr.make_corpus(arrays, ["AL", "LA"], "I", "test", fps=30)
    answers = fsr.run(landmark_recognizer, corpus, "evaluate", jobs=1).hypotheses()
    assert answers.reference.tolist() == ["AL", "LA"]
    assert answers.hypothesis.tolist() == [landmark_recognizer.recognize(r).text for r in corpus]
    with pytest.raises(fsr.FsrError, match="Give it alone"):
        fsr.run(landmark_recognizer, corpus, "evaluate", lexicon=["AL"])


def test_depth_is_one_array_in_metres():
    frames = fsr.synthetic.spell("A").array()[:2]
    keys = {"camera": {"preset": "kinect2"}}
    (one,) = fsr.make_corpus([(1000 * frames).round().astype("u2")], ["A"], description=keys)
    np.testing.assert_allclose(one.array(), frames, atol=1e-3)


def test_a_stream_holds_blas_to_one_thread_and_then_lets_it_go(landmark_recognizer, monkeypatch):
    def threads():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    seen = []
    monkeypatch.setattr(LiveSearch, "advance", lambda *_: seen.append(threads()) or ())
    with threadpool_limits(2, "blas"):
        stream = landmark_recognizer.stream()
        for frame in points("AL")[:12]:
            stream.push(frame)
        assert threads() == {2}
    assert seen and all(one == {1} for one in seen)


def test_every_name_of_the_api_is_there():
    assert all(getattr(fsr, name) for name in dir(fsr))
    assert fsr.corpus.read_lexicon is fsr.read_lexicon
    assert not hasattr(fsr, "nothing")
