"""Users' own descriptors and recipes, in tasks and from Python."""

import gc
import json
import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import fsr as api
from fsr.core.errors import FsrError
from fsr.corpus.records import Corpus, Recording
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.io.htk.parameters import encode_parameters, read_parameters
from fsr.synthetic import spell

NEAREST = """
import numpy as np

class Ends:
    def fit(self, sequences, labels):
        self.letters = [label[0] for label in labels]
        self.points = np.array([one[0] for one in sequences])

    def nearest(self, frame):
        return self.letters[np.linalg.norm(self.points - frame, axis=1).argmin()]

    def predict(self, sequences):
        return [(self.nearest(one[0]), self.nearest(one[-1])) for one in sequences]

class Guess:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def fit(self, sequences, labels):
        self.labels = labels

    def predict(self, sequences):
        return [self.labels[self.random.integers(len(self.labels))] for _ in sequences]

class Broken(Ends):
    def predict(self, sequences):
        return 1 / 0
"""


def small_corpus(landmarks):
    recordings = []
    for split, words in (("train", map("".join, permutations("ALW", 2))), ("test", ["LAW", "WAL"])):
        for word in words:
            source = spell(word, "I").as_landmarks() if landmarks else spell(word, "I")
            recordings.append(Recording(f"{split}/{word}", "I", tuple(word), split, source))
    return Corpus("small", tuple(recordings), synthetic=True)


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "own.py").write_text(NEAREST)
    return tmp_path


def test_repeated_recipes_stand_in_one_table_with_tests_and_seeds(fsr, own, make_corpus, read):
    make_corpus(words=("ABC", "CAB", "BA", "ACB", "BCA"))
    recipes = "--recipe B2 --recipe Mine=own.py:Ends --recipe own:Guess"
    outcome = fsr("reproduce-table4 --corpus corpus --seeds 3", recipes)
    assert outcome.status == 0, outcome.err
    name = "table4-b2-mine-guess"
    *_, mean, _, seeds = read(f"{name}.csv")
    assert (mean["B2"], mean["Mine"]) == ("100.0", "73.333")  # It drops every middle letter.
    assert (seeds["person"], seeds["B2"], seeds["Mine"]) == ("Between seeds", "0.0", "0.0")
    guesses = [row for row in read(f"{name}-hypotheses.csv") if row["system"] == "Guess"]
    by_seed = [[row["hypothesis"] for row in guesses if row["seed"] == s] for s in "012"]
    assert len(by_seed[0]) == 10
    assert by_seed[0] != by_seed[1]
    assert float(seeds["Guess"]) > 0
    # Three times the same answers are no more evidence than once: eight differ, so p is 2 / 256.
    assert float(read(f"{name}-tests.csv")[0]["p_value"]) == pytest.approx(2 / 256, abs=0.003)
    latex = (own / f"results/{name}.tex").read_text()
    assert r"\textbf{100.0}" in latex
    assert r"73.3\rlap{$^*$}" in latex


