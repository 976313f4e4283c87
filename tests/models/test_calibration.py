"""What is held out of training, and what is learnt from it."""

import numpy as np
import pytest

from fsr.models.improved.calibration import fit_logistic, held_out
from fsr.models.improved.calibrator import logistic
from fsr.models.improved.takes import Take


def held(*labelled):
    """Each take is a signer and a letter, as in `aX`."""
    values = np.zeros((1, 2), np.float32)
    takes = [Take.evenly(signer, (letter,), values, tuple("XYZ")) for signer, letter in labelled]
    return np.flatnonzero(held_out(takes, np.random.default_rng(0))).tolist()


def test_whole_signers_are_held_out_but_never_one_that_a_letter_depends_on():
    assert held("aX", "aY", "aZ", "bX", "bY") == [3, 4]


def test_of_one_signer_the_last_takes_are_held_out():
    assert held(*["aX"] * 4, *["aY"] * 4, "aZ") == [3, 7]
    assert held("aX", "aY") == []


def test_the_regression_finds_the_true_chances():
    random = np.random.default_rng(0)
    cues = random.normal([5, -1], [1, 3], (4000, 2))
    chances = logistic(cues, np.array([2, 0.3, -8]))
    weights = fit_logistic(cues, random.random(len(cues)) < chances)
    assert logistic(cues, weights) == pytest.approx(chances, abs=0.1)


def test_without_any_error_it_is_sure_only_of_cues_like_those_it_saw():
    cues = np.random.default_rng(0).normal(size=(100, 4))
    usual, poor = logistic(np.array([[0] * 4, [-5] * 4]), fit_logistic(cues, np.ones(100, bool)))
    assert 0.95 < usual < 1
    assert poor < 0.5
