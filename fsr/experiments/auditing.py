"""Rank recordings by how badly their labels fit, under models that did not train on them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from math import inf, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.settings import SettingsSource, read_settings
from fsr.core.workers import Workers
from fsr.core.workers.blas import one_blas_thread
from fsr.corpus.records import Corpus, Recording, by_signer
from fsr.evaluation.predictions import Prediction
from fsr.evaluation.results import Heading, Name, Point, Scoresheet, Vocabulary
from fsr.experiments.cross_validation import signer_groups, without_splits
from fsr.experiments.experiment import Experiment, Fold, Plan, leaving_out
from fsr.experiments.fold_models import recognizers_of
from fsr.experiments.output import Output
from fsr.experiments.runner import run_plans
from fsr.hmm.beam import BeamDecoder
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.inspection.recording import draw_inspection, inspect_recording
from fsr.inspection.recording.findings import Subject, title_of
from fsr.models.engines import open_engine
from fsr.models.examples import Example
from fsr.models.model import Model
from fsr.models.recognizer import Recognizer
from fsr.models.settings import Settings
from fsr.prepare.checks import require_usable
from fsr.prepare.opening import open_corpus
from fsr.report.folder import PICTURES, ResultsFolder
from fsr.text.letters import format_words, without_spaces
from fsr.text.spreadsheet import write_csv

_NAME = Name("audit", "Audit")
_FOLDS, _STEPS = 3, 500
# Signers are left out whole while each fold trains on this share of the corpus, and while that
# leaves no more than this further share with a letter that their fold's model lacks.
_LEAST_TRAINED, _MOST_LOST = 0.25, 0.05

_Score = tuple[float | None, str]
"""A score, and any note."""


class Suspect(NamedTuple):
    """A row of `audit.csv`."""

    path: str
    signer: str
    label: str
    read: str
    score: float | None
    """0 if nothing fits better than the label. None if the model lacks one of its letters."""
    note: str


def audit(
    corpus: Corpus | Path | str,
    output: Output | Path | str | None = None,
    *,
    pictures: int = 10,
    settings: SettingsSource = None,
    workers: Workers | None = None,
) -> list[Suspect]:
    """All recordings, most suspect first. With `output`, they are written and the first drawn."""
    chosen, engine = read_settings(settings, Settings), open_engine("builtin")
    if "steps" not in chosen.improved.model_fields_set:
        chosen = chosen.changed("improved.steps", _STEPS)
    with ExitStack() as stack:
        workers = workers or stack.enter_context(Workers())
        corpus = without_splits(open_corpus(corpus, workers=workers))
        experiment = Experiment.open(corpus, "improved", engine, settings=chosen)
        trials = experiment.trials(experiment.systems[0].recipe, Vocabulary.FREE, _folds(corpus))
        require_usable(corpus, chosen, workers)
        if output is not None:
            draft = (output if isinstance(output, Output) else Output(output)).draft()
            folder = stack.enter_context(draft).claim([_NAME.stem], experiment.provenance(None, {}))
        plan = Plan(Scoresheet(Heading(_NAME)), {Point("improved"): trials}, keeps_models=True)
        outcomes = run_plans(experiment, [plan], workers)
        (predictions,) = outcomes.sheet(plan).points.values()
        scores, judges = dict[str, _Score](), dict[str, Recognizer]()
        for recognizer, tested in recognizers_of(trials, experiment, outcomes, workers):
            ids = [one.id for one in tested]
            with one_blas_thread():
                found = workers.local.map(_Scorer(recognizer.model), tested, "Scoring labels", 50)
            scores |= dict(zip(ids, found, strict=True))
            judges |= dict.fromkeys(ids, recognizer)
        suspects = _ranked(predictions, scores)
        if output is not None:
            _write(suspects, pictures, corpus, judges, folder.qualified(outcomes.caveats), workers)
    return suspects


def _folds(corpus: Corpus) -> list[Fold]:
    """By signer if that will do, since a model would learn a signer's repeated mistake."""
    of_takes = _by_take(corpus)
    if (lost := _unjudged(corpus, of_takes)) == len(corpus):
        raise FsrError(
            f"Each recording of {corpus.name!r} has a letter that the others lack, so no model "
            "can judge it. Add another take or signer."
        )
    groups = signer_groups(corpus, min(_FOLDS, len(by_signer(corpus))))
    folds = [leaving_out(corpus, group) for group in groups]
    is_even = all(len(fold.train) >= _LEAST_TRAINED * len(corpus) for fold in folds)
    is_whole = _unjudged(corpus, folds) <= lost + _MOST_LOST * len(corpus)
    return folds if is_even and is_whole else of_takes


