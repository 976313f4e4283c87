from dataclasses import replace

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from scipy.special import log_softmax

from fsr.core.workers import Workers
from fsr.frontends.depth.augmentation import augment_grids, mirror_grids
from fsr.frontends.depth.descriptors.grid import GridExtractor
from fsr.frontends.depth.hand.cloud import HandCloud
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.hmm.beam import BeamDecoder
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.gaussians import MixtureTiles
from fsr.hmm.grammar import Dictionary, FreeSpelling
from fsr.hmm.network import build_network
from fsr.models.examples import Example
from fsr.models.improved.mlp import BATCH, Mlp, ScaledMlp, cross_entropy
from fsr.models.improved.scores import _LETTER_COST, letter_hmms, pace_of
from fsr.models.improved.takes import shards_of
from tests.brief import BRIEF
from tests.glides import Glides, ready_recipe

ENGINE, ONE = BuiltinEngine(), Workers(1)
GRID = GridExtractor(HandSettings(leaf=0.01), cells=3, cell_size=0.02)


def fit(examples):
    return ready_recipe("improved", settings=BRIEF).fit(examples, ONE)


def spelled(model, tracks, grammar=None):
    found = model.best_paths(tracks, grammar or FreeSpelling(), ENGINE, ONE)
    return ["".join(hypothesis.letters) for hypothesis in found]


def test_the_grid_holds_cover_normals_and_depth_about_the_centroid():
    points = np.float32([[0.02, 0, 0.01], [-0.02, 0, -0.01]]) + np.float32([0.3, 0.2, 0.9])
    normals = np.float32([[0.6, 0, -0.8], [0, -0.6, -0.8]])
    values = dict(zip(GRID.names, GRID.describe(HandCloud(points, normals)), strict=True))
    # A full cell would hold four points, so a single one gives half the cover.
    expected = {"y1.x2.cover": 0.5, "y1.x2.normal_x": 0.6, "y1.x2.depth": 0.25}
    expected |= {"y1.x0.cover": 0.5, "y1.x0.normal_y": -0.6, "y1.x0.depth": -0.25}
    expected |= {"centroid.x": 0.3, "centroid.y": 0.2, "centroid.z": 0.9}
    assert {k: v for k, v in values.items() if abs(v) > 1e-4} == pytest.approx(expected, abs=1e-4)


def test_augmentation_of_strength_zero_changes_nothing_and_otherwise_varies():
    random = np.random.default_rng(0)
    shapes = np.tile(random.uniform(0.1, 1, len(GRID.names) - 3).astype("f4"), (2, 1))
    same = augment_grids(shapes, GRID, lambda *shape: np.zeros((2, *shape), "f4"))
    np.testing.assert_allclose(same, shapes)
    first, second = augment_grids(shapes, GRID, lambda *s: random.standard_normal((2, *s), "f4"))
    assert np.abs(first - second).max() > 0.05


def test_a_mirrored_grid_is_that_of_the_mirrored_hand():
    random, flip = np.random.default_rng(0), np.float32([-1, 1, 1])
    points, normals = random.normal(0, [[[0.02]], [[0.5]]], (2, 50, 3)).astype("f4")
    right, left = (GRID.describe(HandCloud(points * f, normals * f))[None, :-3] for f in (1, flip))
    np.testing.assert_allclose(mirror_grids(right, GRID), left, atol=1e-5)


def test_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    start = Mlp.untrained([3, 5, 4, 2], random)
    network = Mlp(*(tuple(p + np.float64(0.1) for p in ps) for ps in vars(start).values()))
    inputs, labels = random.normal(size=(6, 3)), random.integers(2, size=6)

    def loss():
        logs = log_softmax(network.outputs(network.activations(inputs)[-1]), axis=1)
        return -((0.95 * np.eye(2)[labels] + 0.025) * logs).sum(axis=1).mean()

    gradients = network.gradients(inputs, labels, cross_entropy)
    for part, gradient in zip(network.parts, gradients, strict=True):
        for index in np.ndindex(part.shape):
            before = loss()
            part[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-5)


