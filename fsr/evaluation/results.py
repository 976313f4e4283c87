"""The scoresheet of an experiment: its predictions, and the words that go with them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import combinations, groupby
from typing import Any, NamedTuple

from fsr.core.errors import FsrError
from fsr.core.phrases import attributed
from fsr.evaluation.predictions import Contrast, Metric, Predictions, contrast_pairs
from fsr.evaluation.published import DICTIONARY_STATES, FREE_STATES, Published
from fsr.text.letters import SPACE, Letters

SIGNIFICANCE = 0.05
EVERYTHING = "All"
UNANSWERED = "scored as empty answers"

Tally = Counter[tuple[str, str]]
"""How many recordings there are of each hard case and signer."""


class Vocabulary(Enum):
    """What may be spelled. Users choose it as the network."""

    FREE = "free"
    DICTIONARY = "dictionary"

    @classmethod
    def named(cls, network: str) -> "Vocabulary":
        if network not in [one.value for one in cls]:
            raise FsrError(f"network is {network!r}. Give free or dictionary.")
        return cls(network)

    @property
    def metric(self) -> Metric:
        return Metric.LETTERS if self is Vocabulary.FREE else Metric.WORDS

    @property
    def phrase(self) -> str:
        return "without a dictionary" if self is Vocabulary.FREE else "with the dictionary"

    @property
    def published_states(self) -> dict[str, int]:
        return FREE_STATES if self is Vocabulary.FREE else DICTIONARY_STATES


@dataclass(frozen=True, slots=True)
class Name:
    stem: str
    """Of a result's files, such as table6-free."""
    title: str
    """Such as "Table 6, free network"."""

    def variant(self, word: str, title: str = "") -> "Name":
        """This name, for a result that departs from the paper's way as `word` says."""
        return Name(f"{self.stem}-{word}", f"{self.title}, {title or word}") if word else self


@dataclass(frozen=True, slots=True)
class HardCases:
    """What did not go the plain way. None of it stops a table."""

    by_system: Mapping[str, Tally] = field(default_factory=dict)
    unspellable: Sequence[Letters] = ()
    left_out: Sequence[Mapping[str, str]] = ()
    """The path, signer and reason of each recording that training left out."""


def unanswered(predictions: Iterable[Predictions]) -> Tally:
    empty = {(one.signer, one.id) for some in predictions for one in some if not one.hypothesis}
    case = f"Test recordings that could not be decoded; {UNANSWERED}"
    return Counter((case, signer) for signer, _ in sorted(empty))


@dataclass(frozen=True, slots=True)
class Heading:
    name: Name
    condition: str = ""
    """Such as "without a dictionary"."""
    metric: Metric = Metric.LETTERS
    notes: Sequence[str] = ()
    caveats: Sequence[str] = ()
    """What is out of the ordinary. Unlike the notes, they go into every file."""
    system_caveats: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Those that hold for one system, wherever it is shown."""
    published: Published | None = None
    axis: str = ""
    """What the points' values are of, such as "Training signers" or "paper.states"."""

    @property
    def caption(self) -> str:
        return f"{self.metric.title} {self.condition}".rstrip()

    @property
    def all_caveats(self) -> list[str]:
        return [*attributed(self.system_caveats), *self.caveats]


class Point(NamedTuple):
    """One system under one condition."""

    system: str
    network: Vocabulary | None = None
    value: Any = None


