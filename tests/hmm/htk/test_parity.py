from dataclasses import replace

import pytest

from fsr.core.workers import Workers
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import Dictionary, FreeSpelling, LetterNgram
from fsr.hmm.htk.engine import HtkEngine, hypothesis_of
from fsr.hmm.htk.model_sets import read_model_set
from fsr.io.htk.labels import read_labels
from fsr.models.engines import open_engine
from fsr.models.paper import PaperModel
from tests.engines import needs_htk, on_both_engines
from tests.glides import Glides, ready_recipe
from tests.hmm.htk.helpers import assert_same_models
from tests.hmm.htk.parity_case import FIXTURES, GRAMMARS, RECIPES, load_tracks


@pytest.mark.parametrize("topology", RECIPES)
def test_training_gives_every_digit_that_htk_wrote(topology):
    train, _ = load_tracks()
    ours = RECIPES[topology].fit(train, Workers(1)).hmms
    assert_same_models(ours, read_model_set(FIXTURES / f"{topology}.mmf"), tolerance=0)


@pytest.mark.parametrize("topology", RECIPES)
@pytest.mark.parametrize("network", GRAMMARS)
def test_htk_models_give_the_labels_boundaries_and_scores_that_hvite_wrote(topology, network):
    train, test = load_tracks()
    engine = BuiltinEngine()
    scaling = replace(RECIPES[topology], engine=engine).fit(train, Workers(1)).transform
    model = PaperModel(scaling, read_model_set(FIXTURES / f"{topology}.mmf"))
    ours = model.best_paths(test, GRAMMARS[network], engine, Workers(1))
    labels = read_labels(FIXTURES / f"{topology}-{network}.mlf")
    theirs = [hypothesis_of(entry) for entry in labels.values()]
    assert [h.segments for h in ours] == [h.segments for h in theirs]
    assert [h.score for h in ours] == pytest.approx([h.score for h in theirs], abs=1e-4)


@needs_htk
@pytest.mark.parametrize("topology", ["B1", "B2", "B3"])
@pytest.mark.parametrize("edge_skips", [False, True])
def test_engines_agree_on_any_alphabet(topology, edge_skips):
    glides = Glides(["A", "Ł", "SZ", "7"], width=6, noise=0.2, seed=1)
    # No transition leaves 7, and A is also spelled alone.
    train = [e for e in glides.examples() if e.letters[0] != "7"] + glides.examples(["A"])
    words = [("A",), ("Ł", "A", "7"), ("SZ", "Ł"), ("A", "SZ", "A", "Ł")]
    test = [glides.track(word) for word in words * 3] + [glides.track("A")[:1]]
    recipe = ready_recipe().vary(topology=topology, states=6, edge_skips=edge_skips)
    builtin, htk = BuiltinEngine(), HtkEngine()
    with Workers(2) as workers:
        ours, theirs = (
            replace(recipe, engine=engine).fit(train, workers) for engine in (builtin, htk)
        )
        # A 32-bit HTK computes with more digits; a 64-bit one agrees exactly.
        assert_same_models(ours.hmms, theirs.hmms, tolerance=2e-2)
        ngrams = (LetterNgram(words, order, weight=5) for order in (2, 3, 5))
        for grammar in FreeSpelling(), Dictionary(words), *ngrams:
            found = [ours.best_paths(test, grammar, engine, workers) for engine in (builtin, htk)]
            assert [h.segments for h in found[0]] == [h.segments for h in found[1]]
            assert sum(bool(h.letters) for h in found[0]) == 12


@on_both_engines
@pytest.mark.parametrize("letters", ["AB", "ŁŻ"])
def test_words_of_any_length_can_be_in_the_dictionary(engine_name, letters):
    glides = Glides(letters, width=6)
    model = ready_recipe().fit(glides.examples(), Workers(1))
    words = [tuple(letters * 50)[:length] for length in (13, 14, 16, 79, 80, 81, 100)]
    tracks = list(map(glides.track, words))
    found = model.best_paths(tracks, Dictionary(words), open_engine(engine_name), Workers(1))
    assert [hypothesis.letters for hypothesis in found] == words