def test_answers_are_taken_to_the_nearest_word_unless_the_class_takes_the_words(own, make_corpus):
    class First:
        def fit(self, sequences, labels):
            assert {type(label) for label in labels} == {tuple}

        def predict(self, sequences, words):
            return [min(words) if words else "" for _ in sequences]

    corpus = make_corpus().folder
    result = api.run(
        ["own.py:Ends", First], corpus, "table5", lexicon=["CAB", "BA", "CCCCCC"], jobs=1
    )
    assert result.frame().loc["Mean"].tolist() == pytest.approx([66.667, 33.333])
    assert "Each answer of Ends is taken to the nearest word." in result.caption
    assert "answer of First" not in result.caption
    assert api.run(First(), corpus, jobs=1).frame().loc["Mean", "First"] == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_shows_the_user_s_own_traceback(fsr, own, make_corpus, jobs):
    make_corpus()
    outcome = fsr(f"leave-one-out --corpus corpus --recipe own.py:Broken --jobs {jobs}")
    assert outcome.status == 1
    assert outcome.err.startswith("error: Broken failed in predict.\nTraceback")
    assert outcome.err.count('File "') == 1
    assert "return 1 / 0" in outcome.err
    assert outcome.err.endswith("ZeroDivisionError: division by zero\n")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--recipe improvd", "no recipe 'improvd'. Choose paper, improved, B1, B2, B3, or write"),
        ("--recipe own.py", "names no code. Write FILE.py:NAME"),
        ("--recipe other.py:Ends", "There is no file other.py"),
        ("--recipe absent.module:Ends", "There is no module absent.module"),
        ("--recipe own.py:End", "own.py defines no End"),
        ("--recipe own.py:np", "np is no recipe"),
        ("--recipe paper --recipe B2", "Two systems are called B2"),
        ("--recipe sklearn.svm:SVC", "serves stills and Table 7 only"),
        ("--descriptor own.py:Ends", "needs depth frames, clouds or landmarks, not ready features"),
    ],
)
def test_what_cannot_be_run_gets_a_message(fsr, own, make_corpus, option, message):
    make_corpus()
    outcome = fsr("reproduce-table4 --corpus corpus", option)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err


def test_two_systems_keep_their_own_modules_of_one_name(own, make_corpus):
    source = "from answer_of_mine import WORD\nclass Same:\n def fit(self, x, y): pass\n"
    source += " def predict(self, x): return [WORD] * len(x)"
    for folder, word in ("v1", ["abc"]), ("v2", ("b", "a")):
        (own / folder).mkdir()
        (own / folder / "m.py").write_text(source)
        (own / folder / "answer_of_mine.py").write_text(f"WORD = {word}")
    corpus, systems = make_corpus(words=["ABC"]).folder, {"1": "v1/m.py:Same", "2": "v2/m.py:Same"}
    assert api.run(systems, corpus, jobs=1).frame().loc["Mean"].round().tolist() == [100, 33]
    (own / "v2/answer_of_mine.py").write_text("WORD = 'AB'")
    assert api.run(systems, corpus, jobs=1).frame().loc["Mean"].round().tolist() == [100, 67]


def test_coarse_features_that_agree_by_chance_are_no_leak(make_corpus):
    def span(hand):
        return np.rint(np.ptp(hand.landmarks[:, :2], axis=0) / 4)

    assert "leak" not in api.run("B2", small_corpus(True), descriptor=span, jobs=1).caption
    corpus = make_corpus(noise=0.4)
    for file in corpus.folder.glob("*.htk"):
        file.write_bytes(encode_parameters(np.float32(read_parameters(file) > 0)))
    assert "leak" not in api.run("B2", corpus.folder, jobs=1).caption


def test_a_descriptor_s_dict_is_read_by_its_keys_and_a_misspelt_one_is_named():
    firsts = []

    class Keeps:
        def fit(self, sequences, labels):
            firsts.extend(np.vstack(sequences)[:, 0])

        def predict(self, sequences):
            return [None] * len(sequences)

    def pair(hand):
        return {"a": 1, "b": 2} if int(hand.landmarks[0, 0]) % 2 else {"b": 2, "a": 1}

    corpus = small_corpus(landmarks=True)
    api.run(Keeps, corpus, descriptor=pair, jobs=1)
    assert len(set(firsts)) == 1
    with pytest.raises(FsrError, match="Did you mean pair"):
        api.run("B2", corpus, descriptor=pair, settings={"paper": {"features": ["piar"]}})


