"""A user's class that asks for more than sequences, or scores frames. The signers are synthetic."""

import json
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fsr as api
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.records import Corpus, Recording
from fsr.experiments import Output, reproduce
from fsr.live.app import App
from fsr.synthetic import session, spell
from tests.brief import BRIEF
from tests.landmarks.takes import points

MEANS = '''
from pathlib import Path

import numpy as np

Path("imported").touch()

class Means:
    """It scores a frame by its distance from each letter's mean shape."""

    def __init__(self, sharpness=10):
        self.sharpness = sharpness

    def fit(self, sequences, labels, alphabet):
        own = [[s for s, label in zip(sequences, labels) if label == (one,)] for one in alphabet]
        self.means = np.array([np.vstack(some).mean(axis=0) for some in own])

    def frame_scores(self, sequence):
        return -self.sharpness * np.linalg.norm((sequence[:, None] - self.means)[..., :-2], axis=2)

    def arrays(self):
        return {"means": self.means}

    def load(self, arrays):
        self.means = arrays["means"]

class Strided(Means):
    def frame_scores(self, sequence):
        scores = super().frame_scores(sequence[::2])
        return np.column_stack([scores.max(axis=1) - 3, scores])

class Blank(Means):
    def frame_scores(self, sequence):
        return np.tile([0, -9, -9, -9, -9], (len(sequence), 1))

class Faint(Means):
    def frame_scores(self, sequence):
        return np.tile([0, -9, -2, -9, -9], (len(sequence), 1))

class Forgets(Means):
    def load(self, arrays):
        self.means = 0 * arrays["means"]

class Pickles(Means):
    def arrays(self):
        return {"me": self}

class Answers:
    def fit(self, sequences, labels): pass
    def predict(self, sequences): pass
'''


def recordings(split, signers, words, takes=1):
    return [
        Recording(f"{split}/{s}/{w}{n}", s, tuple(w), split, spell(w, s, n).as_landmarks())
        for s in signers
        for w in words
        for n in range(takes)
    ]


@pytest.fixture(scope="module")
def corpus():
    train, test = recordings("train", ["I", "II", "III"], "ABLW", 2), ["BAL", "WAL"]
    return Corpus("letters", (*train, *recordings("test", ["I"], test)), synthetic=True)


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "means.py").write_text(MEANS)
    np.save("bal.npy", points("BAL", "I"))
    return tmp_path


def asking(corpus, protocol="table4", **options):
    """What a class that asks for everything is given, in each fold."""
    given = []

    class Asks:
        def fit(self, x, y, signers, dev, columns, alphabet, augmented, composed):
            given.append(locals())

        def predict(self, sequences):
            return [()] * len(sequences)

    api.run(Asks, corpus, protocol, **{"settings": BRIEF, "jobs": 1} | options)
    return given


def test_fit_gets_what_it_asks_for(corpus):
    (given,) = asking(corpus)
    assert given["alphabet"] == tuple("ABLW")
    assert given["columns"][-3:] == ["pinky_tip.z", "palm.x", "palm.y"]
    assert {one.shape[1] for one in given["x"]} == {65}
    # Without a dev split, one of the three signers is spared.
    assert (len(given["x"]), len(set(given["signers"])), len(given["dev"])) == (16, 2, 8)
    assert len(given["augmented"].takes) == len(given["composed"].takes) == 16


def test_made_up_words_look_like_recordings_and_are_the_same_in_any_process(corpus):
    (given,) = asking(corpus, settings=BRIEF.changed("improved.augmentation", 0.2))
    pairs = zip(given["x"], given["y"], strict=True)
    means = {label[0]: values[:, :-2].mean(axis=0) for values, label in pairs}
    for stream, lengths in (given["augmented"], {1}), (given["composed"], {0, 1, 2, 3, 4, 5}):
        words, are_shown = [stream[number] for number in range(100)], []
        assert {len(letters) for _, letters in words} == lengths
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(stream))[7][0], words[7][0])
        for values, letters in words:
            assert values.dtype == np.float32 and not values[0, -2:].any()
            hand = values[:, :-2].reshape(-1, 21, 3)
            assert abs(hand[:, [0, 5, 9, 13, 17]].mean(axis=1)).max() < 1e-4  # Centred on the palm.
            either = np.vstack([hand, hand * [-1, 1, 1]]).reshape(-1, 63)
            distances = {k: np.linalg.norm(either - it, axis=1).min() for k, it in means.items()}
            likeliest = sorted(distances, key=distances.get)[: len(set(letters))]
            are_shown.append(set(likeliest) == set(letters))
        assert np.mean(are_shown) > 0.7  # Fast letters are blurred, and moves pass through others.
    with pytest.raises(IndexError):
        stream[len(stream)]


