from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.frontends.depth.descriptors.names import ALL_FEATURES, PAPER_FEATURES
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import Dictionary, FreeSpelling
from fsr.models.engines import open_engine
from fsr.models.examples import Example
from fsr.models.model import HardCase
from fsr.models.scaling import MinMaxScaling
from tests.engines import on_both_engines
from tests.glides import Glides, ready_recipe

ONE = Workers(1)


def hard_cases(model):
    return Counter((warning.case, warning.signer) for warning in model.warnings)


def spelled(model, tracks, engine, grammar=None):
    found = model.best_paths(tracks, grammar or FreeSpelling(), engine, ONE)
    return ["".join(hypothesis.letters) for hypothesis in found]


def test_scaling_comes_from_training_alone_and_does_not_clip():
    scaling = MinMaxScaling.fit([np.float32([[2, 9, 5], [4, 9, 5]])], [0, 2], ONE)
    assert scaling(np.float32([[6, 0, 7], [3, 0, 5]])).tolist() == [[2, 0], [0.5, 0]]


@on_both_engines
def test_words_are_spelled_and_an_undecodable_one_is_empty(engine_name):
    glides, engine = Glides(), open_engine(engine_name)
    model = ready_recipe("paper", engine).fit(glides.examples(), ONE)
    word = glides.track("CABA")
    assert spelled(model, [word[:3], word, word[:0]], engine) == ["", "CABA", ""]
    words = Dictionary([tuple("CAB"), tuple("BC"), tuple("CAXA")])
    assert spelled(model, [word], engine, words) == ["CAB"]
    assert model.unspellable(words.words) == [tuple("CAXA")]
    assert not model.warnings


@on_both_engines
def test_a_short_recording_is_stretched_and_still_trains_its_model(engine_name):
    glides = Glides("AB")
    short = Example("extra", "II", ("B", "A"), glides.track("BA", frames=(3, 4)))
    examples = [*glides.examples(["AB"]), short]
    model = ready_recipe("paper", open_engine(engine_name)).fit(examples, ONE)
    assert hard_cases(model) == {(HardCase.STRETCHED, "II"): 1}
    means = model.hmms.separate()["B", "A"].means
    np.testing.assert_allclose(means[[0, -1]], model.transform(short.values)[[0, -1]], atol=1e-5)


@on_both_engines
def test_a_constant_feature_gets_a_positive_floor(engine_name):
    glides, engine = Glides("AB"), open_engine(engine_name)
    examples = [replace(e, values=np.pad(e.values, [(0, 0), (0, 1)])) for e in glides.examples()]
    model = ready_recipe("paper", engine).fit(examples, ONE)
    assert hard_cases(model) == {(HardCase.CONSTANT_FEATURE, "I"): 10}
    assert (model.hmms.variances[:, -1] == np.float32(1e-6)).all()
    track = np.pad(glides.track("BAB"), [(0, 0), (0, 1)], constant_values=3)
    assert spelled(model, [track], engine) == ["BAB"]


@on_both_engines
def test_a_model_with_an_unvisited_state_becomes_linear(engine_name):
    # The middle state starts as a blur of both levels, so every path skips it.
    jump = np.float32([[0]] * 3 + [[1]] * 3)
    recipe = ready_recipe("paper", engine_name).vary(topology="B1", states=3)
    model = recipe.fit([Example("extra", "I", ("A", "B"), jump)] * 3, ONE)
    assert hard_cases(model) == {(HardCase.LINEAR_FALLBACK, "I"): 3}
    assert model.hmms.transitions[0, 1, 3] == 0


def test_hinit_s_model_is_kept_when_hrest_fails():
    class Failing(BuiltinEngine):
        def reestimate(self, *_):
            return {}

    examples = Glides("AB").examples()
    model = ready_recipe("paper", Failing()).fit(examples, ONE)
    plain = ready_recipe().vary(reestimate=False).fit(examples, ONE)
    assert hard_cases(model) == {(HardCase.NOT_REESTIMATED, "I"): 10}
    assert (model.hmms.means == plain.hmms.means).all()


def test_words_and_empty_recordings_are_counted_not_trained():
    glides = Glides("AB")
    words = glides.examples(["ABA"], takes=2)
    empty = Example("extra", "II", ("A", "B"), words[0].values[:0])
    model = ready_recipe().fit([*glides.examples(), *words, empty], ONE)
    assert hard_cases(model) == {
        (HardCase.NOT_A_TRANSITION, "I"): 2,
        (HardCase.NO_HAND, "II"): 1,
    }
    with pytest.raises(FsrError, match="--recipe improved"):
        ready_recipe().fit(words, ONE)


def test_features_are_chosen_by_name():
    examples, engine = Glides("AB", width=57).examples(), BuiltinEngine()
    columns = ready_recipe("paper", engine, names=ALL_FEATURES).fit(examples, ONE).transform.columns
    assert [ALL_FEATURES[column] for column in columns] == list(PAPER_FEATURES)
    own_names = [f"own{number}" for number in range(57)]
    assert (
        len(ready_recipe("paper", engine, names=own_names).fit(examples, ONE).transform.columns)
        == 57
    )
    with pytest.raises(FsrError, match="of the paper's E"):
        ready_recipe("paper", engine, names=own_names).vary(features=["E"]).fit(examples, ONE)


def test_models_do_not_depend_on_the_number_of_workers():
    examples = Glides("ABCDE").examples()
    with Workers(3) as workers:
        one, three = (ready_recipe().fit(examples, w) for w in (ONE, workers))
    assert one.hmms.units == three.hmms.units
    assert (one.hmms.means == three.hmms.means).all()
