from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.glides import Glides
from fsr.core.errors import FsrError
from fsr.features.names import ALL_FEATURES, PAPER_FEATURES
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import Dictionary, FreeSpelling
from fsr.models.engines import open_engine
from fsr.models.examples import Example
from fsr.models.paper import PaperRecipe
from fsr.models.recipe import IncidentKind
from fsr.models.scaling import MinMaxScaling
from fsr.workers import Workers
from tests.engines import on_both_engines

ONE = Workers(1)


def incidents(speller):
    return Counter((incident.kind, incident.signer) for incident in speller.incidents)


def spelled(speller, tracks, engine, grammar=None):
    found = speller.spell(tracks, grammar or FreeSpelling(), engine, ONE)
    return ["".join(hypothesis.letters) for hypothesis in found]


def test_scaling_comes_from_training_alone_and_does_not_clip():
    scaling = MinMaxScaling.fit([np.float32([[2, 9, 5], [4, 9, 5]])], [0, 2], ONE)
    assert scaling(np.float32([[6, 0, 7], [3, 0, 5]])).tolist() == [[2, 0], [0.5, 0]]


@on_both_engines
def test_words_are_spelled_and_an_undecodable_one_is_empty(engine_name):
    glides, engine = Glides(), open_engine(engine_name)
    speller = PaperRecipe().fit(glides.examples(), None, engine, ONE)
    word = glides.track("CABA")
    assert spelled(speller, [word[:3], word, word[:0]], engine) == ["", "CABA", ""]
    words = Dictionary([tuple("CAB"), tuple("BC"), tuple("CAXA")])
    assert spelled(speller, [word], engine, words) == ["CAB"]
    assert speller.unspellable(words.words) == [tuple("CAXA")]
    assert not speller.incidents


@on_both_engines
def test_a_short_recording_is_stretched_and_still_trains_its_model(engine_name):
    glides = Glides("AB")
    short = Example("II", ("B", "A"), glides.track("BA", frames=(3, 4)))
    examples = [*glides.examples(["AB"]), short]
    speller = PaperRecipe().fit(examples, None, open_engine(engine_name), ONE)
    assert incidents(speller) == {(IncidentKind.STRETCHED, "II"): 1}
    means = speller.models.separate()["B", "A"].means
    np.testing.assert_allclose(means[[0, -1]], speller.transform(short.track)[[0, -1]], atol=1e-5)


@on_both_engines
def test_a_constant_feature_gets_a_positive_floor(engine_name):
    glides, engine = Glides("AB"), open_engine(engine_name)
    examples = [replace(e, track=np.pad(e.track, [(0, 0), (0, 1)])) for e in glides.examples()]
    speller = PaperRecipe().fit(examples, None, engine, ONE)
    assert incidents(speller) == {(IncidentKind.CONSTANT_FEATURE, "I"): 10}
    assert (speller.models.variances[:, -1] == np.float32(1e-6)).all()
    track = np.pad(glides.track("BAB"), [(0, 0), (0, 1)], constant_values=3)
    assert spelled(speller, [track], engine) == ["BAB"]


@on_both_engines
def test_a_model_with_an_unvisited_state_becomes_linear(engine_name):
    # The middle state starts as a blur of both levels, so every path skips it.
    jump = np.float32([[0]] * 3 + [[1]] * 3)
    recipe = PaperRecipe().vary(topology="B1", states=3)
    speller = recipe.fit([Example("I", ("A", "B"), jump)] * 3, None, open_engine(engine_name), ONE)
    assert incidents(speller) == {(IncidentKind.LINEAR_FALLBACK, "I"): 3}
    assert speller.models.transitions[0, 1, 3] == 0


def test_hinit_s_model_is_kept_when_hrest_fails():
    class Failing(BuiltinEngine):
        def reestimate(self, *_):
            return None

    examples = Glides("AB").examples()
    speller = PaperRecipe().fit(examples, None, Failing(), ONE)
    plain = PaperRecipe().vary(reestimate=False).fit(examples, None, BuiltinEngine(), ONE)
    assert incidents(speller) == {(IncidentKind.NOT_REESTIMATED, "I"): 10}
    assert (speller.models.means == plain.models.means).all()


def test_words_and_empty_recordings_are_counted_not_trained():
    glides = Glides("AB")
    words = glides.examples(["ABA"], takes=2)
    empty = Example("II", ("A", "B"), words[0].track[:0])
    speller = PaperRecipe().fit([*glides.examples(), *words, empty], None, BuiltinEngine(), ONE)
    assert incidents(speller) == {
        (IncidentKind.NOT_A_TRANSITION, "I"): 2,
        (IncidentKind.NO_HAND, "II"): 1,
    }
    with pytest.raises(FsrError, match="--recipe improved"):
        PaperRecipe().fit(words, None, BuiltinEngine(), ONE)


def test_features_are_chosen_by_name():
    examples, engine = Glides("AB", width=57).examples(), BuiltinEngine()
    columns = PaperRecipe().fit(examples, ALL_FEATURES, engine, ONE).transform.columns
    assert [ALL_FEATURES[column] for column in columns] == list(PAPER_FEATURES)
    own_names = [f"own{number}" for number in range(57)]
    assert len(PaperRecipe().fit(examples, own_names, engine, ONE).transform.columns) == 57
    with pytest.raises(FsrError, match="lack 3 of the 3"):
        PaperRecipe().vary(features=["E"]).fit(examples, own_names, engine, ONE)


def test_models_do_not_depend_on_the_number_of_workers():
    examples = Glides("ABCDE").examples()
    with Workers(3) as workers:
        one, three = (PaperRecipe().fit(examples, None, BuiltinEngine(), w) for w in (ONE, workers))
    assert one.models.units == three.models.units
    assert (one.models.means == three.models.means).all()
