from functools import cache

import numpy as np
import pytest
from scipy import stats

from fsr.evaluation import intervals
from fsr.evaluation.intervals import estimate_rate, paired_test


@pytest.mark.parametrize(("right", "total"), [(5, 10), (170, 200), (199, 200), (1990, 2000)])
def test_right_or_wrong_scores_get_jeffreys_interval(right, total):
    rate = estimate_rate(np.arange(total) < right)
    expected = 100 * stats.beta.ppf([0.025, 0.975], right + 0.5, total - right + 0.5)
    assert rate.value == pytest.approx(100 * right / total)
    assert [rate.low, rate.high] == pytest.approx(expected, abs=0.02 * np.ptp(expected))


def test_extreme_samples_keep_an_interval():
    flawless, hopeless, single = (estimate_rate(s) for s in ([1] * 20, [0] * 20, [0.5]))
    assert flawless.low < 90 and flawless.high == 100
    assert hopeless.low == 0 and hopeless.high > 10
    assert single.low < 20 and single.high > 80


def test_a_negative_letter_rate_is_not_capped():
    rate = estimate_rate([-1, -0.5] * 50)
    assert rate.low < rate.value == -75 < rate.high < -60


def test_letter_rate_intervals_cover_the_truth_95_times_in_100():
    values, probabilities = [1, 0.75, 2 / 3, 0.5, 0, -0.5], [0.6, 0.1, 0.15, 0.1, 0.04, 0.01]
    samples = np.random.default_rng(1).choice(values, (200, 60), p=probabilities)
    truth = 100 * np.dot(values, probabilities)
    covered = [rate.low <= truth <= rate.high for rate in map(estimate_rate, samples)]
    assert 0.92 <= np.mean(covered) <= 0.985


def test_groups_weigh_the_same_whatever_their_size():
    scores, groups = [1] * 90 + [1, 0] * 5, ["big"] * 90 + ["small"] * 10
    rate = estimate_rate(scores, groups=groups)
    assert rate.value == 75
    assert rate.high - rate.low > 20


def test_copies_within_a_unit_add_no_certainty():
    scores = [1, 1, 1, 0] * 5
    assert estimate_rate(np.repeat(scores, 30), units=np.repeat(range(20), 30)).low == (
        pytest.approx(estimate_rate(scores).low)
    )


@pytest.mark.parametrize(("wins", "losses"), [(12, 3), (6, 6), (5, 0), (1, 0)])
def test_paired_test_is_mcnemars_for_right_or_wrong(wins, losses):
    first, second = [1] * wins + [0] * losses + [1] * 50, [0] * wins + [1] * losses + [1] * 50
    difference = paired_test(first, second)
    assert difference.points == pytest.approx(100 * (wins - losses) / len(first))
    assert difference.p_value == pytest.approx(
        stats.binomtest(wins, wins + losses).pvalue, abs=0.006
    )


def test_paired_test_of_letter_scores_agrees_with_full_enumeration():
    first, second = np.random.default_rng(3).choice([1, 0.75, 2 / 3, 0.5, 0], (2, 12))
    exact = stats.permutation_test((first - second,), np.mean, permutation_type="samples")
    assert paired_test(first, second).p_value == pytest.approx(exact.pvalue, abs=0.01)


def test_equal_systems_do_not_differ():
    assert paired_test([1, 0, 1], [1, 0, 1]).p_value == 1


def test_paired_test_swaps_whole_units():
    assert paired_test([1] * 60, [0] * 60, units=[0] * 30 + [1] * 30).p_value == (
        pytest.approx(0.5, abs=0.02)
    )


def test_twenty_signers_of_one_word_each_are_twenty_samples():
    rate = estimate_rate(np.arange(20) < 12, groups=range(20))
    assert [rate.low, rate.high] == pytest.approx([38.4, 78.9], abs=0.5)


@pytest.mark.parametrize("accuracy", [0.6, 0.88])
@pytest.mark.parametrize(
    "shape", [[1] * 20, [3] * 10, [10] * 5, [26] * 4, [60] * 3, [1, 2, 5, 60]], ids=str
)
def test_intervals_cover_the_truth_for_any_shape_of_corpus(shape, accuracy, monkeypatch):
    """Each signer has an accuracy of their own, with a deviation of 11 to 16 points."""
    monkeypatch.setattr(intervals, "_DRAWS", 1000)
    monkeypatch.setattr(intervals, "_gamma_draws", cache(intervals._gamma_draws.__wrapped__))
    random, signers = np.random.default_rng(0), np.repeat(range(len(shape)), shape)
    covered = []
    for _ in range(300):
        own = random.beta(8 * accuracy, 8 * (1 - accuracy), len(shape))
        scores = random.random(len(signers)) < own[signers]
        same = estimate_rate(scores, groups=signers)
        new = estimate_rate(scores, groups=signers, clusters=signers)
        covered.append(
            [same.low <= 100 * own.mean() <= same.high, new.low <= 100 * accuracy <= new.high]
        )
    # Of 300, a true 95% gives 91 to 99. With a signer of one word, the interval is cautious.
    assert all(0.91 <= share <= (0.99 if min(shape) > 1 else 1) for share in np.mean(covered, 0))


def test_many_new_signers_get_student_s_interval():
    rates = np.random.default_rng(0).beta(12, 8, 40).round(2)
    scores, signers = (np.arange(100) < 100 * rates[:, None]).ravel(), np.repeat(range(40), 100)
    rate = estimate_rate(scores, groups=signers, clusters=signers)
    means = 100 * scores.reshape(40, -1).mean(axis=1)
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert [rate.low, rate.high] == pytest.approx(expected, abs=0.2)