def _by_take(corpus: Corpus) -> list[Fold]:
    """Each label's takes are parted in runs, since neighbouring ones are alike."""
    takes, parts = defaultdict(list), defaultdict(list)
    for one in corpus:
        takes[one.letters].append(one.id)
    for first, own in enumerate(takes.values()):
        for number, take in enumerate(own):
            parts[(first + number * _FOLDS // len(own)) % _FOLDS].append(take)
    ids = frozenset(one.id for one in corpus)
    return [Fold(ids.difference(part), part) for part in parts.values()]


def _unjudged(corpus: Corpus, folds: Sequence[Fold]) -> int:
    letters, count = {one.id: set(without_spaces(one.letters)) for one in corpus}, 0
    for fold in folds:
        known = set[str]().union(*map(letters.__getitem__, fold.train))
        count += sum(not letters[tested] <= known for tested in fold.test)
    return count


class _Scorer:
    """By how much the best of all spellings fits a recording better than its label does."""

    def __init__(self, model: Model) -> None:
        def decoder(grammar: Grammar) -> BeamDecoder:
            return BeamDecoder(model.topology, model.topology.network(grammar))

        self._model, self._alphabet, self._decoder = model, model.alphabet, cache(decoder)

    def __call__(self, example: Example) -> _Score:
        label, values = without_spaces(example.letters), np.asarray(example.values)
        if not len(values):
            return inf, "no hand"
        if unknown := sorted(set(label) - self._alphabet):
            return None, f"too few other recordings have {unknown[0]}"
        for scores in self._frame_scores(values):
            if (forced := self._decoder(Dictionary([label])).decode(scores)).letters:
                free = self._decoder(FreeSpelling()).decode(scores)
                # A model's ordinary slips add up over a long word, as noise does.
                length = max(len(label), len(free.letters))
                return round(max(0.0, free.score - forced.score) / sqrt(length), 1), ""
        return inf, "too few frames for its label"

    def _frame_scores(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Of the frames that spell and then of all, since a new signer may seem not to spell."""
        yield self._model.score_word(values).values
        states = int(self._model.topology.lengths.max())
        yield self._model.score(values).repeat(-(-states // len(values)), axis=0)


def _ranked(predictions: Sequence[Prediction], scores: Mapping[str, _Score]) -> list[Suspect]:
    words = [word for one in predictions for word in (one.reference, one.hypothesis)]
    shown = dict(zip(words, format_words(words), strict=True))
    suspects = (
        Suspect(one.id, one.signer, shown[one.reference], shown[one.hypothesis], *scores[one.id])
        for one in predictions
    )
    return sorted(suspects, key=lambda one: inf if one.score is None else -one.score)


def _write(
    suspects: Sequence[Suspect],
    pictures: int,
    corpus: Corpus,
    judges: Mapping[str, Recognizer],
    folder: ResultsFolder,
    workers: Workers,
) -> None:
    folder.write_record(_NAME.stem, {})
    write_csv(folder.path / f"{_NAME.stem}.csv", Suspect._fields, suspects)
    recordings, first = {one.id: one for one in corpus}, [s for s in suspects[:pictures] if s.score]
    place = folder.path / f"{_NAME.stem}{PICTURES}"
    for rank, one in enumerate(workers.announce(first, "Drawing"), 1):
        _draw(corpus, place, rank, recordings[one.path], judges[one.path])


def _draw(corpus: Corpus, folder: Path, rank: int, one: Recording, judge: Recognizer) -> None:
    subject = Subject(one.source, Path(one.id), title_of(one, corpus), {})
    try:
        inspection = inspect_recording(subject, judge.card.settings, judge, ())
    except FsrError:  # A recogniser refuses what is far too long, or no hand's size.
        inspection = inspect_recording(subject, judge.card.settings, None, ())
    name = "-".join(re.findall(r"\w+", one.id))[-40:].strip("-")
    draw_inspection(inspection, folder / f"{rank:02}-{name}")
