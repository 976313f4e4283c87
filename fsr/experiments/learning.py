"""Accuracy against the number of takes or signers in training, as a plan."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_high

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.phrases import counted
from fsr.corpus.records import Recording
from fsr.evaluation.results import LearningCurve, Name, Point, Vocabulary
from fsr.experiments.experiment import Experiment, Fold, Plan, Trial, UnsuitableCorpusError
from fsr.experiments.tables import signer_folds, signer_notes
from fsr.text.letters import Letters

_AXES = {"takes": "Takes of each label", "signers": "Training signers"}
_MOST_IN_TURN = 5


def learning_curve(
    experiment: Experiment, by: str = "takes", network: str = "free", counts: Sequence[int] = ()
) -> Plan:
    """By signers, the tested one is never among them."""
    if by not in _AXES:
        raise FsrError(f"by is {by!r}. Give takes or signers.")
    experiment = experiment.able([vocabulary := Vocabulary.named(network)])
    holds_out = by == "signers" and bool(experiment.seen_signers)
    train = experiment.corpus.split("train")
    takes = Counter((one.signer, one.letters) for one in train)
    most = _most(experiment, by, max(takes.values()), holds_out)
    last = max(2, median_high(takes.values())) if by == "takes" else most
    doubling = [2**power for power in range(last.bit_length())]
    usual = range(1, last + 1) if last <= _MOST_IN_TURN else [*doubling, last]
    counts = sorted(set(map(int, counts if len(counts) else usual)))
    if not (len(counts) > 1 and counts[0] >= 1 and counts[-1] <= most):
        raise FsrError(f"Give two or more counts from 1 to {most}, the most {by} that there are.")

    def part(fold: Fold, count: int, seed: int) -> Fold:
        own, draw = [one for one in train if one.id in fold.train], _DRAWS[by]
        return replace(fold, train=draw(own, count, seed)) if count < most else fold

    folds, seeds = signer_folds(experiment, holds_out), range(experiment.seeds)
    parts = {n: [(seed, part(fold, n, seed)) for seed in seeds for fold in folds] for n in counts}
    trials = {
        Point(name, value=count): [
            Trial(recipe.seeded(seed), fold, vocabulary, seed) for seed, fold in own
        ]
        for name, recipe in experiment.columns(vocabulary).items()
        for count, own in parts.items()
    }
    name = Name(f"learning-curve-{by}", f"Learning curve by {by}")
    name = name if vocabulary is Vocabulary.FREE else name.variant("dictionary")
    heading = experiment.heading(name, [vocabulary])
    drawn = f"Means of {len(seeds)} random draws" if seeds[1:] else "One random draw"
    notes = [f"{drawn} of the {by}.", *["The tested signer is not among them."] * holds_out]
    caveats = list(heading.caveats)
    if by == "takes" and (fewer := sum(count < counts[-1] for count in takes.values())):
        caveats.append(
            f"{fewer} of the signers' {len(takes)} labels have under {counts[-1]} takes."
        )
    heading = replace(
        heading,
        condition=f"{vocabulary.phrase}, by the number of {by} in training",
        notes=[*notes, *heading.notes, *signer_notes(experiment, holds_out)],
        caveats=caveats,
        axis=_AXES[by],
    )
    return Plan(LearningCurve(heading), trials)


def _most(experiment: Experiment, by: str, takes: int, holds_out: bool) -> int:
    name, signers = experiment.corpus.name, len(experiment.corpus.signers("train"))
    if by == "takes" and takes < 2:
        raise UnsuitableCorpusError(
            f"A curve needs two or more takes of a label, and each signer of {name!r} has one. "
            "Record more, or try --by signers."
        )
    if by == "signers" and signers - holds_out < 2:
        raise UnsuitableCorpusError(
            f"{name!r} has {counted(signers, 'training signer')}. A curve by signers needs two"
            f"{' besides the one who is tested' * holds_out}. Record more, or try --by takes."
        )
    return takes if by == "takes" else signers - holds_out


def _some_signers(train: Sequence[Recording], count: int, seed: int) -> frozenset[str]:
    signers = sorted({one.signer for one in train})
    chosen = np.random.default_rng(seed).permutation(signers)[:count].tolist()
    return frozenset(one.id for one in train if one.signer in chosen)


def _some_takes(train: Sequence[Recording], count: int, seed: int) -> frozenset[str]:
    taken, kept = Counter[tuple[str, Letters]](), []
    for one in map(train.__getitem__, np.random.default_rng(seed).permutation(len(train))):
        taken[one.signer, one.letters] += 1
        kept += [one.id] * (taken[one.signer, one.letters] <= count)
    return frozenset(kept)


_DRAWS = {"takes": _some_takes, "signers": _some_signers}
"""A larger draw holds all of a smaller one with the same seed."""
