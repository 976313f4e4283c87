from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm

from fsr.hmm.aligned import LINE, padded
from fsr.hmm.alignment import best_path, longest_step
from fsr.hmm.baum_welch import backward, empty_paths, forward
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.estimation import seven_digits
from fsr.hmm.gaussians import tile_gaussians, training_densities
from fsr.hmm.htk.templates import prototype
from fsr.hmm.log_sums import NEGLIGIBLE_GAP, log_add
from fsr.hmm.models import log_probabilities
from fsr.hmm.network import IMPOSSIBLE
from fsr.io.htk.models import gconsts_of

STATES, FRAMES = 4, 6


def every_path(densities, arcs):
    scores = {}
    for path in product(range(STATES), repeat=FRAMES):
        steps = pairwise([0, *(state + 1 for state in path), STATES + 1])
        emitted = densities[path, range(FRAMES)].sum(dtype=float)
        scores[path] = emitted + sum(float(arcs[step]) for step in steps)
    return {path: score for path, score in scores.items() if score > IMPOSSIBLE}


@pytest.fixture(params=product(["B1", "B2", "B3"], [False, True]), ids=str)
def case(request):
    topology, edge_skips = request.param
    arcs = log_probabilities(prototype(topology, STATES, 1, edge_skips).transitions)
    densities = np.random.default_rng(3).normal(0, 2, (STATES, FRAMES)).astype(np.float32)
    return densities, arcs, every_path(densities, arcs)


def test_best_path_is_the_best_of_all_paths(case):
    densities, arcs, paths = case
    path = np.empty(FRAMES, np.int32)
    score = best_path(densities, 0, FRAMES, arcs, path)
    assert tuple(path) == max(paths, key=paths.get)
    assert score == pytest.approx(max(paths.values()), abs=1e-5)


def test_forward_and_backward_sum_over_all_paths(case):
    densities, arcs, paths = case
    sums, total = empty_paths(FRAMES, STATES), logsumexp(list(paths.values()))
    sequence = densities, 0, FRAMES, arcs, longest_step(arcs)
    assert backward(*sequence, sums.onward) == pytest.approx(total, abs=1e-8)
    assert forward(*sequence, total, sums) == pytest.approx(total, abs=1e-8)
    occupancy, uses = np.zeros((FRAMES, STATES)), np.zeros(arcs.shape)
    for path, score in paths.items():
        occupancy[range(FRAMES), path] += np.exp(score - total)
        for step in pairwise([0, *(state + 1 for state in path), STATES + 1]):
            uses[step] += np.exp(score - total)
    np.testing.assert_allclose(np.exp(sums.through[:FRAMES] - total), occupancy, atol=1e-8)
    np.testing.assert_allclose(np.exp(sums.visits - total), occupancy.sum(axis=0), atol=1e-8)
    np.testing.assert_allclose(np.exp(sums.crossings - total), uses, atol=1e-8)


@pytest.mark.parametrize("larger", [0.0, 20.0])
def test_log_add_is_right_to_the_last_bit_until_it_drops_a_term(larger):
    terms = larger - np.linspace(0, NEGLIGIBLE_GAP - 1e-9, 5000)
    sums = [log_add(term, larger) for term in terms]
    np.testing.assert_allclose(sums, np.logaddexp(terms, larger), rtol=2e-16, atol=3e-16)
    assert log_add(0.0, -NEGLIGIBLE_GAP - 1e-9) == 0


def test_a_sequence_shorter_than_a_linear_model_has_no_path():
    arcs = log_probabilities(prototype("B2", STATES, 1).transitions)
    densities = np.zeros((STATES, 3), np.float32)
    assert best_path(densities, 0, 3, arcs, np.empty(3, np.int32)) < IMPOSSIBLE
    assert backward(densities, 0, 3, arcs, 1, np.empty((3, STATES))) < IMPOSSIBLE


@pytest.mark.parametrize(("gaussians", "length"), [(3, 1), (70, 8), (129, 5)])
def test_densities_are_those_of_the_normal_distribution(gaussians, length):
    random = np.random.default_rng(0)
    means, variances = random.uniform(0.2, 2, (2, gaussians, 5)).astype(np.float32)
    frames = random.normal(size=(length, 5)).astype(np.float32)
    expected = norm.logpdf(frames[:, None], means, np.sqrt(variances)).sum(axis=2)
    gconsts = gconsts_of(variances)
    decoding = tile_gaussians(means, variances, gconsts).log_densities(frames)
    training = np.empty((gaussians, LINE), np.float32)
    training_densities(padded(frames.T, 1, LINE), 0, length, means, variances, gconsts, training)
    np.testing.assert_allclose(decoding[:, :gaussians], expected, rtol=1e-5)
    np.testing.assert_allclose(training.T[:length], expected, rtol=1e-5)


def test_training_finds_two_plain_levels():
    levels = np.float32([[0], [2], [0], [2], [10], [14]])
    # The first model fails, which must not touch the second.
    takes = {("A",): [levels, np.full_like(levels, np.nan)], ("B",): [levels] * 3}
    engine, floor = BuiltinEngine(), np.float32([0.01])
    initial = engine.initialise(dict.fromkeys(takes, prototype("B2", 2, 1)), takes, floor)
    assert list(initial) == [("B",)]
    for model in (initial["B",], engine.reestimate(initial, takes, floor)["B",]):
        np.testing.assert_allclose(model.means[:, 0], [1, 12], atol=1e-4)
        np.testing.assert_allclose(model.variances[:, 0], [1, 4], atol=1e-3)
        np.testing.assert_allclose(np.diag(model.transitions)[1:3], [3 / 4, 1 / 2], atol=1e-4)


@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_seven_digits_match_printing(value):
    assert seven_digits(np.float32([value]))[0] == np.float32(float(f"{value:e}"))
