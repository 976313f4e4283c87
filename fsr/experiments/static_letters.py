"""Table 7: isolated letters, one frame each, by a recipe's classifier (Section 3.4)."""

from dataclasses import replace
from itertools import groupby

from fsr.core.errors import FsrError
from fsr.corpus.records import Corpus, by_signer
from fsr.evaluation import published
from fsr.evaluation.predictions import series_of
from fsr.evaluation.results import Comparison, Name, Point, Vocabulary
from fsr.experiments.experiment import Experiment, Fold, Plan, leaving_out

# Tenths of each letter's frames. Neighbouring frames are near copies, so a gap parts the two.
_TRAIN_UNTIL, _TEST_FROM = 6, 7
_FREE = Vocabulary.FREE


def table7(experiment: Experiment, split: str = "signer") -> Plan:
    frames, name, caveats = experiment.corpus, Name("table7", "Table 7"), list[str]()
    notes = [
        "A signer's frames of a letter are near copies, and count as one sample in an interval."
    ]
    if split == "signer":
        how, folds = "each signer left out of training", split_by_signer(frames)
    elif split == "time":
        how, folds = "split by time", [split_by_time(frames)]
        name, caveats = name.variant("time", how), ["Split by time: not comparable with the paper."]
        notes.insert(0, "The first 60% of each letter's frames train, and the last 30% are tested.")
    else:
        raise FsrError(f"split is {split!r}. Give signer or time.")
    stills = replace(experiment, systems=tuple(one.for_stills() for one in experiment.systems))
    trials = {
        Point(column): stills.trials(recipe.frame_classifier(), _FREE, folds)
        for column, recipe in stills.columns(_FREE).items()
    }
    heading = replace(
        stills.heading(name, [_FREE]),
        name=experiment.named(name),
        condition=f"on isolated frames, {how}",
        notes=notes,
        caveats=caveats,
        published=published.TABLE7 if split == "signer" else None,
    )
    return Plan(Comparison(heading), trials, in_series=True)


def split_by_signer(frames: Corpus) -> list[Fold]:
    if len(signers := by_signer(frames.recordings)) == 1:
        raise FsrError(
            f"Table 7 leaves one signer out, and the data holds only signer {min(signers)}. Add "
            "another signer's folder, or use --split time, which is not comparable with the paper."
        )
    return [leaving_out(frames, [signer]) for signer in signers]


def split_by_time(frames: Corpus) -> Fold:
    runs = [list(run) for _, run in groupby((one.id for one in frames.recordings), series_of)]
    return Fold(
        frozenset(frame for run in runs for frame in run[: len(run) * _TRAIN_UNTIL // 10]),
        [frame for run in runs for frame in run[len(run) * _TEST_FROM // 10 :]],
    )
