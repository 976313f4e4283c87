"""Table 7: isolated letters, one frame each, by a recipe's classifier (Section 3.4)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.settings import SettingsSource
from fsr.core.workers import Workers
from fsr.corpus.copies import find_copies
from fsr.corpus.records import Corpus, Recording
from fsr.evaluation import published
from fsr.evaluation.predictions import Metric, Prediction, Predictions
from fsr.evaluation.provenance import Provenance, qualified
from fsr.evaluation.results import Comparison, HardCaseRecord, HardCases, Heading, Name, unanswered
from fsr.experiments.dataset5 import open_dataset5, series_of
from fsr.experiments.experiment import Experiment
from fsr.experiments.output import Output
from fsr.experiments.runner import share_out
from fsr.models.examples import Example, load_examples
from fsr.models.recipe import Recipe
from fsr.report.page import Section
from fsr.report.results import write_result
from fsr.text.letters import Letters

StaticSplit = Literal["signer", "time"]

# Tenths of each letter's frames. Neighbouring frames are near copies, so a gap parts the two.
_TRAIN_UNTIL, _TEST_FROM = 6, 7
_NO_HAND = "Training frames without a hand; left out"


@dataclass(frozen=True, slots=True)
class Fold:
    train: Sequence[Recording]
    test: Sequence[Recording]


@dataclass(frozen=True, slots=True)
class Table7:
    """All that could be checked at once has been."""

    experiment: Experiment
    heading: Heading
    folds: Sequence[Fold]

    @property
    def name(self) -> Name:
        return self.heading.name

    @property
    def provenance(self) -> Provenance:
        return qualified(self.experiment.provenance(has_engine=False), self.experiment.caveats())

    def run(self, workers: Workers) -> Comparison:
        methods, systems, cases = self.experiment.methods, {}, {}
        for method in methods:
            name = method.label or method.recipe.classifier
            systems[name], cases[name] = self._predict(method.recipe, workers)
        return Comparison(self.heading, systems, HardCases(cases))

    def _predict(
        self, recipe: Recipe, workers: Workers
    ) -> tuple[Predictions, list[HardCaseRecord]]:
        folds = self.folds
        used = list(dict.fromkeys(frame for fold in folds for frame in (*fold.train, *fold.test)))
        examples = load_examples(used, recipe.front_end, used[0].source.fps, workers)
        hands = {example.id: example for example in examples if len(example.values)}
        parts = [
            [[hands[f.id] for f in part if f.id in hands] for part in (o.train, o.test)]
            for o in folds
        ]
        for fold, (train, test) in zip(folds, parts, strict=True):
            _require_apart(train, test)
            if len({frame.letters for frame in train}) < 2:
                raise FsrError(
                    f"The {len(train)} of {len(fold.train)} training frames that show a hand hold "
                    "fewer than two letters. Check that --data has dataset5's own depth files."
                )
        seeded = [recipe.seeded(seed) for seed in range(self.experiment.seeds)]
        keys = list(product(dict.fromkeys(seeded), range(len(folds))))
        jobs = [_Job(own, number) for own, number in keys]
        guesses = dict(zip(keys, share_out(_classify, parts, jobs, workers), strict=True))
        predictions = Predictions(
            Prediction(
                f.id, f.signer, f.letters, guesses[own, n].get(f.id, ()), series_of(f.id), seed
            )
            for seed, own in enumerate(seeded)
            for n, fold in enumerate(folds)
            for f in fold.test
        )
        handless = dict.fromkeys(f for fold in folds for f in fold.train if f.id not in hands)
        cases = unanswered([predictions], "Test frames without a hand")
        return predictions, cases + [
            HardCaseRecord(f.id, f.signer, _NO_HAND, True) for f in handless
        ]


@dataclass(frozen=True, slots=True)
class _Job:
    recipe: Recipe
    fold: int


def reproduce_table7(
    data: Path | str,
    *,
    split: StaticSplit = "signer",
    recipe: Any = "paper",
    descriptor: Any = None,
    settings: SettingsSource = None,
    seeds: int = 1,
    output: Output = Output(),
    workers: Workers | None = None,
) -> Section:
    """Write Table 7 for the dataset5 in the folder `data`."""
    table = plan_table7(data, recipe, descriptor, settings, seeds, split)
    with output.draft() as draft, Workers() as all_cores:
        folder = draft.claim([table.name.stem], table.provenance)
        return write_result(table.run(workers or all_cores), folder)


def plan_table7(
    data: Path | str,
    systems: Any,
    descriptor: Any,
    settings: SettingsSource,
    seeds: int,
    split: StaticSplit = "signer",
) -> Table7:
    if split not in get_args(StaticSplit):
        raise FsrError(f"split is {split!r}. Give signer or time.")
    frames = open_dataset5(Path(data))
    experiment = Experiment.open(frames, systems, descriptor, settings, None, "builtin", seeds)
    names = [method.label or method.recipe.classifier for method in experiment.methods]
    if len(set(names)) < len(names):
        raise FsrError("Table 7 has no topologies, so each is the same SVM. Give --recipe paper.")
    name, values = Name("table7", "Table 7"), published.TABLE7 if split == "signer" else None
    notes = [
        "A signer's frames of a letter are near copies, and count as one sample in an interval."
    ]
    caveats = []
    if split == "signer":
        how, folds = "each signer left out of training", split_by_signer(frames)
    else:
        how, folds = "split by time", [split_by_time(frames)]
        name, caveats = name.variant("time", how), ["Split by time: not comparable with the paper."]
        notes.insert(0, "The first 60% of each letter's frames train, and the last 30% are tested.")
    condition = f"on isolated frames, {how}"
    heading = Heading(experiment.named(name), condition, Metric.LETTERS, tuple(notes), values)
    return Table7(experiment, replace(heading, caveats=tuple(caveats)), folds)


def _require_apart(train: Sequence[Example], test: Sequence[Example]) -> None:
    both, is_tested = [*test, *train], [True] * len(test) + [False] * len(train)
    holders = find_copies([one.fingerprint for one in both], is_tested)
    for one, found in zip(both, holders, strict=True):
        if len(found):
            raise FsrError(
                f"{one.id} is a copy of {both[found[0]].id}, which would leak into the results. "
                "Remove one."
            )


def _classify(folds: list[list[list[Example]]], job: _Job, workers: Workers) -> dict[str, Letters]:
    train, test = folds[job.fold]
    if not test:
        return {}
    frames, tested = (np.concatenate([frame.values for frame in part]) for part in (train, test))
    guesses = job.recipe.classify(frames, [frame.letters for frame in train], tested, workers)
    return {frame.id: guess for frame, guess in zip(test, guesses, strict=True)}


def split_by_signer(frames: Corpus) -> list[Fold]:
    signers = frames.signers("test")
    if len(signers) == 1:
        raise FsrError(
            f"Table 7 leaves one signer out, and the data holds only signer {signers[0]}. Add "
            "another signer's folder, or use --split time, which is not comparable with the paper."
        )
    return [
        Fold(
            [frame for frame in frames.recordings if frame.signer != signer],
            [frame for frame in frames.recordings if frame.signer == signer],
        )
        for signer in signers
    ]


def split_by_time(frames: Corpus) -> Fold:
    runs = [list(run) for _, run in groupby(frames.recordings, lambda frame: series_of(frame.id))]
    return Fold(
        [frame for run in runs for frame in run[: len(run) * _TRAIN_UNTIL // 10]],
        [frame for run in runs for frame in run[len(run) * _TEST_FROM // 10 :]],
    )
