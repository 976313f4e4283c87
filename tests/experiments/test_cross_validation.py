from pathlib import Path

import numpy as np
import pytest

import fsr as api
from fsr.core.errors import FsrError
from fsr.experiments import runner
from fsr.synthetic import spell
from fsr.text.spreadsheet import write_csv

SIGNERS = ["a", "b", "c", "d", "e", "f"]


def answering(word):
    class Same:
        def fit(self, sequences, labels):
            pass

        def predict(self, sequences):
            return [word] * len(sequences)

    return Same


def test_every_recording_is_tested_once_whatever_its_split_from_features_made_once(
    make_corpus, monkeypatch
):
    folds, loads, load = [], [], runner.load_examples

    class Notes:
        def fit(self, sequences, labels):
            self.trained = {one.tobytes() for one in sequences}

        def predict(self, sequences):
            folds.append((self.trained, {one.tobytes() for one in sequences}))
            return ["AB"] * len(sequences)

    monkeypatch.setattr(runner, "load_examples", lambda *given: loads.append(1) or load(*given))
    corpus = make_corpus(train=["I", "II"], test=["I", "III"], dev=["IV"])
    result = api.run(Notes, corpus.folder, "cross-validate", jobs=1)
    assert sorted(result.hypotheses()["path"]) == sorted(row[0] for row in corpus.rows)
    assert [(len(train), len(test)) for train, test in folds] == [
        (24, 21),
        (27, 18),
        (42, 3),
        (42, 3),
    ]
    assert all(train.isdisjoint(test) for train, test in folds) and len(loads) == 1
    folds.clear()
    result = api.run(Notes, corpus.folder, "cross-validate", folds=2, jobs=1)
    assert [len(test) for _, test in folds] == [24, 21]
    assert "The groups: I + III, II + IV." in result.caption
    with pytest.raises(FsrError, match="Give a number from 2 to 4"):
        api.run(Notes, corpus.folder, "cross-validate", folds=5, jobs=1)


def test_it_leads_with_the_field_s_measures_and_its_hypotheses_carry_confidence(
    fsr, make_corpus, read
):
    corpus = make_corpus(test=["I", "II"], words=["ABC"])
    slip = corpus.add("II", "ABC", "test", performed="ABA")
    done = fsr("cross-validate --corpus corpus --recipe B2 --jobs 1")
    assert done.status == 0, done.err
    first = done.out.partition("Person")[0]
    # One of 81 letters, and one of 39 words, is wrong.
    assert "Character error rate" in first and " 1.2 [" in first and "97.4 [" in first
    assert "with these 2 as the sample. That is too few" in " ".join(first.split())
    assert [row["person"] for row in read("cross-validation.csv")][:3] == ["I", "II", "Mean"]
    rows = {row["path"]: row for row in read("cross-validation-hypotheses.csv")}
    assert rows[slip]["hypothesis"] == "ABA"
    assert all(0 < float(row["confidence"]) <= 1 for row in rows.values())
    loaded = api.load("results/cross-validation.json")
    assert loaded.latex() == Path("results/cross-validation.tex").read_text("utf-8")
    assert loaded.hypotheses()["confidence"].tolist() == [
        float(r["confidence"]) for r in rows.values()
    ]


@pytest.mark.parametrize(
    ("count", "p_value", "says"), [(3, 1 / 4, "so few signers"), (6, 1 / 32, "A star")]
)
def test_signers_are_the_sample_also_in_a_later_comparison(make_corpus, count, p_value, says):
    corpus = make_corpus(train=[], test=[])
    for signer in SIGNERS[:count]:
        corpus.add(signer, "AB", "train", takes=8)
    systems = {"Right": answering("AB"), "Wrong": answering("B")}
    result = api.run(systems, corpus.folder, "cross-validate", jobs=1)
    for one in result, api.compare(result):
        assert one.sheet.contrasts[0].difference.p_value == pytest.approx(p_value, abs=0.01)
        assert says in one.caption


def test_stills_in_one_table_get_the_svm_and_any_classifier(fsr, read):
    noise, rows = np.random.default_rng(0), []
    for signer in "I", "II":
        for letter in "ALW":
            hand = spell(letter, "I").as_landmarks().landmarks()
            for points in hand[len(hand) // 2, :, :2] + noise.normal(0, 3, (8, 21, 2)):
                rows.append([signer, letter, *points.ravel()])
    header = ["signer", "label", *(f"{axis}{n}" for n in range(21) for axis in "xy")]
    write_csv(Path("stills.csv"), header, rows)
    recipes = "--recipe paper --recipe Near=sklearn.neighbors:NearestCentroid"
    done = fsr("cross-validate --corpus stills.csv --jobs 1", recipes)
    assert done.status == 0, done.err
    assert "Letter accuracy" in done.out.partition("Person")[0]
    mean = read("cross-validation.csv")[2]
    assert (mean["SVM"], mean["Near"]) == ("100.0", "100.0")
    assert ": L, signer I." in fsr("inspect stills.csv#9 --corpus stills.csv").out


@pytest.mark.parametrize(
    ("signers", "message"), [(["I"], "are by 'I'"), (["I", "unknown"], "nobody can be left out")]
)
def test_a_corpus_without_two_named_signers_is_refused(fsr, make_corpus, signers, message):
    make_corpus(train=signers, test=[])
    assert message in fsr("cross-validate --corpus corpus").err


def test_folds_in_processes_give_the_answers_of_one_core(make_corpus, monkeypatch):
    monkeypatch.setattr("fsr.models.improved.recipe._WORTH_A_PROCESS", 10)
    corpus = make_corpus(train=["I", "II"], test=["I", "II"]).folder
    settings = {"improved": {"steps": 10, "hidden_layers": [16]}}
    one, two = (
        api.run("improved", corpus, "cross-validate", settings=settings, jobs=jobs).hypotheses()
        for jobs in (1, 2)
    )
    assert len(one) and one.equals(two)
