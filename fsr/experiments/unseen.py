"""Signers who have no training recordings, with each training signer left out in turn (§3.3)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fsr.evaluation.predictions import Predictions
from fsr.experiments.comparison import variant_name
from fsr.experiments.hard_cases import HardCases, find_hard_cases
from fsr.experiments.runner import Outcomes
from fsr.experiments.study import Network, Study, Training, Trial
from fsr.models.settings import RecipeName

Condition = tuple[Network, str | None]
"""The network, and the signer who was left out of training."""


@dataclass(frozen=True, slots=True)
class Unseen:
    name: str
    sheets: Mapping[Condition, Mapping[str, Predictions]]
    hard_cases: HardCases


@dataclass(frozen=True)
class UnseenPlan:
    name: str
    conditions: Mapping[Condition, Mapping[str, Sequence[Trial]]]

    @property
    def systems(self) -> dict[str, list[Trial]]:
        systems: dict[str, list[Trial]] = {}
        for condition in self.conditions.values():
            for system, trials in condition.items():
                systems.setdefault(system, []).extend(trials)
        return systems

    @property
    def trials(self) -> list[Trial]:
        return [trial for trials in self.systems.values() for trial in trials]

    def result(self, outcomes: Outcomes) -> Unseen:
        sheets = {
            condition: {system: outcomes.sheet(trials) for system, trials in systems.items()}
            for condition, systems in self.conditions.items()
        }
        return Unseen(self.name, sheets, find_hard_cases(self.systems, outcomes))


def unseen_signers(
    study: Study, recipe: RecipeName, networks: Sequence[Network], *, in_turn: bool
) -> list[UnseenPlan]:
    """One plan, or none if it would only repeat the table that it goes with."""
    left_out = study.training_signers if in_turn and len(study.training_signers) > 1 else []
    if not (study.unseen_signers and (study.seen_signers or left_out)):
        return []
    conditions = {
        (network, without): {
            name: [Trial(Training(system, without), network, s) for s in study.unseen_signers]
            for name, system in study.systems(recipe, network).items()
        }
        for network in networks
        for without in (None, *left_out)
    }
    return [UnseenPlan(variant_name("unseen-signers", recipe), conditions)]
