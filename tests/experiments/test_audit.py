"""Audits and the folds' models. All recordings are synthetic."""

from pathlib import Path

import numpy as np
import pytest

import fsr as api
from fsr.experiments.auditing import _folds
from fsr.experiments.cross_validation import without_splits

BRIEF = "[improved]\nsteps = 60\nhidden_layers = [32]\naxes = 4"


@pytest.fixture(autouse=True)
def brief(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "brief.toml").write_text(BRIEF)


def test_swapped_labels_come_first_and_are_pictured(fsr, make_corpus, read):
    corpus = make_corpus()
    swapped = {
        corpus.add("II", "AB", "train", performed="CA"),
        corpus.add("II", "CA", "test", performed="AB"),
    }
    rare = corpus.add("I", "AZ", "test")
    Path("out/audit-pictures").mkdir(parents=True)
    Path("out/audit-pictures/07-earlier.png").touch()
    line = "audit --corpus corpus --out out --settings brief.toml --pictures 1 --jobs 1"
    done = fsr(line, "--overwrite")
    assert done.status == 0, done.err
    rows = read("audit.csv", "out")
    assert sorted(row["path"] for row in rows) == sorted(row[0] for row in corpus.rows)
    assert {row["path"] for row in rows[:2]} == swapped
    assert {row["label"] + row["read"][0] for row in rows[:2]} == {"ABC", "CAA"}
    assert float(rows[1]["score"]) > 1.5 * float(rows[2]["score"])
    assert (rows[-1]["path"], rows[-1]["score"]) == (rare, "")
    assert f"their letters: {rare}." in done.out
    (picture,) = Path("out/audit-pictures").glob("*.png")
    assert picture.stem == f"01-{rows[0]['path'].replace('.', '-')}"


def test_one_signer_s_wrong_label_and_broken_tracks_come_first():
    takes = [(word, take) for word in ("AL", "LW", "WA") for take in range(5)]
    arrays = [api.synthetic.spell(w, "I", take).as_landmarks().array() for w, take in takes]
    labels = [word for word, _ in takes]
    labels[1] = "WA"
    arrays[7] = np.full_like(arrays[7], np.nan)
    arrays[13] = arrays[13][:2]
    found = api.audit(api.make_corpus(arrays, labels, fps=30), settings="brief.toml")
    assert (found[0].path, found[0].note) == ("7", "no hand")
    assert {one.path for one in found[1:3]} == {"1", "13"}


@pytest.mark.parametrize(
    ("labels", "by_signer"),
    [
        ({"a": "XYXY", "b": "XYXY", "c": "XY", "d": "XY"}, True),
        ({"a": "XY" * 20, "b": "XY"}, False),
        ({"a": "XYXYXY", "b": "VWVWVW"}, False),
    ],
)
def test_signers_are_left_out_whole_if_the_others_can_judge_them(labels, by_signer):
    signers, letters = zip(*((s, one) for s, own in labels.items() for one in own), strict=True)
    corpus = api.make_corpus(np.ones((len(signers), 3, 4)), letters, signers, fps=30)
    folds = _folds(without_splits(corpus))
    assert sorted(int(one) for fold in folds for one in fold.test) == [*range(len(signers))]
    assert all(fold.train.isdisjoint(fold.test) for fold in folds)
    shared = [
        {signers[int(n)] for n in fold.train} & {signers[int(n)] for n in fold.test}
        for fold in folds
    ]
    assert any(shared) != by_signer


def test_one_take_of_each_letter_cannot_be_judged():
    with pytest.raises(api.FsrError, match="Add another take or signer"):
        api.audit(api.make_corpus(np.ones((3, 3, 4)), "XYZ", fps=30))


def test_an_error_is_shown_with_the_model_that_made_it(fsr, make_corpus, read):
    corpus = make_corpus(words=["ABC"])
    slip = corpus.add("II", "ABC", "test", performed="ABA")
    line = "cross-validate --corpus corpus --recipe B2 --jobs 1"
    done = fsr(line, "--keep-models")
    assert done.status == 0, done.err
    errors = read("cross-validation-confusions-by-signer.csv")
    errors = [row for row in errors if row["reference"] != row["hypothesis"]]
    assert [[*row.values()][1:6] for row in errors] == [["B2", "II", "C", "A", "1"]]
    result = api.load("results/cross-validation.json")
    counts = [
        [t.get_text() for t in result.confusions(signer=s).axes[0].texts] for s in ("I", "II")
    ]
    assert "1" not in counts[0] and "1" in counts[1]

    models = Path("results/cross-validation-models/B2")
    shown = fsr("inspect", slip, "--corpus corpus --model", models)
    assert "fold-2.fsr" in shown.out and "Recognised: ABA" in shown.out, shown.err
    recognizer, recording = (
        api.Recognizer.load(models / "fold-2.fsr"),
        api.open_corpus("corpus")[-1],
    )
    (row,) = [row for row in read("cross-validation-hypotheses.csv") if row["path"] == slip]
    word = recognizer.recognize(recording)
    assert word.confidence == pytest.approx(float(row["confidence"]), abs=1e-4)
    assert repr(word).startswith("<Word 'ABA', confidence ")
    assert repr(recognizer) == "<Recognizer: paper, 3 letters of 'Our lab', free spelling>"

    assert fsr(line, "--folds 2 --overwrite").status == 0
    assert not list(models.glob("*.fsr"))
    refused = fsr(line, "--recipe sklearn.neighbors:NearestCentroid --keep-models")
    assert "cannot be saved" in refused.err
