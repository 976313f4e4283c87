"""A table of rates by signer and system: first as a plan, then with its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fsr.evaluation.predictions import Contrast, Metric, Predictions, contrast_systems
from fsr.evaluation.published import Published
from fsr.experiments.hard_cases import HardCases, find_hard_cases
from fsr.experiments.runner import Outcomes
from fsr.experiments.study import Trial


@dataclass(frozen=True, slots=True)
class Heading:
    name: str
    """Of its files, such as table6-free."""
    title: str
    """Such as Table 6."""
    condition: str
    """Such as "without a dictionary"."""
    metric: Metric
    notes: tuple[str, ...] = ()
    published: Published | None = None
    ablation: bool = False
    """The systems are feature sets. They become rows, and are each tested against the best."""

    @property
    def caption(self) -> str:
        return f"{self.metric.title} {self.condition}"


@dataclass(frozen=True)
class Comparison:
    heading: Heading
    sheets: Mapping[str, Predictions]
    hard_cases: HardCases
    rivals: Mapping[str, Predictions] = field(default_factory=dict)
    """Systems of another table, which the best of this one is tested against."""

    @property
    def name(self) -> str:
        return self.heading.name

    @property
    def signers(self) -> list[str]:
        return list(self.sheets[self.best].by_signer)

    @cached_property
    def best(self) -> str:
        return max(self.sheets, key=lambda name: self.sheets[name].rate(self.heading.metric).value)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        baseline = self.best if self.heading.ablation or self.rivals else None
        return contrast_systems({**self.sheets, **self.rivals}, self.heading.metric, baseline)


@dataclass(frozen=True)
class TablePlan:
    heading: Heading
    systems: Mapping[str, Sequence[Trial]]
    ranked: bool = False
    """Order the systems by their mean rate."""
    rivals: Mapping[str, Sequence[Trial]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.heading.name

    @property
    def trials(self) -> list[Trial]:
        return [trial for trials in {**self.systems, **self.rivals}.values() for trial in trials]

    def result(self, outcomes: Outcomes) -> Comparison:
        sheets = {system: outcomes.sheet(trials) for system, trials in self.systems.items()}
        if self.ranked:
            metric = self.heading.metric
            sheets = dict(sorted(sheets.items(), key=lambda item: -item[1].rate(metric).value))
        rivals = {system: outcomes.sheet(trials) for system, trials in self.rivals.items()}
        return Comparison(self.heading, sheets, find_hard_cases(self.systems, outcomes), rivals)


def variant_name(name: str, *variants: str) -> str:
    """Add to `name` whatever is not the paper's way.

    >>> variant_name("table6", "dictionary", "paper"), variant_name("table6", "free", "improved")
    ('table6', 'table6-free-improved')
    """
    return "-".join([name, *(word for word in variants if word not in ("paper", "dictionary"))])
