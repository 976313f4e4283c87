"""Count, by signer, what did not go the plain way. None of it stops a table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fsr.evaluation.predictions import Predictions
from fsr.experiments.runner import Outcomes
from fsr.experiments.study import Trial
from fsr.models.recipe import Incident, IncidentKind
from fsr.text.letters import Letters

_NO_ANSWER = "Test recordings that could not be decoded; scored as empty answers"
_CASES = {
    IncidentKind.STRETCHED: "with fewer frames than states; frames repeated",
    IncidentKind.CONSTANT_FEATURE: "with a constant feature; minimum variance used",
    IncidentKind.LINEAR_FALLBACK: "whose model had an unvisited state; made linear",
    IncidentKind.NOT_REESTIMATED: "whose model HRest could not improve; HInit's kept",
    IncidentKind.NO_HAND: "without a hand; left out",
    IncidentKind.NOT_A_TRANSITION: "of more than two letters; left out",
}

Tally = Counter[tuple[str, str]]
"""Counts by (what happened, signer)."""


@dataclass(frozen=True, slots=True)
class LeftOut:
    path: str
    signer: str
    reason: str


@dataclass(frozen=True, slots=True)
class HardCases:
    by_system: Mapping[str, Tally]
    left_out: Sequence[LeftOut]
    unspellable: Sequence[Letters] = ()


def find_hard_cases(systems: Mapping[str, Sequence[Trial]], outcomes: Outcomes) -> HardCases:
    trainings = dict.fromkeys(trial.training for trials in systems.values() for trial in trials)
    trained = [outcomes.trained[training] for training in trainings]
    left_out = dict.fromkeys(
        LeftOut(recording.path, recording.signer, _describe(why))
        for one in trained
        for recording, why in one.left_out
    )
    return HardCases(
        {system: _tally(trials, outcomes) for system, trials in systems.items()},
        list(left_out),
        sorted({word for one in trained for word in one.unspellable}),
    )


def unanswered(sheets: Iterable[Predictions], what: str = _NO_ANSWER) -> Tally:
    empty = {(a.id, a.signer) for sheet in sheets for a in sheet if not a.hypothesis}
    return Counter((what, signer) for _, signer in sorted(empty))


def _describe(kind: IncidentKind) -> str:
    return f"Training recordings {_CASES[kind]}"


def _tally(trials: Sequence[Trial], outcomes: Outcomes) -> Tally:
    # A recording that trains several folds is one case, so folds are united and not added.
    incidents: Counter[Incident] = Counter()
    for training in dict.fromkeys(trial.training for trial in trials):
        incidents |= Counter(outcomes.trained[training].incidents)
    tally = Counter((_describe(one.kind), one.signer) for one in incidents.elements())
    return tally + unanswered(outcomes.sheets[trial] for trial in trials if trial.split == "test")
