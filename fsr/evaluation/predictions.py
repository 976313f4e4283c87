"""What a system answered. Every score, test, table and figure is made from this alone."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import chain, combinations
from operator import attrgetter
from statistics import pstdev, stdev
from typing import TypeVar

import numpy as np

from fsr.core.arrays import Doubles
from fsr.evaluation.hresults import HResults, count_as_hresults
from fsr.evaluation.intervals import Difference, Rate, estimate_rate, holm, numbered, paired_test
from fsr.evaluation.metrics import Confusions, count_confusions, letter_score
from fsr.text.letters import Letters, format_words

Key = TypeVar("Key")


class Metric(Enum):
    LETTERS = "letter rate"
    WORDS = "word accuracy"

    @property
    def title(self) -> str:
        return f"{self.value.capitalize()} (%)"


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a system made of one test recording. An empty hypothesis means that it found none."""

    id: str
    signer: str
    reference: Letters
    hypothesis: Letters
    series: str = ""
    """Predictions of one series, such as the frames of one take, are not independent."""
    seed: int = 0
    """Which of several repeats it is from."""
    origin: str = ""
    """The id in the corpus that this recording's features were exported from."""
    is_unseen: bool = False
    """Whether the model was trained without this signer."""
    confidence: float | None = None
    """The system's own estimate that the hypothesis is right, if it was asked and has one."""

    @property
    def is_right(self) -> bool:
        return self.hypothesis == self.reference


