"""A measure takes answers and (draws, answers) weights, and gives each draw's value.

A draw for which it is not defined, such as a share of no answers, gives NaN.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.real.answers import Answer

Measure = Callable[[Sequence[Answer], np.ndarray], np.ndarray]
Condition = Callable[[Answer], bool]

_DRAWS, _BINS = 1000, 10


class Estimate(NamedTuple):
    seeds: list[float]
    mean: float
    low: float
    high: float


def estimate(measure: Measure, answers: Sequence[Answer]) -> Estimate:
    """The mean over seeds, with a 95% bootstrap interval that draws the same samples for each."""
    names, samples = np.unique([answer.sample for answer in answers], return_inverse=True)
    chances = np.full(len(names), 1 / len(names))
    drawn = np.random.default_rng(0).multinomial(len(names), chances, _DRAWS)
    weights = np.vstack([np.ones(len(names)), drawn])
    values = []
    for seed in sorted({answer.seed for answer in answers}):
        own = [number for number, answer in enumerate(answers) if answer.seed == seed]
        with np.errstate(invalid="ignore"):
            values.append(measure([answers[n] for n in own], weights[:, samples[own]]))
    means = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
    low, high = (np.nan,) * 2 if np.isnan(means[0]) else np.nanpercentile(means[1:], [2.5, 97.5])
    return Estimate([float(one[0]) for one in values], float(means[0]), float(low), float(high))


def share(holds: Condition, among: Condition = lambda _: True) -> Measure:
    def measure(answers: Sequence[Answer], weights: np.ndarray) -> np.ndarray:
        counted = np.array([among(answer) for answer in answers])
        return weights @ (counted & [holds(answer) for answer in answers]) / (weights @ counted)

    return measure


def letter_accuracy(answers: Sequence[Answer], weights: np.ndarray) -> np.ndarray:
    """One less the edit distance as a share of the reference letters, over all words together."""
    errors = [_errors(answer) for answer in answers]
    return 1 - weights @ errors / (weights @ [len(answer.reference) for answer in answers])


def letter_rate(answers: Sequence[Answer], weights: np.ndarray) -> np.ndarray:
    """The paper's: each recording's share of right letters, averaged."""
    rates = [1 - _errors(answer) / len(answer.reference) for answer in answers]
    return weights @ rates / weights.sum(axis=1)


def worst_label(answers: Sequence[Answer], weights: np.ndarray) -> np.ndarray:
    """The share of right answers for the label that has the lowest."""
    labels = np.unique([" ".join(answer.reference) for answer in answers], return_inverse=True)[1]
    shown = np.eye(labels.max() + 1)[labels]
    right = weights * [answer.is_right for answer in answers]
    return np.nanmin(right @ shown / (weights @ shown), axis=1)


def letter_roc_area(answers: Sequence[Answer], weights: np.ndarray) -> np.ndarray:
    """The chance that a wrong letter has a lower confidence than a right one. A tie is half."""
    owners = [number for number, answer in enumerate(answers) for _ in answer.hypothesis]
    confidences = np.array([one for answer in answers for one in answer.letter_confidences])
    is_right = np.array([one for answer in answers for one in _right_letters(answer)], bool)
    of_wrong, of_right = confidences[~is_right, None], confidences[is_right]
    lower = (of_wrong < of_right) + (of_wrong == of_right) / 2
    wrong, right = weights[:, owners][:, ~is_right], weights[:, owners][:, is_right]
    return (wrong @ lower * right).sum(axis=1) / (wrong.sum(axis=1) * right.sum(axis=1))


def calibration_error(answers: Sequence[Answer], weights: np.ndarray) -> np.ndarray:
    """The mean gap between words' confidence and their share right, in ten bins of confidence."""
    confidences = np.array([answer.confidence for answer in answers])
    gaps = confidences - [answer.is_right for answer in answers]
    bins = np.eye(_BINS)[np.minimum((confidences * _BINS).astype(int), _BINS - 1)]
    weights = weights * [bool(answer.hypothesis) for answer in answers]
    return abs(weights * gaps @ bins).sum(axis=1) / weights.sum(axis=1)


def _errors(answer: Answer) -> int:
    return Levenshtein.distance(answer.reference, answer.hypothesis)


def _right_letters(answer: Answer) -> list[bool]:
    is_right = [False] * len(answer.hypothesis)
    for block in Levenshtein.opcodes(answer.hypothesis, answer.reference):
        if block.tag == "equal":
            is_right[block.src_start : block.src_end] = [True] * (block.src_end - block.src_start)
    return is_right
