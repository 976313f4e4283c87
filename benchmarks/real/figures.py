"""Which figures the docs give, and the tests and measure of each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.real.answers import Answer
from benchmarks.real.measures import (
    Measure,
    calibration_error,
    estimate,
    letter_accuracy,
    letter_rate,
    letter_roc_area,
    share,
    worst_label,
)

HEADER = ("Figure", "Recordings", "Seeds", "Mean [95% interval]")
_SURE = 0.8


class Figure(NamedTuple):
    title: str
    test: str
    measure: Measure
    is_percent: bool = True


_RIGHT = share(lambda one: one.is_right)
_UNMARKED = share(lambda one: not one.is_marked)
_UNLISTED = share(lambda one: one.unlisted)


def _confidence(name: str, test: str) -> list[Figure]:
    return [
        Figure(f"{name}: area under the ROC curve for wrong letters", test, letter_roc_area, False),
        Figure(
            f"{name}: wrong words marked",
            test,
            share(lambda one: one.is_marked, lambda one: not one.is_right),
        ),
        Figure(
            f"{name}: right words marked",
            test,
            share(lambda one: one.is_marked, lambda one: one.is_right),
        ),
        Figure(f"{name}: words above {_SURE}", test, share(lambda one: one.confidence > _SURE)),
        Figure(
            f"{name}: right, of those",
            test,
            share(lambda one: one.is_right, lambda one: one.confidence > _SURE),
        ),
        Figure(f"{name}: calibration error", test, calibration_error, False),
    ]


_FIGURES = [
    Figure("ASL words: letter accuracy", "asl", letter_accuracy),
    Figure("ASL words, mirrored: letter accuracy", "asl mirrored", letter_accuracy),
    Figure("ASL words with a dictionary: words right", "asl listed", _RIGHT),
    Figure("ASL words as depth: letter accuracy", "asl as depth", letter_accuracy),
    Figure("Learners' words: letter accuracy", "learners", letter_accuracy),
    Figure("Learners' words after adapt: letter accuracy", "learners adapted", letter_accuracy),
    Figure("Learners' J and Z: right", "moving", _RIGHT),
    Figure("Polish letters: right", "polish", _RIGHT),
    Figure("Polish letters: the worst one", "polish", worst_label),
    Figure("Flemish stills: right", "flemish", _RIGHT),
    Figure("Held Kinect letters: right, and not doubled", "held", _RIGHT),
    *_confidence("ASL words", "asl"),
    *_confidence("ASL words with a dictionary", "asl listed"),
    *_confidence("ASL words as depth", "asl as depth"),
    *_confidence("Polish letters", "polish"),
    *_confidence("Flemish stills", "flemish"),
    Figure("Listed words: said to be not in the list", "asl listed", _UNLISTED),
    Figure(
        "The same, of those that are read rightly",
        "asl listed",
        share(lambda one: one.unlisted, lambda one: one.is_right),
    ),
    Figure("Unlisted words: said to be not in the list", "asl unlisted", _UNLISTED),
    Figure("Unlisted words: unmarked", "asl unlisted", _UNMARKED),
    Figure("Shapes that are no letter: unmarked", "other shapes", _UNMARKED),
    Figure("Letters left out of training: unmarked", "untaught", _UNMARKED),
    Figure("Shuffled frames: unmarked", "shuffled", _UNMARKED),
    Figure("Random points: unmarked", "noise", _UNMARKED),
    Figure("ASL words, an HMM a letter: letter accuracy", "asl letter models", letter_accuracy),
    *(
        Figure(f"Polish letters, {system}: letter rate", f"polish {system}", letter_rate)
        for system in ("B1", "B2", "B3")
    ),
    *(
        Figure(f"Spliced frames, {system}: letter rate", f"spliced {system}", letter_rate)
        for system in ("B1", "B2", "B3", "improved")
    ),
    *(
        Figure(f"Table 7 split by time, {system}: right", f"table7 {system}", _RIGHT)
        for system in ("SVM", "improved")
    ),
    Figure("Ready model, ASL words: letter accuracy", "ready", letter_accuracy),
    Figure("Ready model, fluent signers' words: letter accuracy", "ready fluent", letter_accuracy),
    Figure("Ready model, with a dictionary: words right", "ready listed", _RIGHT),
    Figure("Ready model, learners' J and Z: right", "ready moving", _RIGHT),
    Figure("Ready model, learners' words: letter accuracy", "ready learners", letter_accuracy),
    Figure("Ready model, the same after adapt", "ready adapted", letter_accuracy),
    *_confidence("Ready model, ASL words", "ready"),
    *(
        Figure(f"Joined ASL words, {model} model: {title}", f"{test} {model}", _RIGHT)
        for model in ("ready", "trained")
        for test, title in (("aligned", "within their clips"), ("swapped", "a swap scores lowest"))
    ),
    *(
        Figure(f"Synthetic letters' borders, {recipe}: within 0.1 s", f"borders {recipe}", _RIGHT)
        for recipe in ("improved", "paper")
    ),
]


def figure_rows(answers: Sequence[Answer]) -> Iterator[tuple[str, str, str, str]]:
    """Of the figures whose tests are among these answers."""
    for title, test, measure, is_percent in _FIGURES:
        if own := [answer for answer in answers if answer.test == test]:
            seeds, *summary = estimate(measure, own)
            *each, mean, low, high = (
                f"{100 * value:.1f}" if is_percent else f"{value:.3f}" for value in seeds + summary
            )
            yield title, str(len(own) // len(seeds)), ", ".join(each), f"{mean} [{low}, {high}]"