@pytest.mark.parametrize(("jobs", "place"), [(1, "import"), (1, "call"), (2, "import")])
def test_a_changed_descriptor_never_gives_its_old_table(own, jobs, place):
    """Its threshold is in a JSON file, which a module that is reached through sys.path reads."""
    (own / "far").mkdir()
    (own / "far/limit_of_mine.py").write_text(
        "import json\nLEAST = json.load(open(PATH))".replace("PATH", repr(str(own / "least.json")))
    )
    importing = "from limit_of_mine import LEAST"
    (own / "tips.py").write_text(f"""
import sys
sys.path.append({str(own / "far")!r})
{importing if place == "import" else ""}

def tips(hand):
    {importing if place == "call" else ""}
    return (hand.landmarks[4::4] - hand.landmarks[0]).clip(LEAST, None)
""")
    corpus, rates = small_corpus(landmarks=True), []
    for least in -9999, 9999:
        (own / "least.json").write_text(str(least))
        result = api.run("B2", corpus, "table5", descriptor="tips.py:tips", jobs=jobs)
        rates.append(result.frame().loc["I", "B2"])
    assert "Features: tips, not the paper's." in result.caption
    assert rates == [100, 50]


def test_a_descriptor_s_features_need_not_fit_in_memory_and_leave_no_files(tmp_path, monkeypatch):
    def tips(hand):
        return hand.landmarks[4::4] - hand.landmarks[0]

    class Lists:
        def fit(self, sequences, labels):
            files.extend(tmp_path.glob("*/*"))

        def predict(self, sequences):
            return [None] * len(sequences)

    monkeypatch.setattr("fsr.models.examples._MOST_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    files, corpus = [], small_corpus(landmarks=True)
    api.run(Lists, corpus, descriptor=tips, jobs=1)
    gc.collect()
    assert len(files) == len(corpus.recordings) and not any(tmp_path.iterdir())


def test_a_descriptor_gets_the_crop_and_the_cloud_and_can_stand_beside_the_paper_s():
    seen = []

    class Widths:
        def fit(self, sequences, labels):
            seen.append(sequences[0])

        def predict(self, sequences):
            return [()] * len(sequences)

    def size(hand):
        assert hand.landmarks is None
        assert hand.depth[[0, -1]].any(axis=1).all()
        depths = hand.depth[hand.depth > 0]
        return {"near": [depths.min(), hand.points[:, 2].min()], "rows": len(hand.depth)}

    corpus, beside = small_corpus(landmarks=False), {"paper": {"features": ["FS1", "size.near"]}}
    result = api.run(Widths, corpus, descriptor=size, settings=beside, jobs=1)
    assert seen[0].shape[1] == 21 + 2
    np.testing.assert_allclose(seen[0][:, -1], seen[0][:, -2], atol=0.01)
    assert (
        "Features: 21 of the paper's, and 2 of size. Not used: 1 column of size." in result.caption
    )
    api.run(Widths, corpus, descriptor=size, settings={"paper": {"features": ["FS1"]}}, jobs=1)
    assert seen[1].shape[1] == 3
    rows = api.run("B2", corpus, "table3", descriptor=size, jobs=1).frame().index
    assert list(rows[-2:]) == ["size", "FS2 + (E,C,L,S) + size"]


@pytest.mark.parametrize(
    ("descriptor", "message"),
    [
        (lambda hand: [np.nan], "has nan as value 0"),
        (lambda hand: None, "is None. Return numbers"),
        (lambda hand: np.histogram(hand.landmarks), "Return numbers, or a dict"),
        (lambda hand: [], "gives 0 values"),
        (lambda hand: np.ones(int(hand.landmarks[8, 1]) // 9), "Return as many for every frame"),
        (lambda hand: hand.depth.max(), "This corpus gives it hand.landmarks."),
    ],
)
def test_a_faulty_descriptor_is_named(descriptor, message):
    with pytest.raises(FsrError, match=message):
        api.run("B2", small_corpus(landmarks=True), descriptor=descriptor, jobs=1)


def test_named_columns_beside_the_paper_s_are_used_chosen_and_ablated(fsr, make_corpus, read):
    corpus = make_corpus(named=True, words=("ABC", "CAB", "BA", "ACB"))
    for file in corpus.folder.glob("*.htk"):  # Only the user's columns tell the letters apart.
        values = read_parameters(file)
        noise = corpus.random.normal(size=values.shape)
        file.write_bytes(encode_parameters(np.hstack([noise, values[:, :9]]).astype("f4")))
    names = [*ALL_FEATURES, *(f"angle_{n}" for n in range(8)), "spread"]
    (corpus.folder / "corpus.toml").write_text(f"features = {names}")
    assert fsr("ablate --corpus corpus --without VFH --without angle --without spread").status == 0
    rows = {row["features"]: row for row in read("ablation.csv")}
    assert float(rows["All"]["Mean"]) > 90
    assert float(rows["Without angle"]["Mean"]) < float(rows["Without spread"]["Mean"])
    assert rows["All"]["note"].startswith("Features: 48 of the paper's, and 9 of angle, spread.")
    Path("s.toml").write_text("[paper]\nfeatures = ['paper']")
    assert fsr("reproduce-table4 --corpus corpus --recipe B2 --settings s.toml").status == 0
    mean = read("table4-b2.csv")[-2]
    assert float(mean["B2"]) < 60
    assert "Not used: 9 columns of angle, spread." in mean["note"]
    Path("s.toml").write_text("[paper]\nfeatures = ['angel']")
    assert "Did you mean angle?" in fsr("reproduce-table4 --corpus corpus --settings s.toml").err


def test_results_of_an_earlier_version_of_the_code_are_kept(fsr, own, make_corpus):
    make_corpus()
    assert fsr("reproduce-table4 --corpus corpus --recipe own.py:Ends").status == 0
    first = json.loads((own / "results/table4-ends.json").read_text())["methods"]
    (own / "own.py").write_text(NEAREST + "# edited")
    assert "are kept in" in fsr("reproduce-table4 --corpus corpus --recipe own.py:Ends").err
    (kept,) = own.glob("results/earlier/*/table4-ends.json")
    assert json.loads(kept.read_text())["methods"] == first


def test_earlier_results_are_kept_if_only_a_module_that_the_code_imports_changed(
    fsr, own, make_corpus
):
    make_corpus()
    (own / "word_of_mine.py").write_text("WORD = 'AB'")
    (own / "own.py").write_text(
        "from word_of_mine import WORD\nclass Same:\n def fit(self, x, y): pass\n"
        " def predict(self, x): return [WORD] * len(x)"
    )
    line = "reproduce-table4 --corpus corpus --recipe own.py:Same --jobs 1"
    assert fsr(line).status == 0
    first = (own / "results/table4-same.csv").read_text()
    (own / "word_of_mine.py").write_text("WORD = 'BA'")
    assert "are kept in" in fsr(line).err
    (kept,) = own.glob("results/earlier/*/table4-same.csv")
    assert kept.read_text() == first != (own / "results/table4-same.csv").read_text()


def test_a_learning_curve_trains_on_nested_parts_without_the_tested_signer(make_corpus):
    trained = []

    class Counts:
        def fit(self, sequences, labels):
            trained.append({one.tobytes() for one in sequences})
            self.answer = "ABC"[: 1 + len(sequences) // 20]

        def predict(self, sequences):
            return [self.answer] * len(sequences)

    corpus = make_corpus(train=("I", "II", "III"), test=("I",), words=["ABC"]).folder
    curve = api.run(Counts, corpus, "learning-curve", jobs=1)
    assert list(map(len, trained)) == [18, 36, 54]
    assert trained[0] < trained[1] < trained[2]
    assert curve.frame()["Counts"].round().to_dict() == {1: 33, 2: 67, 3: 100}
    assert curve.figure().axes[0].get_xlabel() == "Takes of each label"
    trained.clear()
    api.run(Counts, corpus, "learning-curve", by="signers", jobs=1)
    assert list(map(len, trained)) == [18, 36]
    own = {read_parameters(corpus / f"{number}.htk").tobytes() for number in range(18)}
    assert own.isdisjoint(trained[1])
    with pytest.raises(FsrError, match="counts from 1 to 3"):
        api.run(Counts, corpus, "learning-curve", counts=[1, 4])
