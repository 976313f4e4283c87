"""What a system answered, and the rates that follow from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import combinations
from statistics import pstdev

from fsr.evaluation.intervals import Difference, Rate, estimate_rate, holm, paired_test
from fsr.evaluation.metrics import Confusions, letter_score, word_score
from fsr.letters import Letters, format_label


class Metric(Enum):
    LETTERS = "letter rate"
    WORDS = "word accuracy"

    @property
    def title(self) -> str:
        return f"{self.value.capitalize()} (%)"


@dataclass(frozen=True, slots=True)
class Answer:
    """What a system made of one test sample. An empty hypothesis means that it found none."""

    path: str
    signer: str
    reference: Letters
    hypothesis: Letters
    series: str = ""
    """For a frame, the recording that it was cut from. Such frames are not independent."""


@dataclass(frozen=True)
class Scoresheet:
    """One system's answers. Over several signers, a rate is the mean of the signers' rates."""

    answers: tuple[Answer, ...]

    @staticmethod
    def join(sheets: Iterable["Scoresheet"]) -> "Scoresheet":
        return Scoresheet(tuple(answer for sheet in sheets for answer in sheet.answers))

    @cached_property
    def by_signer(self) -> dict[str, "Scoresheet"]:
        answers: dict[str, list[Answer]] = {}
        for answer in self.answers:
            answers.setdefault(answer.signer, []).append(answer)
        return {signer: Scoresheet(tuple(theirs)) for signer, theirs in answers.items()}

    def scores(self, metric: Metric) -> list[float]:
        score = letter_score if metric is Metric.LETTERS else word_score
        return [score(answer.reference, answer.hypothesis) for answer in self.answers]

    def rate(self, metric: Metric) -> Rate:
        if metric not in self._rates:
            self._rates[metric] = estimate_rate(self.scores(metric), **self._structure)
        return self._rates[metric]

    def deviation(self, metric: Metric) -> float:
        """Of the signers' rates, dividing by their number as the paper does."""
        return pstdev(sheet.rate(metric).value for sheet in self.by_signer.values())

    def against(self, other: "Scoresheet", metric: Metric) -> Difference:
        if [a.path for a in self.answers] != [a.path for a in other.answers]:
            raise ValueError("A paired test needs answers to the same samples, in the same order.")
        return paired_test(self.scores(metric), other.scores(metric), **self._structure)

    def confusions(self, metric: Metric) -> Confusions:
        pairs = [(answer.reference, answer.hypothesis) for answer in self.answers]
        if metric is Metric.LETTERS:
            return Confusions.of_sequences(pairs)
        return Confusions.of_labels((format_label(a), format_label(b)) for a, b in pairs)

    @cached_property
    def _rates(self) -> dict[Metric, Rate]:
        return {}

    @property
    def _structure(self) -> dict[str, list[str]]:
        return {
            "groups": [answer.signer for answer in self.answers],
            "units": [answer.series or answer.path for answer in self.answers],
        }


@dataclass(frozen=True, slots=True)
class Contrast:
    """A paired test between two systems, as one of several."""

    first: str
    second: str
    difference: Difference
    adjusted_p: float


def contrast_systems(
    sheets: Mapping[str, Scoresheet], metric: Metric, baseline: str | None = None
) -> list[Contrast]:
    """Test each system against `baseline`, or else every pair, with Holm's adjustment."""
    pairs = (
        [(system, baseline) for system in sheets if system != baseline]
        if baseline
        else list(combinations(sheets, 2))
    )
    return contrast_pairs(sheets, pairs, metric)


def contrast_pairs(
    sheets: Mapping[str, Scoresheet], pairs: Sequence[tuple[str, str]], metric: Metric
) -> list[Contrast]:
    differences = [sheets[first].against(sheets[second], metric) for first, second in pairs]
    adjusted = holm([difference.p_value for difference in differences])
    return [
        Contrast(*pair, difference, p_value)
        for pair, difference, p_value in zip(pairs, differences, adjusted, strict=True)
    ]
