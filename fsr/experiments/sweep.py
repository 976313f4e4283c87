"""The search over state counts (§3.2), and a choice of count that never sees the test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from fsr.corpus.splits import Split
from fsr.evaluation.predictions import Contrast, Predictions, contrast_systems
from fsr.experiments.hard_cases import HardCases, find_hard_cases
from fsr.experiments.runner import Outcomes
from fsr.experiments.study import Network, Study, Training, Trial

STATE_COUNTS = range(2, 14)


@dataclass(frozen=True, slots=True)
class Choice:
    """The state counts chosen, one for all signers or one for each, and their test results."""

    states: tuple[int, ...]
    sheet: Predictions


@dataclass(frozen=True)
class Curve:
    """One topology over one network, by state count. `dev` is empty without that split."""

    network: Network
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
        sheets = (self.test[states].by_signer[signer] for signer, states in counts.items())
        return Choice(tuple(counts.values()), Predictions.join(sheets))

    @property
    def choices(self) -> list[Choice]:
        return [choice for choice in (self.chosen_on_test, self.chosen_fairly) if choice]

    @property
    def fair_basis(self) -> str:
        return "dev" if self.dev else "other signers"

    def _best(self, sheets: Mapping[int, Predictions], signers: Sequence[str]) -> int:
        def mean_rate(states: int) -> float:
            theirs = sheets[states].by_signer
            return round(fmean(fmean(theirs[s].scores(self.network.metric)) for s in signers), 9)

        return max(sorted(sheets), key=mean_rate)  # Of equals, the fewest states win.

    @staticmethod
    def _signers(sheets: Mapping[int, Predictions]) -> list[str]:
        return list(next(iter(sheets.values())).by_signer)


@dataclass(frozen=True, slots=True)
class Sweep:
    name: str
    curves: Sequence[Curve]
    hard_cases: HardCases

    @property
    def contrasts(self) -> list[Contrast]:
        """Between the topologies over each network, at the fair choice where there is one."""
        found = []
        for network in Network:
            own = [curve for curve in self.curves if curve.network is network]
            sheets = {f"{one.topology}, {network.value}": one.choices[-1].sheet for one in own}
            found += contrast_systems(sheets, network.metric)
        return found


@dataclass(frozen=True)
class SweepPlan:
    study: Study
    name: str = "sweep-states"

    @cached_property
    def systems(self) -> dict[str, list[Trial]]:
        return {
            system_name(topology, states): [
                trial
                for network in Network
                for split in ("test", "dev")
                for trial in self._trials(network, topology, states, split)
            ]
            for topology in Network.FREE.published_states
            for states in STATE_COUNTS
        }

    @property
    def trials(self) -> list[Trial]:
        return [trial for trials in self.systems.values() for trial in trials]

    def result(self, outcomes: Outcomes) -> Sweep:
        def sheets(network: Network, topology: str, split: Split) -> dict[int, Predictions]:
            trials = {n: self._trials(network, topology, n, split) for n in STATE_COUNTS}
            return {states: outcomes.sheet(some) for states, some in trials.items() if some}

        curves = [
            Curve(network, name, sheets(network, name, "test"), sheets(network, name, "dev"))
            for network in Network
            for name in network.published_states
        ]
        return Sweep(self.name, curves, find_hard_cases(self.systems, outcomes))

    def _trials(self, network: Network, topology: str, states: int, split: Split) -> list[Trial]:
        training = Training(self.study.paper_recipe(topology, states))
        signers = self.study.table_signers if split == "test" else self.study.corpus.signers(split)
        return [Trial(training, network, signer, split) for signer in signers]


def system_name(topology: str, states: int) -> str:
    return f"{topology}, {states} states"
