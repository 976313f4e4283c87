"""No leak reaches a table, what qualifies a number stays with it, and runs keep apart."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.locks import reserved
from fsr.io.htk.parameters import encode_parameters, read_parameters
from fsr.recognizer import Recognizer

PASTED = (".csv", ".md", ".tex", "-tabular.tex", "-extras.tex", "-details.csv", "-tests.csv")
PASTED += ("-caption.txt", "-figure.tex", "-confusions-caption.txt")


def borrow(corpus, frames):
    """Put so many frames of three training recordings into the last test recording's 32."""
    target = corpus.folder / corpus.add("I", "ABC", "test")
    values = read_parameters(target).copy()
    lent = np.vstack([read_parameters(corpus.folder / f"{n}.htk")[: frames // 3] for n in range(3)])
    values[: len(lent)] = lent
    target.write_bytes(encode_parameters(values))
    return target.name


def test_a_signer_under_two_names_is_refused_everywhere(fsr, make_corpus):
    corpus = make_corpus()
    shutil.copy(corpus.folder / "0.htk", corpus.folder / corpus.add("III", "AB", "train"))
    for task in ("check", "leave-one-out", "train --out m.fsr"):
        outcome = fsr(task, "--corpus corpus")
        assert outcome.status == 1
        assert "one person is listed as the signers I and III" in " ".join(
            (outcome.out + outcome.err).split()
        )
    with pytest.raises(FsrError, match="signers I and III"):
        Recognizer.train("corpus", recipe="paper")


def test_a_test_recording_made_mostly_of_training_frames_is_refused(fsr, make_corpus):
    name = borrow(make_corpus(), 18)
    for task in ("check", "reproduce-table4"):
        outcome = fsr(task, "--corpus corpus")
        assert outcome.status == 1
        assert f"{name} (test) shares 18 of its 32 frames" in outcome.out + outcome.err
    assert not Path("results/table4.csv").exists()


def test_a_lesser_overlap_and_other_caveats_are_in_every_file(fsr, make_corpus):
    corpus = make_corpus()
    borrow(corpus, 15)
    # Every path through B1 skips the state that starts as a blur of both levels.
    jump = np.float32([0, 1]).repeat([9 * 6, 13 * 6]).reshape(-1, 6)
    (corpus.folder / corpus.add("I", "AD", "train")).write_bytes(encode_parameters(jump))
    (corpus.folder / "corpus.toml").write_text("synthetic = true")
    assert fsr("reproduce-table4 --corpus corpus").status == 0
    for part in PASTED:
        text = Path(f"results/table4{part}").read_text("utf-8")
        assert "Synthetic data" in text, part
        assert "a leak that flatters the results, in 1 recording" in text, part
        assert "made linear: 1 in B1" in text, part
    assert fsr("train --recipe paper --corpus corpus --out m.fsr").status == 0
    assert fsr("evaluate --model m.fsr --corpus corpus").status == 0
    assert "a leak that flatters" in Path("results/evaluation.csv").read_text("utf-8")


def test_each_table_has_its_own_caveats_and_joined_rows_keep_theirs(fsr, make_corpus, read):
    corpus = make_corpus(test=("I", "IV"))
    corpus.add("IV", "AB", "test", frames=2)
    Path("words.txt").write_text("ABC\nCAB")
    for table in "45":
        assert (
            fsr(f"reproduce-table{table} --corpus corpus --recipe B2 --lexicon words.txt").status
            == 0
        )
    note = read("unseen-signers-b2.csv")[0]["note"]
    assert "Test words that it lacks count as errors: AB, BA." in note
    assert "could not be decoded" in note
    assert "note" not in read("table4-b2.csv")[0]


def test_a_clean_table_of_real_recordings_has_no_note(fsr, make_corpus, read):
    make_corpus()
    assert fsr("reproduce-table4 --corpus corpus --recipe B2").status == 0
    assert list(read("table4-b2.csv")[0]) == ["person", "B2"]
    assert "multicolumn" not in Path("results/table4-b2-tabular.tex").read_text()


@pytest.mark.parametrize(
    ("task", "held"),
    [
        ("reproduce-table4 --overwrite", "results/table4"),
        ("train --recipe paper --out m.fsr --overwrite", "m.fsr"),
        ("features --out exported", "exported/manifest.csv"),
    ],
)
def test_a_second_run_into_the_same_place_is_refused(fsr, make_corpus, task, held):
    make_corpus()
    with reserved(Path(held)):
        outcome = fsr(task, "--corpus corpus")
        assert (outcome.status, outcome.err.count("error")) == (1, 1)
        assert f"Another run is writing {Path(held)}" in outcome.err
    assert fsr(task, "--corpus corpus").status == 0
    assert not list(Path().rglob("*.lock"))


def test_a_model_holds_no_training_frame_and_no_signer_s_name(make_corpus, tmp_path):
    signers = ("left hander", "right hander")
    corpus = make_corpus(train=signers, test=signers, name="Takes of the left hander")
    trained = Recognizer.train(corpus.folder, settings={"improved": {"steps": 20}})
    trained.adapt([corpus.folder / "0.htk"], ["AB"]).save(tmp_path / "m.fsr")
    frames = np.vstack([read_parameters(file) for file in corpus.folder.glob("*.htk")])
    with np.load(tmp_path / "m.fsr") as arrays:
        assert b"hander" not in b"".join(arrays[name].tobytes() for name in arrays)
        rows = np.vstack([a.reshape(-1, 6) for a in arrays.values() if a.shape[-1:] == (6,)])
    assert np.abs(rows[:, None] - frames).max(axis=2).min() > 0.01