def test_the_dev_split_never_shows_a_signer_who_is_left_out_or_what_is_tested(corpus):
    dev = recordings("dev", ["I"], ["LAB"]) + recordings("dev", ["IV"], ["AB"])
    corpus = replace(corpus, recordings=(*corpus.recordings, *dev))
    for protocol, trained, words in ("table4", 24, ["LAB", "AB"]), ("table6", 16, ["AB"]):
        (given,) = asking(corpus, protocol)
        assert (len(given["x"]), ["".join(word) for _, word in given["dev"]]) == (trained, words)
    for given in asking(corpus, "sweep", setting="improved.augmentation", values=[0, 1]):
        assert {len(word) for _, word in given["dev"]} == {1}


def test_settings_under_own_reach_the_class_and_choose_its_columns(own, corpus):
    settings = BRIEF.changed("own.features", ["index*"]).changed("paper.features", ["VFH"])
    (given,) = asking(corpus, settings=settings)
    assert len(given["columns"]) == given["x"][0].shape[1] == given["composed"][0][0].shape[1] == 12
    systems = {"Sharp": "means.py:Means"}
    systems["Blind"] = {"recipe": "means.py:Means", "settings": {"own": {"sharpness": 0}}}
    result = api.run(systems, corpus, jobs=1)
    assert result.frame().loc["Mean", "Sharp"] == 100 > 50 > result.frame().loc["Mean", "Blind"]
    assert "own.sharpness = 0" in result.caption
    with pytest.raises(FsrError, match=r"own\.sharpnes has no effect"):
        api.run("means.py:Means", corpus, settings={"own": {"sharpnes": 1}})


@pytest.mark.parametrize("name", ["Means", "Strided"])
def test_frame_scores_get_languages_alternatives_times_and_streams(own, corpus, name):
    api.Recognizer.train(corpus, recipe=f"means.py:{name}").save("model.fsr")
    recognizer = api.Recognizer.load("model.fsr", f"means.py:{name}")
    word = recognizer.recognize("bal.npy", n_best=3)
    assert (word.text, len(word.n_best)) == ("BAL", 3)
    assert recognizer.with_dictionary(["BALL", "LAW"]).recognize("bal.npy").text == "BALL"
    assert recognizer.with_ngram(["BAL", "LAW"]).recognize("bal.npy").text == "BAL"
    source = session(["BAL", "WAL"], "I")
    assert [one.text for one in recognizer.recognize_words(source.as_landmarks())] == ["BAL", "WAL"]
    aligned = recognizer.align(source.as_landmarks(), "BAL WAL")
    changes = [letter.first_frame for one in aligned for letter in one.letters[1:]]
    assert np.abs(np.subtract(changes, source.performance().changes)).max() <= 4


def test_settings_take_the_types_of_the_class_s_defaults(corpus):
    seen = []

    class Deep:
        def __init__(self, layers=1, skips=True, rate=0.1):
            seen.append(repr((layers, skips, rate)))

        def fit(self, sequences, labels):
            pass

        def predict(self, sequences):
            return [()] * len(sequences)

    typed = {"own": {"skips": "false", "rate": "0.5"}}
    api.run(Deep, corpus, "sweep", setting="own.layers", values=[2.0, 3.5], settings=typed, jobs=1)
    assert seen == ["(2, False, 0.5)", "(3.5, False, 0.5)"]


