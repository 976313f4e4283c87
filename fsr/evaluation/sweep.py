"""The search over a setting, such as the states (§3.2), and a choice without the test set."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from fsr.evaluation.predictions import Contrast, Predictions, contrast_systems
from fsr.evaluation.results import Point, Scoresheet, Vocabulary

STATES = "paper.states"
STATE_COUNTS = range(2, 14)


@dataclass(frozen=True, slots=True)
class Choice:
    """The values chosen, one for all signers or one for each, and their test results."""

    values: tuple[float, ...]
    predictions: Predictions


@dataclass(frozen=True)
class Curve:
    """One system over one vocabulary, by the setting's value."""

    vocabulary: Vocabulary
    system: str
    test: Mapping[float, Predictions]
    dev: Mapping[float, float]
    """The mean rates on that split, if there is one."""

    @cached_property
    def choices(self) -> list[Choice]:
        """On `test`, the paper's way, which flatters the result. Then a fair one, if there is one.

        That is made on `dev` or, without it, for each signer on the other signers.
        """
        values = [_best(rates) for rates in (self._rates(), self.dev) if rates]
        choices = [Choice((value,), self.test[value]) for value in values]
        signers = choices[0].predictions.by_signer
        if not self.dev and len(signers) > 1:
            own = {signer: _best(self._rates(without=signer)) for signer in signers}
            systems = (self.test[value].by_signer[signer] for signer, value in own.items())
            choices.append(Choice(tuple(own.values()), Predictions.join(systems)))
        return choices

    @property
    def fair_basis(self) -> str:
        return "dev" if self.dev else "other signers"

    def _rates(self, without: str | None = None) -> dict[float, float]:
        metric = self.vocabulary.metric
        return {
            value: fmean(own.mean(metric) for name, own in its.by_signer.items() if name != without)
            for value, its in self.test.items()
        }


class Sweep(Scoresheet):
    """A point's value is that of the setting. The `auxiliary` points are of the dev split."""

    def name_of(self, point: Point) -> str:
        return f"{self.models_of(point)}, {Vocabulary(point.network).value}"

    def models_of(self, point: Point) -> str:
        return system_name(point.system, self.setting, point.value)

    @property
    def setting(self) -> str:
        return self.heading.axis

    @property
    def noun(self) -> str:
        return noun_of(self.setting)

    @property
    def values(self) -> list[float]:
        return list(self.curves[0].test)

    @cached_property
    def curves(self) -> list[Curve]:
        return [
            Curve(
                Vocabulary(network),
                system,
                {p.value: own for p, own in self.points.items() if p[:2] == (system, network)},
                {
                    p.value: it
                    for p, it in self.auxiliary_rates.items()
                    if p[:2] == (system, network)
                },
            )
            for system, network in dict.fromkeys(point[:2] for point in self.points)
        ]

    def over(self, vocabulary: Vocabulary) -> list[Curve]:
        return [curve for curve in self.curves if curve.vocabulary is vocabulary]

    def _test(self) -> list[Contrast]:
        """Between the systems over each vocabulary, at the fair choice where there is one."""
        found = []
        for vocabulary in Vocabulary:
            curves, network = self.over(vocabulary), vocabulary.value
            systems = {f"{c.system}, {network}": c.choices[-1].predictions for c in curves}
            found += contrast_systems(systems, vocabulary.metric)
        return found


def noun_of(setting: str) -> str:
    return setting.rpartition(".")[2]


def system_name(system: str, setting: str, value: float) -> str:
    """
    >>> system_name("B2", "paper.states", 7), system_name("B2", "hand.leaf", 0.005)
    ('B2, 7 states', 'B2, leaf 0.005')
    """
    shown = f"{value} states" if setting == STATES else f"{noun_of(setting)} {value}"
    return f"{system}, {shown}"


def _best(rates: Mapping[float, float]) -> float:
    """Of equals, the value nearest to zero wins."""
    return max(sorted(rates, key=abs), key=lambda value: round(rates[value], 7))
