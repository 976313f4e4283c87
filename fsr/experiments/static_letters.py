"""Table 7: isolated letters, one frame each, by the paper's SVM or our MLP (Section 3.4)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, Literal

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.records import Corpus, Recording
from fsr.evaluation import published
from fsr.evaluation.predictions import Metric, Prediction, Predictions
from fsr.experiments.comparison import Comparison, Heading, variant_name
from fsr.experiments.hard_cases import HardCases, LeftOut, unanswered
from fsr.features.cache import load_tracks
from fsr.features.names import select
from fsr.features.tracks import hand_frames
from fsr.models.improved.shapes import classify_shapes
from fsr.models.settings import RecipeName, Settings
from fsr.text.letters import Letters
from fsr.workers import Workers

StaticSplit = Literal["signer", "time"]

# Tenths of each letter's frames. Neighbouring frames are near copies, so a gap parts the two.
_TRAIN_UNTIL, _TEST_FROM = 6, 7
_NO_HAND_IN_TRAINING = "Training frames without a hand; left out"
_NO_HAND_IN_TEST = "Test frames without a hand; scored as empty answers"


@dataclass(frozen=True, slots=True)
class Fold:
    train: Sequence[Recording]
    test: Sequence[Recording]


@dataclass(frozen=True, slots=True)
class StaticPlan:
    heading: Heading
    recipe: RecipeName
    settings: Settings
    folds: Sequence[Fold]


def table7(
    frames: Corpus, recipe: RecipeName, split: StaticSplit, settings: Settings
) -> StaticPlan:
    notes = [
        "A signer's frames of a letter are near copies, and count as one sample in an interval."
    ]
    if split == "signer":
        how, folds = "each signer left out of training", _by_signer(frames)
    else:
        how, folds = "split by time, not comparable with the paper", [_by_time(frames)]
        notes.insert(0, "The first 60% of each letter's frames train, and the last 30% are tested.")
    name = variant_name("table7", *(["time"] if split == "time" else []), recipe)
    heading = Heading(
        name,
        "Table 7",
        f"on isolated frames, {how}",
        Metric.LETTERS,
        tuple(notes),
        published.TABLE7 if split == "signer" else None,
    )
    return StaticPlan(heading, recipe, settings, folds)


def classify_frames(plan: StaticPlan, workers: Workers) -> Comparison:
    used = {frame.path: frame for fold in plan.folds for frame in (*fold.train, *fold.test)}
    vectors = _vectors(list(used.values()), plan.recipe, plan.settings, workers)
    jobs = []
    for fold in plan.folds:
        train, test = ([f for f in part if f.path in vectors] for part in (fold.train, fold.test))
        if len({frame.letters for frame in train}) < 2:
            raise FsrError(
                f"The {len(train)} of {len(fold.train)} training frames that show a hand hold "
                "fewer than two letters. Check that --data has dataset5's unchanged depth files."
            )
        examples, tested = (np.array([vectors[f.path] for f in part]) for part in (train, test))
        jobs.append((examples, [frame.letters for frame in train], tested))
    classify = partial(_classify, recipe=plan.recipe, settings=plan.settings)
    guesses = workers.share(classify, jobs, "Training and classifying", fewest=2)

    answers = []
    for fold, letters in zip(plan.folds, map(iter, guesses), strict=True):
        for frame in fold.test:
            guess = next(letters) if frame.path in vectors else ()
            answers.append(
                Prediction(frame.path, frame.signer, frame.letters, guess, _series(frame))
            )
    sheet = Predictions(tuple(answers))
    handless = {f.path: f for fold in plan.folds for f in fold.train if f.path not in vectors}
    left_out = [
        LeftOut(path, frame.signer, _NO_HAND_IN_TRAINING) for path, frame in handless.items()
    ]
    tally = unanswered([sheet], _NO_HAND_IN_TEST)
    tally.update(Counter((frame.reason, frame.signer) for frame in left_out))
    system = "SVM" if plan.recipe == "paper" else plan.recipe
    return Comparison(plan.heading, {system: sheet}, HardCases({system: tally}, left_out))


def _series(frame: Recording) -> str:
    return frame.path.rpartition("/")[0]


def _by_signer(frames: Corpus) -> list[Fold]:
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


def _by_time(frames: Corpus) -> Fold:
    runs = [list(run) for _, run in groupby(frames.recordings, _series)]
    return Fold(
        [frame for run in runs for frame in run[: len(run) * _TRAIN_UNTIL // 10]],
        [frame for run in runs for frame in run[len(run) * _TEST_FROM // 10 :]],
    )


def _vectors(
    frames: Sequence[Recording], recipe: RecipeName, settings: Settings, workers: Workers
) -> dict[str, Floats]:
    """The features of each frame that shows a hand, by its path."""
    extractor = settings.recipe(recipe).extractor
    wanted = select(*settings.paper.features) if recipe == "paper" else extractor.names
    columns = np.isin(extractor.names, wanted)
    tracks = load_tracks([frame.source for frame in frames], extractor, workers)
    return {
        frame.path: track[0, columns]
        for frame, track in zip(frames, tracks, strict=True)
        if len(hand_frames(track))
    }


def _classify(
    job: tuple[Floats, list[Letters], Floats],
    workers: Workers,
    recipe: RecipeName,
    settings: Settings,
) -> list[Letters]:
    examples, letters, tested = job
    if not len(tested):
        return []
    classes = sorted(set(letters))
    labels = [classes.index(letter) for letter in letters]
    if recipe == "paper":
        guesses = _paper_svm().fit(examples, labels).predict(tested)
    else:
        grid = settings.grid_extractor()
        guesses = classify_shapes(examples, labels, tested, grid, settings.improved, workers)
    return [classes[guess] for guess in guesses]


def _paper_svm() -> Any:
    """The paper has γ = 1 / features and does not state C, so that is LIBSVM's default."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.svm import SVC

    return make_pipeline(MinMaxScaler(), SVC(C=1, gamma="auto"))