def test_the_hmms_pick_out_the_scores_and_charge_for_each_new_letter():
    hmms, scores = letter_hmms(("A", "B")), np.zeros((9, 4), np.float32)
    decoder = BeamDecoder(hmms.topology, build_network(FreeSpelling(), hmms.units))
    scores[:4, 0], scores[5:, 1], scores[4, 2:4] = 1, 2, [6, 2]
    paths = decoder.best(MixtureTiles(hmms).log_densities(scores), 20)
    totals = {"".join(path.letters): path.score for path in paths}
    assert totals["B"] - totals["A"] == pytest.approx(8 - 4, abs=1e-3)
    assert totals["AB"] - totals["B"] == pytest.approx(4 + 6 - _LETTER_COST, abs=1e-3)
    decoder = BeamDecoder(hmms.topology, build_network(Dictionary([("B", "B")]), hmms.units))
    (doubled,) = decoder.best(MixtureTiles(hmms).log_densities(scores), 1)
    assert doubled.score - totals["B"] == pytest.approx(2 - _LETTER_COST, abs=1e-3)
    np.testing.assert_allclose(hmms.transitions[:, :-1].sum(axis=2), 1, atol=1e-6)


@pytest.mark.parametrize("frames", [4, 15, 100])
def test_the_pace_is_how_long_a_letter_is_held(frames):
    for wait in 0, 40:
        scores = np.log(np.eye(3, 6).repeat([wait + frames, frames, frames + wait], axis=0) + 1e-6)
        assert pace_of(scores, scores) == frames


def test_whole_words_teach_transitions_that_were_never_recorded():
    glides = Glides("ABCDE", width=10)
    model = fit(glides.examples(["ABC", "CDE", "EAB", "BCD", "DEA"]))
    words = ["EDCBA", "ACEBD", "B", "DA"]
    read = spelled(model, list(map(glides.track, words)))
    assert sum(map(Levenshtein.distance, read, words)) <= 1
    lexicon = Dictionary(map(tuple, ["ABBA", "ACA", "A"]))
    assert spelled(model, [glides.track("ABBA"), glides.track("A")], lexicon) == ["ABBA", "A"]


def test_a_large_corpus_is_learnt_in_shards_and_the_first_has_its_rare_letters(monkeypatch):
    monkeypatch.setattr("fsr.models.improved.takes._MOST_VALUES", 2000)
    glides = Glides("ABC", width=10)
    examples = [*glides.examples(["AB", "BA"], takes=12), *glides.examples(["C"], takes=1)]
    first, second, *others = shards_of(examples)
    assert 1000 < sum(example.values.size for example in first) <= 2000
    assert first[-1].letters == ("C",)
    assert len(first) + len(second) + sum(map(len, others)) == len(examples)
    seen, standardise = [], ScaledMlp.standardise
    monkeypatch.setattr(ScaledMlp, "standardise", lambda n, x: seen.append(x) or standardise(n, x))
    fit(examples)
    learnt = {row.tobytes() for batch in seen if batch.shape == (BATCH // 2, 10) for row in batch}
    assert all(any(row.tobytes() in learnt for row in one.values) for one in examples)


def test_constant_features_and_very_short_recordings_do_not_stop_training():
    glides = Glides("AB")
    examples = [*glides.examples(), Example("extra", "I", tuple("ABAB"), glides.track("AB")[:2])]
    model = fit([replace(e, values=np.pad(e.values, [(0, 0), (0, 1)])) for e in examples])
    track = np.pad(glides.track("BAB"), [(0, 0), (0, 1)], constant_values=5)
    assert spelled(model, [track]) == ["BAB"]


def test_adaptation_learns_a_signer_s_own_letter_and_keeps_the_others():
    glides = Glides("ABCD", width=10, noise=0.05)
    model = fit(glides.examples())
    habit = glides.random.normal(0, 0.3, 10)
    glides.points["A"] = 0.6 * glides.points["B"] + 0.4 * glides.points["A"] + habit
    words = ["DAD", "CAD", "DB"]
    tracks = list(map(glides.track, words))
    shown = [tuple("CAB"), tuple("BAC"), tuple("AC")]
    adapted = model.adapt(list(map(glides.track, shown)), shown)
    assert spelled(model, tracks) != words
    assert spelled(adapted, tracks) == words