class Predictions(tuple[Prediction, ...]):
    """One system's. Over several signers, a rate is the mean of the signers' rates.

    A recording that was read with several seeds counts once towards intervals and tests. If all
    the signers are unseen, they stand for new signers, and so they are the sample.
    """

    def __init__(self, _: Iterable[Prediction]) -> None:
        self._rates: dict[Metric, Rate] = {}

    @staticmethod
    def join(parts: Iterable["Predictions"]) -> "Predictions":
        return Predictions(chain.from_iterable(parts))

    @cached_property
    def by_signer(self) -> dict[str, "Predictions"]:
        return self._grouped(attrgetter("signer"))

    @cached_property
    def by_seed(self) -> dict[int, "Predictions"]:
        return self._grouped(attrgetter("seed"))

    @cached_property
    def pooled(self) -> "Predictions":
        """As if by one signer, so that rates and tests weigh every prediction alike."""
        return Predictions(replace(one, signer="") for one in self)

    def in_series(self) -> "Predictions":
        """As frames, of which those in one folder are not independent."""
        return Predictions(replace(one, series=series_of(one.id)) for one in self)

    def as_unseen(self) -> "Predictions":
        return Predictions(replace(one, is_unseen=True) for one in self)

    @cached_property
    def are_unseen(self) -> bool:
        return all(one.is_unseen for one in self)

    def scores(self, metric: Metric) -> Doubles:
        return self._letter_scores if metric is Metric.LETTERS else 1.0 * (self._letter_scores == 1)

    def mean(self, metric: Metric) -> float:
        """The rate alone, which costs far less than with its interval."""
        totals = np.bincount(self._signers, self.scores(metric))
        return 100 * float(np.mean(totals / np.bincount(self._signers)))

    @property
    def pooled_letters(self) -> float:
        """`letter_accuracy` without its interval."""
        lengths = [len(one.reference) for one in self]
        return 100 * float(np.average(self._letter_scores, weights=lengths))

    def rate(self, metric: Metric) -> Rate:
        if metric not in self._rates:
            self._rates[metric] = estimate_rate(
                self.scores(metric), groups=self._signers, units=self._units, clusters=self._sample
            )
        return self._rates[metric]

    @cached_property
    def letter_accuracy(self) -> Rate:
        """100 less the edits in percent of the letters, pooled over recordings and signers."""
        lengths = [len(one.reference) for one in self]
        return estimate_rate(
            self._letter_scores, units=self._units, clusters=self._sample, weights=lengths
        )

    @cached_property
    def word_accuracy(self) -> Rate:
        """Pooled likewise."""
        return estimate_rate(self.scores(Metric.WORDS), units=self._units, clusters=self._sample)

    @cached_property
    def hresults(self) -> HResults:
        if len(parts := self.by_signer.values()) > 1:
            return HResults(*map(sum, zip(*(own.hresults for own in parts), strict=True)))
        return count_as_hresults((one.reference, one.hypothesis) for one in self)

    def deviation(self, metric: Metric) -> float:
        """Of the signers' rates, dividing by their number as the paper does."""
        return pstdev(own.mean(metric) for own in self.by_signer.values())

    def seed_deviation(self, metric: Metric) -> float | None:
        """Of the seeds' rates, dividing by one less than their number."""
        seeds = self.by_seed.values()
        return stdev(own.mean(metric) for own in seeds) if len(seeds) > 1 else None

    def against(self, other: "Predictions", metric: Metric) -> Difference:
        (ids, rows, numbers), (others, _, their_numbers) = self._recordings, other._recordings
        if ids != others:
            raise ValueError("A paired test needs the same recordings, in the same order.")
        ours, theirs = (
            np.bincount(own, some.scores(metric)) / np.bincount(own)
            for some, own in ((self, numbers), (other, their_numbers))
        )
        units = self._units if self._sample is None else self._sample
        return paired_test(ours, theirs, groups=self._signers[rows], units=units[rows])

    def confusions(self, metric: Metric) -> Confusions:
        if metric is Metric.LETTERS:
            return self._letter_confusions
        pairs = Counter((one.reference, one.hypothesis) for one in self)
        words = list(dict.fromkeys(chain(*pairs)))
        labels = dict(zip(words, format_words(words), strict=True))
        return Counter({(labels[a], labels[b]): count for (a, b), count in pairs.items()})

    @cached_property
    def _letter_scores(self) -> Doubles:
        return np.array([letter_score(one.reference, one.hypothesis) for one in self])

    @cached_property
    def _letter_confusions(self) -> Confusions:
        if len(parts := self.by_signer.values()) > 1:
            return sum((own._letter_confusions for own in parts), Counter())
        return count_confusions(Counter((one.reference, one.hypothesis) for one in self))

    @cached_property
    def _signers(self) -> np.ndarray:
        return numbered(one.signer for one in self)

    @property
    def _sample(self) -> np.ndarray | None:
        """The signers, if they are the sample. One alone shows nothing of others."""
        return self._signers if self.are_unseen and self._signers.any() else None

    @cached_property
    def _units(self) -> np.ndarray:
        return numbered(one.series or one.id for one in self)

    @cached_property
    def _recordings(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The distinct ids, the first row of each, and for each row the number of its id."""
        ids = [one.id for one in self]
        numbers = numbered(ids)
        return list(dict.fromkeys(ids)), np.unique(numbers, return_index=True)[1], numbers

    def _grouped(self, key: Callable[[Prediction], Key]) -> dict[Key, "Predictions"]:
        groups: dict[Key, list[Prediction]] = {}
        for prediction in self:
            groups.setdefault(key(prediction), []).append(prediction)
        return {name: Predictions(own) if len(groups) > 1 else self for name, own in groups.items()}


def series_of(frame: str) -> str:
    return frame.rpartition("/")[0]


@dataclass(frozen=True, slots=True)
class Contrast:
    """A paired test between two systems, as one of several."""

    first: str
    second: str
    difference: Difference
    adjusted_p: float


def contrast_systems(
    systems: Mapping[str, Predictions], metric: Metric, baseline: str | None = None
) -> list[Contrast]:
    """Test each system against `baseline`, or else every pair, with Holm's adjustment."""
    against = [(system, baseline) for system in systems if baseline and system != baseline]
    return contrast_pairs(systems, against or list(combinations(systems, 2)), metric)


def contrast_pairs(
    systems: Mapping[str, Predictions], pairs: Sequence[tuple[str, str]], metric: Metric
) -> list[Contrast]:
    differences = [systems[first].against(systems[second], metric) for first, second in pairs]
    adjusted = holm([difference.p_value for difference in differences])
    return [
        Contrast(*pair, difference, p_value)
        for pair, difference, p_value in zip(pairs, differences, adjusted, strict=True)
    ]
