from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax

from benchmarks.glides import Glides, ready_recipe
from fsr.features.grid import GridExtractor
from fsr.frontends.depth.augmentation import augment_grids
from fsr.frontends.ready import ReadyFrontEnd
from fsr.hand.cloud import HandCloud
from fsr.hand.settings import HandSettings
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import Dictionary, FreeSpelling
from fsr.models.examples import Example
from fsr.models.improved.discriminants import discriminant_axes
from fsr.models.improved.mlp import Mlp, cross_entropy
from fsr.models.improved.states import TiedStates
from fsr.workers import Workers
from tests.recognizer.conftest import BRIEF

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
    frames, rows = random.uniform(0.1, 1, (2, len(GRID.names))).astype("f4"), np.int32([1, 1])
    np.testing.assert_allclose(augment_grids(frames, rows, GRID, 0, random), frames[rows, :-3])
    first, second = augment_grids(frames, rows, GRID, 1, random)
    assert np.abs(first - second).max() > 0.05


def test_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    start = Mlp.untrained([3, 5, 4, 2], random)
    network = Mlp(*(tuple(p + np.float64(0.1) for p in ps) for ps in vars(start).values()))
    inputs, targets = random.normal(size=(6, 3)), np.eye(2)[random.integers(2, size=6)]

    def loss():
        logs = log_softmax(network.outputs(network.activations(inputs)[-1]), axis=1)
        return -((0.95 * targets + 0.025) * logs).sum(axis=1).mean()

    gradients = network.gradients(inputs, targets, cross_entropy)
    for part, gradient in zip(network.parts, gradients, strict=True):
        for index in np.ndindex(part.shape):
            before = loss()
            part[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-5)


def test_the_first_axis_is_the_one_that_parts_the_classes():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=4000, dtype=np.int32)
    values = random.normal(size=(4000, 2)) * [1, 0.5] + labels[:, None] * [0, 3]
    axis = discriminant_axes(values.astype(np.float32), labels, 1)[:, 0]
    np.testing.assert_allclose(np.abs(axis), [0, 2], atol=0.1)


def test_models_share_their_letters_and_shrink_for_low_frame_rates():
    states = TiedStates.suiting("AB", frames_a_transition=20)
    rows = dict(zip(states.units, states.gaussians.tolist(), strict=True))
    assert rows["A", "B"] == [0, 0, 5, 6, 7, 1, 1]
    assert rows["B",] == [1] * 7
    assert [TiedStates.suiting("AB", pace).gaussians.shape[1] for pace in (10, 4)] == [5, 3]


def test_whole_words_teach_transitions_that_were_never_recorded():
    glides = Glides("ABCDE", width=10)
    model = fit(glides.examples(["ABC", "CDE", "EAB", "BCD", "DEA"]))
    words = ["EDCBA", "ACEBD", "B", "DA"]
    assert spelled(model, list(map(glides.track, words))) == words
    lexicon = Dictionary(map(tuple, ["ABBA", "ACA", "A"]))
    assert spelled(model, [glides.track("ABBA"), glides.track("A")], lexicon) == ["ABBA", "A"]


def test_a_large_corpus_is_sampled_for_the_mlp(monkeypatch):
    monkeypatch.setattr("fsr.models.improved.recipe._MOST_FRAMES", 150)
    glides = Glides("ABC", width=10)
    model = fit(glides.examples())
    assert len(model.replay) == 150
    assert spelled(model, [glides.track("CABAC")]) == ["CABAC"]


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
    adapted = model.adapt(list(map(glides.track, shown)), shown, ReadyFrontEnd())
    assert spelled(model, tracks) != words
    assert spelled(adapted, tracks) == words
