"""The arithmetic, on answers that can be counted by eye."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pytest import approx

from benchmarks.real import measures
from benchmarks.real.answers import Answer


def answer(reference: str, hypothesis: str, *confidences: float) -> Answer:
    word = min(confidences, default=0)
    return Answer("", 0, "", reference, tuple(reference), tuple(hypothesis), word, confidences)


def value(measure: measures.Measure, answers: Sequence[Answer]) -> float:
    return measures.estimate(measure, answers).mean


def test_accuracy_pools_letters_and_rate_averages_words() -> None:
    answers = [answer("PO", "PA"), answer("NATO", "NATO")]
    assert value(measures.letter_accuracy, answers) == approx(5 / 6)
    assert value(measures.letter_rate, answers) == approx(0.75)
    assert value(measures.worst_label, [*answers, answer("PO", "PO")]) == approx(0.5)


def test_roc_area_counts_inserted_letters_as_wrong_and_ties_as_half() -> None:
    answers = [answer("AB", "AXB", 0.9, 0.5, 0.5), answer("C", "D", 0.7), answer("E", "")]
    assert value(measures.letter_roc_area, answers) == approx((1 + 0.5 + 1 + 0) / 4)


def test_calibration_error_weighs_bins_by_their_words() -> None:
    answers = [answer("A", "A", 1.0), answer("B", "X", 0.9), answer("C", "C", 0.4), answer("D", "")]
    assert value(measures.calibration_error, answers) == approx((0.9 + 0.6) / 3)


def test_more_seeds_and_near_copies_do_not_narrow_an_interval() -> None:
    answers = [answer(str(number), str(number) if number % 2 else "") for number in range(100)]
    right = measures.share(lambda one: one.is_right)
    once = measures.estimate(right, answers)
    assert once[1:] == approx((0.5, 0.4, 0.6), abs=0.015)
    again = [replace(one, seed=seed) for one in answers * 3 for seed in range(2)]
    assert measures.estimate(right, again)[1:] == approx(once[1:])


def test_a_share_of_nothing_is_no_number() -> None:
    of_wrong = measures.share(lambda one: one.is_marked, lambda one: not one.is_right)
    assert np.isnan(value(of_wrong, [answer("A", "A", 1.0)]))