def test_spaces_are_placed_between_the_letters_of_frame_scores(own):
    def phrase(text, signer):
        take = spell(text.replace(" ", ""), signer)
        before, change = map(round, take.performance().changes[text.index(" ") - 2 :][:2])
        frames, held = take.as_landmarks().landmarks(), (before + change) // 2
        return np.insert(frames, held, [frames[held]] * 25, axis=0)

    texts = ["BAL WA", "LA BWA", "WAB LA", "AW LAB"]
    arrays = [phrase(text, "II") for text in texts] + [points(one, "II") for one in "ABLW"]
    corpus = api.make_corpus(arrays, [*texts, *"ABLW"], fps=30, description={"labels": "text"})
    recognizer = api.Recognizer.train(corpus, recipe="means.py:Strided")
    assert recognizer.recognize(phrase("LB WAL", "II"), fps=30).text == "LB WAL"


def test_nothing_but_blanks_is_no_word_but_a_letter_spread_over_frames_is_one(own, corpus):
    assert not api.Recognizer.train(corpus, recipe="means.py:Blank").recognize("bal.npy").letters
    assert api.Recognizer.train(corpus, recipe="means.py:Faint").recognize("bal.npy").text == "B"


def test_tasks_take_a_model_only_when_its_code_is_named(fsr, own, corpus):
    api.Recognizer.train(corpus, recipe="means.py:Means").save("m.fsr")
    Path("imported").unlink()
    for line in "recognize bal.npy", "align bal.npy --text bal", "inspect bal.npy":
        outcome = fsr(line, "--model m.fsr")
        assert (outcome.status, outcome.err.count("\n")) == (1, 1)
        assert "'Means'" in outcome.err and "--recipe FILE.py:NAME" in outcome.err
    assert not Path("imported").exists()
    named = "--model m.fsr --recipe means.py:Means"
    assert json.loads(fsr("recognize bal.npy --json", named).out)["text"] == "BAL"
    assert fsr("align bal.npy --text bal", named).out.endswith("\tbal\n")
    app = App(own / "webcam", object, model=Path("m.fsr"), recipe="means.py:Means")
    assert app.models.shown()["speller"]["letters"] == list("ABLW")
    app.close()
    (own / "means.py").write_text(MEANS + "# A comment changes no answer.")
    assert fsr("recognize bal.npy", named).status == 0
    (own / "means.py").write_text(MEANS.replace("sharpness=10", "sharpness=1"))
    assert "gives other scores" in fsr("recognize bal.npy", named).err


def test_cross_validation_gives_confidence_and_keeps_the_models_of_other_processes(own, corpus):
    with Workers(2) as workers:
        options = {"recipe": "means.py:Means", "output": Output(own / "out"), "workers": workers}
        reproduce("cross-validate", corpus, keep_models=True, **options)
    assert api.load(*own.glob("out/*.json")).hypotheses()["confidence"].between(0, 1).all()
    first, *others = sorted(own.glob("out/*/Means/*.fsr"))
    assert len(others) == 2
    assert api.Recognizer.load(first, "means.py:Means").recognize("bal.npy").text == "BAL"


@pytest.mark.parametrize(
    ("name", "message"),
    [("Forgets", "other scores"), ("Pickles", "holds no objects"), ("Answers", "lacks some")],
)
def test_no_file_is_written_that_could_not_be_used(own, corpus, name, message):
    with pytest.raises(FsrError, match=message):
        api.Recognizer.train(corpus, recipe=f"means.py:{name}").save("model.fsr")
    assert not Path("model.fsr").exists()


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (lambda rows: np.zeros((1, rows, 5)), r"shape \(1, \d+, 5\)"),
        (lambda rows: np.zeros((rows, 6)), "each of the 4 letters"),
        (lambda rows: np.full((rows, 5), np.nan), "NaN"),
        (lambda rows: np.full((rows, 5), 0.2), "gave probabilities"),
    ],
)
def test_faulty_scores_are_named(corpus, scores, message):
    class Faulty:
        def fit(self, sequences, labels):
            pass

        def frame_scores(self, sequence):
            return scores(len(sequence))

    with pytest.raises(FsrError, match=message):
        api.run(Faulty, corpus, jobs=1)
