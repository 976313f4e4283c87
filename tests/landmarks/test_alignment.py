"""Forced alignment and the reading of many recordings, on synthetic signers."""

import json
from itertools import permutations

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.corpus.records import Corpus, Recording
from fsr.recognizer import Recognizer
from fsr.synthetic import session, spell
from tests.landmarks.takes import points

WORDS = ["BAL", "WALL", "LAB", "ABWA", "BLAB"]


@pytest.fixture(scope="module")
def paper():
    recordings = (
        Recording(
            f"{signer}{pair}{n}", signer, pair, "train", spell(pair, signer, n).as_landmarks()
        )
        for signer in ("I", "II", "III")
        for pair in permutations("ABLW", 2)
        for n in range(3)
    )
    return Recognizer.train(Corpus("synthetic", tuple(recordings), True), recipe="paper")


@pytest.mark.parametrize("lower", [True, False], ids=["hand lowered", "hand held"])
@pytest.mark.parametrize(("recipe", "frames"), [("landmark_recognizer", 3), ("paper", 6)])
def test_letters_get_their_times_and_pauses_stay_outside(request, recipe, frames, lower):
    source = session(WORDS, "VI", lower=lower)
    words = request.getfixturevalue(recipe).align(source.as_landmarks(), " ".join(WORDS))
    changes = [letter.first_frame for word in words for letter in word.letters[1:]]
    assert np.mean(np.abs(np.subtract(changes, source.performance().changes)) <= frames) >= 0.9
    ends = [(word.letters[0].first_frame, word.letters[-1].end_frame) for word in words]
    assert np.abs(np.subtract(ends, source.spans)).max() < 15  # Each pause has 30 frames or more.
    assert not any(word.marks for word in words)


def test_other_signing_is_passed_over_and_a_wrong_word_shows(landmark_recognizer):
    gap = np.full((20, 21, 3), np.nan, np.float32)
    parts = [points("LWL"), points("BAL"), gap, points("WAW"), gap, points("AB"), points("LAB")]
    starts, frames = np.cumsum([0, *map(len, parts)]), np.concatenate(parts)
    first, wrong, last = landmark_recognizer.align(frames, "Bal, lbl  LAB!", fps=30)
    assert [first.text, last.text] == ["Bal,", "LAB!"]
    for word, part in (first, 1), (last, 6):
        assert starts[part] - 3 <= word.letters[0].first_frame <= starts[part] + 10
        assert starts[part + 1] - 10 <= word.letters[-1].end_frame <= starts[part + 1] + 3
    assert wrong.confidence < min(first.confidence, last.confidence) - 0.2


@pytest.mark.parametrize(
    ("text", "cause"),
    [("BAX", "not trained on X"), (" - ", "no word"), ("BAL " * 99, "more letters")],
)
def test_a_text_that_cannot_be_aligned_is_refused(landmark_recognizer, text, cause):
    with pytest.raises(FsrError, match=cause):
        landmark_recognizer.align(points("BAL"), text, fps=30)


@pytest.fixture
def clips(tmp_path):
    (folder := tmp_path / "clips" / "more").mkdir(parents=True)
    for path in folder / "3_LAB", folder.parent / "1_BAL", folder.parent / "2_WAL":
        np.save(path, points(path.name[2:]))
    (folder.parent / "corpus.toml").write_text("[camera]\nfps = 30\n")
    return folder.parent


def test_align_prints_times_and_takes_a_corpus(fsr, model, clips):
    start, end, _, text = fsr("align clips/1_BAL.npy --text bal --model", model).out.split()
    assert (float(start), text) == (pytest.approx(0, abs=0.1), "bal")
    assert float(end) == pytest.approx(len(points("BAL")) / 30, abs=0.15)
    rows = "1_BAL.npy,a,BAL,test\nmore/3_LAB.npy,a,LAB,test\n"
    (clips / "manifest.csv").write_text(f"path,signer,label,split\n{rows}")
    lines = fsr("align --corpus clips --json --out timed --model", model).out.splitlines()
    assert [(one["path"], one["text"]) for one in map(json.loads, lines)] == [
        ("clips/1_BAL.npy", "BAL"),
        ("clips/more/3_LAB.npy", "LAB"),
    ]
    assert (clips.parent / "timed/more/3_LAB.eaf").is_file()
    assert "--text" in fsr("align clips/1_BAL.npy --model", model).err


def test_many_recordings_are_read_and_a_bad_one_stops_no_other(fsr, model, clips):
    (clips / "0_broken.npy").write_bytes(b"no array")
    for paths in (
        "clips",
        "clips/0_broken.npy clips/1_BAL.npy --jobs 2 clips/2_WAL.npy clips/more/*",
    ):
        outcome = fsr("recognize", paths.replace("*", "3_LAB.npy"), "--model", model)
        assert [line.split("\t")[:2] for line in outcome.out.splitlines()] == [
            ["clips/1_BAL.npy", "BAL"],
            ["clips/2_WAL.npy", "WAL"],
            ["clips/more/3_LAB.npy", "LAB"],
        ]
        assert outcome.status == 1
        assert "0_broken.npy" in outcome.err
        assert "1 of 4 recordings" in outcome.err


def test_a_file_that_may_hold_corrections_is_not_replaced(fsr, model, clips):
    (out := clips / "one.eaf").write_text("corrected")
    line = "recognize clips/1_BAL.npy --model", model, "--out", out
    assert "--overwrite" in fsr(*line).err
    assert out.read_text() == "corrected"
    assert fsr(*line, "--overwrite").out.split()[0] == "BAL"
    assert ">BAL<" in out.read_text()
    assert "{name}" in fsr("recognize clips --out all.srt --model", model).err
    assert "only into a video" in fsr(*line[:2], "--out drawn.mp4").err
