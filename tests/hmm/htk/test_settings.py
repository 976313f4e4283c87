"""Mixtures, deltas, embedded training, the insertion penalty and letter models."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.frontends.base import Features
from fsr.hmm.beam import BeamDecoder, Search
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.engine import Stage, Utterance
from fsr.hmm.gaussians import add_densities
from fsr.hmm.grammar import Dictionary, FreeSpelling
from fsr.hmm.htk.engine import HtkEngine, hypothesis_of
from fsr.hmm.htk.model_sets import read_model_set
from fsr.hmm.models import ModelSet, flat_model, linear_transitions
from fsr.hmm.network import LOG_ZERO, build_network
from fsr.hmm.splitting import split_mixtures
from fsr.io.htk.labels import read_labels
from fsr.io.htk.parameters import read_parameters
from fsr.models.deltas import ScalingWithDeltas
from fsr.models.engines import open_engine
from fsr.models.examples import Example
from fsr.models.model import HardCase
from fsr.models.reader import WordReader
from tests.engines import needs_htk, on_both_engines
from tests.glides import Glides, ready_recipe
from tests.hmm.htk.helpers import assert_same_models, write_tools
from tests.hmm.htk.settings_case import FIXTURES, GRAMMARS, RECIPES, load_corpus, uneven_models

ONE = Workers(1)
TRAIN, TEST = load_corpus()


@cache
def trained(name):
    return RECIPES[name].fit(TRAIN, ONE)


def stored(name):
    """HHEd writes the models in an order of its own."""
    return ModelSet.of(dict(sorted(read_model_set(FIXTURES / f"{name}.binary").separate().items())))


@pytest.mark.parametrize("name", RECIPES)
def test_training_gives_the_models_that_htk_wrote(name):
    assert_same_models(trained(name).hmms, stored(name), tolerance=2e-3)


@pytest.mark.parametrize("name", [*RECIPES, "edited"])
@pytest.mark.parametrize("network", GRAMMARS)
def test_both_searches_give_the_labels_and_boundaries_that_hvite_wrote(name, network):
    model, grammar = trained(name if name in RECIPES else "letters"), GRAMMARS[network]
    if name == "edited":
        model = replace(model, hmms=replace(stored(name), insertion_penalty=4))
    labels = read_labels(FIXTURES / f"{name}-{network}.mlf")
    theirs = [hypothesis_of(entry).segments for entry in labels.values()]
    assert [h.segments for h in model.best_paths(TEST, grammar, BuiltinEngine(), ONE)] == theirs
    beam = WordReader(model, grammar).decoder
    assert [beam.decode(model.score(track)).segments for track in TEST] == theirs


def test_gaussians_are_split_as_hhed_split_them():
    assert_same_models(split_mixtures(uneven_models(), 5), stored("split"), tolerance=1e-5)


def test_deltas_are_those_that_hcopy_wrote_and_stay_within_a_recording():
    theirs = read_parameters(Path(__file__).parents[2] / "io/htk/parameter_files/deltas.htk")
    unscaled = ScalingWithDeltas(np.arange(3), np.zeros(3, np.float32), np.ones(3, np.float32))
    np.testing.assert_allclose(unscaled.joined([theirs] * 2), np.vstack([theirs] * 2), rtol=1e-6)


def test_densities_are_added_to_the_last_digits():
    terms = np.append(np.linspace(-40, 40, 4001), LOG_ZERO).astype(np.float32)
    add_densities(totals := np.zeros_like(terms), terms)
    np.testing.assert_allclose(totals, np.logaddexp(0, terms, dtype=float), rtol=1e-7, atol=1e-6)


@needs_htk
@pytest.mark.parametrize("name", ["together", "letters-together"])
def test_engines_agree_on_models_and_hard_cases(name):
    theirs = replace(RECIPES[name], engine=HtkEngine()).fit(TRAIN, ONE)
    assert_same_models(trained(name).hmms, theirs.hmms, tolerance=2e-2)
    assert trained(name).warnings == theirs.warnings


def test_words_are_trained_on_only_with_embedded_passes():
    alone, together = (
        Counter(warning.case for warning in trained(name).warnings if warning.id == "short")
        for name in ("mixtures", "together")
    )
    assert (alone, together) == ({HardCase.NOT_A_TRANSITION: 1}, {HardCase.STRETCHED: 1})
    assert trained("mixtures").unspellable([tuple("ACB")])
    assert not trained("together").unspellable([tuple("ACB")])


@on_both_engines
def test_a_word_that_no_path_fits_is_skipped_and_counted(engine_name):
    # Takes of one frame a state leave their models without self-loops.
    glides = Glides("AB")
    takes = [Example("", "I", tuple(w), glides.track(w, frames=(3, 4))) for w in ["AB", "BA"] * 3]
    word = Example("long", "II", tuple("ABA"), glides.track("ABA"))
    recipe = ready_recipe("paper", engine_name).vary(states=3, embedded_passes=1)
    warnings = recipe.fit([*takes, word], ONE).warnings
    assert [(warning.id, warning.case) for warning in warnings] == [("long", HardCase.SKIPPED)]


@on_both_engines
def test_what_no_frame_reaches_stays_as_it_is_and_no_weight_falls_to_zero(engine_name):
    ones = np.ones(1, np.float32)
    start = flat_model(linear_transitions([0.5]), ones, ones)
    models = split_mixtures(ModelSet.of({("A",): start, ("B",): start}), 2)
    models = replace(models, means=np.float32([[1], [50], [3], [4]]))
    utterances = [Utterance((("A",),), np.float32([[1], [2], [3], [2]]))]
    trainer = open_engine(engine_name).trainer("")
    after, _ = trainer.embed(models, utterances, [Stage(2, 1)], ones / 100, ONE)
    np.testing.assert_allclose(after.means.ravel(), [2, 50, 3, 4], rtol=1e-5)
    np.testing.assert_allclose(after.variances.ravel(), [0.5, 1, 1, 1], rtol=1e-5)
    np.testing.assert_allclose(after.weights, [[1 - 2e-5, 2e-5], [0.5, 0.5]], rtol=1e-5)
    np.testing.assert_allclose(after.transitions[:, 1, 1], [0.75, 0.5], rtol=1e-5)


def test_embedded_training_does_not_depend_on_the_number_of_workers():
    with Workers(3) as workers:
        three = RECIPES["letters-together"].fit(TRAIN, workers)
    assert_same_models(three.hmms, trained("letters-together").hmms, tolerance=0)


def test_the_penalty_counts_once_for_each_of_hvite_s_words():
    model = trained("mixtures")
    frames = model.score(TEST[2])

    def score(grammar, penalty):
        path = BeamDecoder(
            model.topology, build_network(grammar, model.hmms.units, penalty)
        ).decode(frames)
        assert path.letters == tuple("BACA")
        return path.score

    for grammar, words in (FreeSpelling(), 3), (Dictionary([tuple("BACA")]), 1):
        assert score(grammar, -0.5) - score(grammar, 0) == pytest.approx(-0.5 * words)


@pytest.mark.parametrize("network", GRAMMARS)
def test_letter_models_give_times_and_different_spellings(network):
    model, track = trained("letters-together"), TEST[3]
    features = Features(track, np.arange(len(track)), np.arange(0), 30)
    word = WordReader(model, GRAMMARS[network]).read(features, n_best=4)
    (path,) = model.best_paths([track], GRAMMARS[network], BuiltinEngine(), ONE)
    assert word.text == word.n_best[0].text == "".join(path.letters)
    assert len({alternative.text for alternative in word.n_best}) == 4
    times = [((one.letter,), one.first_frame, one.end_frame) for one in word.letters]
    assert times == [(one.unit, one.start, one.end) for one in path.segments if one.unit]


def test_a_stream_sees_the_deltas_of_the_whole_recording(monkeypatch):
    model, seen = trained("letters-together"), []
    reader = WordReader(model, FreeSpelling())
    advance = Search.advance
    monkeypatch.setattr(Search, "advance", lambda self, row: seen.append(row) or advance(self, row))
    live = reader.begin()
    letters = [live.advance(row) for row in TEST[3]]
    rows = np.vstack(seen)
    assert letters[-1][:3] == reader.decoder.decode(model.score(TEST[3])).letters[:3] != ()
    assert len(rows) > len(TEST[3]) - 5
    assert (rows == model.score(TEST[3])[: len(rows)]).all()


def test_an_htk_without_herest_serves_only_the_paper_s_settings(tmp_path, monkeypatch):
    write_tools(tmp_path / "htk", "")
    monkeypatch.setenv("FSR_HTK_BIN", str(tmp_path / "htk"))
    recipe = ready_recipe("paper", "htk").vary(deltas=True, insertion_penalty=-5)
    with pytest.raises(FsrError, match="there is no HHEd, HERest in"):
        recipe.vary(mixtures=2)
