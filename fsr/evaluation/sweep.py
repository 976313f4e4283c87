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
    def chosen_on_test(self) -> Choice:
        """The paper's way, which flatters the result."""
        states = self._best(self.test, self._signers(self.test))
        return Choice((states,), self.test[states])

    @cached_property
    def chosen_fairly(self) -> Choice | None:
        """On `dev`; without it, each signer's count on the other signers; else not at all."""
        if self.dev:
            states = self._best(self.dev, self._signers(self.dev))
            return Choice((states,), self.test[states])
        signers = self._signers(self.test)
        if len(signers) == 1:
            return None
        counts = {one: self._best(self.test, [s for s in signers if s != one]) for one in signers}
        systems = (self.test[states].by_signer[signer] for signer, states in counts.items())
        return Choice(tuple(counts.values()), Predictions.join(systems))

    @property
    def choices(self) -> list[Choice]:
        return [choice for choice in (self.chosen_on_test, self.chosen_fairly) if choice]

    @property
    def fair_basis(self) -> str:
        return "dev" if self.dev else "other signers"

    def _best(self, by_states: Mapping[int, Predictions], signers: Sequence[str]) -> int:
        def mean_rate(states: int) -> float:
            theirs = by_states[states].by_signer
            return round(fmean(fmean(theirs[s].scores(self.vocabulary.metric)) for s in signers), 9)

        return max(sorted(by_states), key=mean_rate)  # Of equals, the fewest states win.

    @staticmethod
    def _signers(by_states: Mapping[int, Predictions]) -> list[str]:
        return list(next(iter(by_states.values())).by_signer)


@dataclass(frozen=True, slots=True)
class Sweep:
    name: Name
    curves: Sequence[Curve]
    hard_cases: HardCases

    @property
    def contrasts(self) -> list[Contrast]:
        """Between the topologies over each vocabulary, at the fair choice where there is one."""
        found = []
        for vocabulary in Vocabulary:
            own = [curve for curve in self.curves if curve.vocabulary is vocabulary]
            systems = {
                f"{one.topology}, {vocabulary.value}": one.choices[-1].predictions for one in own
            }
            found += contrast_systems(systems, vocabulary.metric)
        return found


def system_name(topology: str, states: int) -> str:
    return f"{topology}, {states} states"
