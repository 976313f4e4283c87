"""The search over state counts (§3.2), and a choice of count that never sees the test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from fsr.evaluation.predictions import Contrast, Predictions, contrast_systems
from fsr.evaluation.results import HardCases, Name, Vocabulary

STATE_COUNTS = range(2, 14)


@dataclass(frozen=True, slots=True)
class Choice:
    """The state counts chosen, one for all signers or one for each, and their test results."""

    states: tuple[int, ...]
    predictions: Predictions


@dataclass(frozen=True)
class Curve:
    """One topology over one vocabulary, by state count. `dev` is empty without that split."""

    vocabulary: Vocabulary
    topology: str
    test: Mapping[int, Predictions]
    dev: Mapping[int, Predictions]

    @cached_property
    def choices(self) -> list[Choice]:
        """On `test`, the paper's way, which flatters the result. Then a fair one, if there is one.

        That is made on `dev` or, without it, for each signer on the other signers.
        """
        counts = [self._best(split) for split in (self.test, self.dev) if split]
        choices = [Choice((states,), self.test[states]) for states in counts]
        signers = choices[0].predictions.by_signer
        if not self.dev and len(signers) > 1:
            own = {signer: self._best(self.test, without=signer) for signer in signers}
            systems = (self.test[states].by_signer[signer] for signer, states in own.items())
            choices.append(Choice(tuple(own.values()), Predictions.join(systems)))
        return choices

    @property
    def fair_basis(self) -> str:
        return "dev" if self.dev else "other signers"

    def _best(self, by_states: Mapping[int, Predictions], without: str | None = None) -> int:
        def mean_rate(states: int) -> float:
            theirs = [own for name, own in by_states[states].by_signer.items() if name != without]
            return round(fmean(fmean(own.scores(self.vocabulary.metric)) for own in theirs), 9)

        return max(sorted(by_states), key=mean_rate)  # Of equals, the fewest states win.


@dataclass(frozen=True, slots=True)
class Sweep:
    name: Name
    curves: Sequence[Curve]
    hard_cases: HardCases

    def over(self, vocabulary: Vocabulary) -> list[Curve]:
        return [curve for curve in self.curves if curve.vocabulary is vocabulary]

    @property
    def contrasts(self) -> list[Contrast]:
        """Between the topologies over each vocabulary, at the fair choice where there is one."""
        found = []
        for vocabulary in Vocabulary:
            curves, network = self.over(vocabulary), vocabulary.value
            systems = {f"{c.topology}, {network}": c.choices[-1].predictions for c in curves}
            found += contrast_systems(systems, vocabulary.metric)
        return found


def system_name(topology: str, states: int) -> str:
    return f"{topology}, {states} states"