@dataclass(frozen=True)
class Scoresheet:
    """Its subclass says what the points are, and which of them are tested against each other."""

    heading: Heading
    points: Mapping[Point, Predictions] = field(default_factory=dict)
    hard_cases: HardCases = field(default_factory=HardCases)
    auxiliary: Mapping[Point, Predictions] = field(default_factory=dict)
    """They serve a test or a choice, and are not saved."""
    saved_contrasts: Sequence[Contrast] | None = None
    saved_rates: Mapping[Point, float] = field(default_factory=dict)
    """The means of the `auxiliary` predictions."""

    @property
    def name(self) -> Name:
        return self.heading.name

    def name_of(self, point: Point) -> str:
        """In the file of hypotheses."""
        return point.system

    def models_of(self, point: Point) -> str:
        """The name under which its hard cases are counted."""
        return self.name_of(point)

    def metric_of(self, point: Point) -> Metric:
        return point.network.metric if point.network else self.heading.metric

    @cached_property
    def named(self) -> dict[str, Predictions]:
        return {self.name_of(point): own for point, own in self.points.items()}

    @cached_property
    def auxiliary_rates(self) -> Mapping[Point, float]:
        rates = {point: own.mean(self.metric_of(point)) for point, own in self.auxiliary.items()}
        return rates or self.saved_rates

    @property
    def signers(self) -> list[str]:
        return list(next(iter(self.points.values())).by_signer)

    @cached_property
    def has_phrases(self) -> bool:
        """Its labels are then plain text, in which a space is a symbol."""
        return any(SPACE in p.reference + p.hypothesis for own in self.points.values() for p in own)

    @property
    def of_unseen_signers(self) -> bool:
        return all(own.are_unseen for own in self.points.values())

    @cached_property
    def contrasts(self) -> Sequence[Contrast]:
        return self._test() if self.saved_contrasts is None else self.saved_contrasts

    def _test(self) -> list[Contrast]:
        return []


class Comparison(Scoresheet):
    """Systems side by side. The best is tested against any `auxiliary` ones, of another table."""

    @cached_property
    def best(self) -> str:
        return max(self.named, key=lambda name: self.named[name].mean(self.heading.metric))

    @property
    def anchor(self) -> str:
        """What the stars refer to."""
        return self.best

    @cached_property
    def worse(self) -> set[str]:
        """The systems that lie significantly below the `anchor`."""
        significant = (one for one in self.contrasts if one.adjusted_p < SIGNIFICANCE)
        falls = (
            (one.first, one.second) if one.difference.points > 0 else (one.second, one.first)
            for one in significant
        )
        return {lower for higher, lower in falls if higher == self.anchor}

    def _test(self) -> list[Contrast]:
        if self.auxiliary:
            return self._against_anchor()
        return contrast_pairs(self.named, list(combinations(self.named, 2)), self.heading.metric)

    def _against_anchor(self) -> list[Contrast]:
        systems = self.named | {point.system: own for point, own in self.auxiliary.items()}
        pairs = [(system, self.anchor) for system in systems if system != self.anchor]
        return contrast_pairs(systems, pairs, self.heading.metric)


class CrossValidation(Comparison):
    """Every recording is tested once, on a model that never saw its signer."""


class Ablation(Comparison):
    """The systems are sets of features."""

    @property
    def anchor(self) -> str:
        return EVERYTHING if EVERYTHING in self.named else self.best

    def _test(self) -> list[Contrast]:
        return self._against_anchor()


class LearningCurve(Scoresheet):
    """A point's value is the number of takes or signers in training."""

    def name_of(self, point: Point) -> str:
        return f"{point.system} at {point.value}"


class UnseenSigners(Scoresheet):
    """Of test signers without training recordings. A value is who else was left out, if anyone."""

    def name_of(self, point: Point) -> str:
        return f"{self.models_of(point)}, {self.training_of(point.value)}"

    def models_of(self, point: Point) -> str:
        return f"{point.system}, {Vocabulary(point.network).value}"

    @staticmethod
    def training_of(left_out: str | None) -> str:
        return "all signers" if left_out is None else f"without {left_out}"

    def _test(self) -> list[Contrast]:
        """Between the fully trained systems, and of each against itself with a signer left out."""
        found = []
        for network, own in groupby(self.points, lambda point: Vocabulary(point.network)):
            whole = {point: self.name_of(point._replace(value=None)) for point in own}
            pairs = list(combinations(dict.fromkeys(whole.values()), 2))
            pairs += [(self.name_of(point), name) for point, name in whole.items() if point.value]
            found += contrast_pairs(self.named, pairs, network.metric)
        return found
