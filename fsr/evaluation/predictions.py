"""What a system answered. Every score, test, table and figure is made from this alone."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import chain, combinations
from statistics import pstdev

from fsr.evaluation.intervals import Difference, Rate, estimate_rate, holm, paired_test
from fsr.evaluation.metrics import Confusions, align, letter_score
from fsr.text.letters import Letters, format_label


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

    @property
    def is_right(self) -> bool:
        return self.hypothesis == self.reference


class Predictions(tuple[Prediction, ...]):
    """One system's. Over several signers, a rate is the mean of the signers' rates."""

    def __init__(self, _: Iterable[Prediction]) -> None:
        self._rates: dict[Metric, Rate] = {}

    @staticmethod
    def join(parts: Iterable["Predictions"]) -> "Predictions":
        return Predictions(chain.from_iterable(parts))

    @cached_property
    def by_signer(self) -> dict[str, "Predictions"]:
        groups: dict[str, list[Prediction]] = {}
        for prediction in self:
            groups.setdefault(prediction.signer, []).append(prediction)
        return {signer: Predictions(theirs) for signer, theirs in groups.items()}

    @cached_property
    def pooled(self) -> "Predictions":
        """As if by one signer, so that rates and tests weigh every prediction alike."""
        return Predictions(replace(one, signer="") for one in self)

    def scores(self, metric: Metric) -> list[float]:
        if metric is Metric.WORDS:
            return [float(one.is_right) for one in self]
        return [letter_score(one.reference, one.hypothesis) for one in self]

    def rate(self, metric: Metric) -> Rate:
        if metric not in self._rates:
            self._rates[metric] = estimate_rate(self.scores(metric), **self._structure)
        return self._rates[metric]

    @cached_property
    def letter_accuracy(self) -> Rate:
        """100 less the edits in percent of the letters, pooled over recordings and signers."""
        lengths = [len(one.reference) for one in self]
        scores = self.scores(Metric.LETTERS)
        return estimate_rate(scores, units=self._structure["units"], weights=lengths)

    def deviation(self, metric: Metric) -> float:
        """Of the signers' rates, dividing by their number as the paper does."""
        return pstdev(own.rate(metric).value for own in self.by_signer.values())

    def against(self, other: "Predictions", metric: Metric) -> Difference:
        if [one.id for one in self] != [one.id for one in other]:
            raise ValueError("A paired test needs the same recordings, in the same order.")
        return paired_test(self.scores(metric), other.scores(metric), **self._structure)

    def confusions(self, metric: Metric) -> Confusions:
        pairs = [(one.reference, one.hypothesis) for one in self]
        if metric is Metric.LETTERS:
            return Counter(pair for words in pairs for pair in align(*words))
        return Counter((format_label(a), format_label(b)) for a, b in pairs)

    @property
    def _structure(self) -> dict[str, list[str]]:
        units = [one.series or one.id for one in self]
        return {"groups": [one.signer for one in self], "units": units}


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
