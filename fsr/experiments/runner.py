"""The one runner: it trains each set of models once, and spells whatever the trials ask of it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from fsr.corpus.records import Recording
from fsr.corpus.splits import Split
from fsr.evaluation.predictions import Prediction, Predictions
from fsr.experiments.study import Network, Study, Training, Trial
from fsr.features.extractor import Extractor
from fsr.features.shelf import Track
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Grammar
from fsr.models.examples import Example, load_examples
from fsr.models.paper import PaperRecipe
from fsr.models.recipe import Incident, IncidentKind, Recipe, Speller
from fsr.prepare.leaks import require_no_copied_tracks
from fsr.text.letters import Letters
from fsr.workers import Workers

_Agenda = dict[Training, dict[tuple[Network, Split], list[Recording]]]
"""For each training, the recordings to spell over each network."""


@dataclass(frozen=True, slots=True)
class Trained:
    """What came up while one set of models was trained."""

    incidents: tuple[Incident, ...]
    unspellable: frozenset[Letters]
    """Test and dictionary words that need a transition without a model."""
    left_out: Sequence[tuple[Recording, IncidentKind]]


@dataclass(frozen=True, slots=True)
class Outcomes:
    sheets: Mapping[Trial, Predictions]
    trained: Mapping[Training, Trained]
    spellers: Mapping[Training, Speller]
    """Only those that were asked to be kept."""

    def sheet(self, trials: Iterable[Trial]) -> Predictions:
        return Predictions.join(self.sheets[trial] for trial in trials)


@dataclass(frozen=True, slots=True)
class _Job:
    """All that one training needs, so that it can travel to another machine."""

    recipe: Recipe
    examples: list[Example]
    names: tuple[str, ...] | None
    engine: Engine
    words: list[Letters]
    exams: list[tuple[Grammar, list[Track]]]
    keep_speller: bool


@dataclass(frozen=True, slots=True)
class _Done:
    incidents: tuple[Incident, ...]
    unspellable: frozenset[Letters]
    hypotheses: list[list[Letters]]
    speller: Speller | None


def run_trials(
    study: Study,
    trials: Iterable[Trial],
    engine: Engine,
    workers: Workers,
    keep: Collection[Training] = (),
) -> Outcomes:
    agenda = _agenda(study, trials)
    examples, grammar = _examples(study, agenda, workers), cache(study.grammar)
    training_set = study.corpus.split("train")
    words = sorted({*study.words("test"), *study.corpus.words("test")})

    def fold(training: Training) -> list[Recording]:
        return [recording for recording in training_set if recording.signer != training.without]

    def job(training: Training) -> _Job:
        recipe, example = training.recipe, examples[training.recipe.extractor]
        exams = [
            (grammar(*exam), [example[recording.path].track for recording in tested])
            for exam, tested in agenda[training].items()
        ]
        names = study.corpus.feature_names(recipe.extractor.names)
        taught = [example[recording.path] for recording in fold(training)]
        return _Job(recipe, taught, names, engine, words, exams, training in keep)

    jobs = list(map(job, agenda))
    sheets, trained, spellers = {}, {}, {}
    for training, given, done in zip(agenda, jobs, _work_through(jobs, workers), strict=True):
        left_out = _left_out(zip(fold(training), given.examples, strict=True), done.incidents)
        trained[training] = Trained(done.incidents, done.unspellable, left_out)
        if done.speller:
            spellers[training] = done.speller
        exams = zip(agenda[training].items(), done.hypotheses, strict=True)
        for ((network, split), tested), hypotheses in exams:
            for signer, sheet in _score(tested, hypotheses).by_signer.items():
                sheets[Trial(training, network, signer, split)] = sheet
    return Outcomes(sheets, trained, spellers)


def _agenda(study: Study, trials: Iterable[Trial]) -> _Agenda:
    recordings = defaultdict(list)
    for recording in study.corpus.recordings:
        recordings[recording.split, recording.signer].append(recording)
    agenda: _Agenda = defaultdict(dict)
    for trial in dict.fromkeys(trials):
        exam = agenda[trial.training].setdefault((trial.network, trial.split), [])
        exam += recordings[trial.split, trial.signer]
    return agenda


def _examples(
    study: Study, agenda: _Agenda, workers: Workers
) -> dict[Extractor, dict[str, Example]]:
    """All that the agenda needs, by path, held once however many jobs use it."""
    tested: dict[Extractor, set[str]] = defaultdict(set)
    for training, exams in agenda.items():
        tested[training.recipe.extractor].update(r.path for r in chain(*exams.values()))
    examples = {}
    for extractor, paths in tested.items():
        needed = study.corpus.split("train")
        needed += [recording for recording in study.corpus.recordings if recording.path in paths]
        loaded = list(zip(needed, load_examples(needed, extractor, workers), strict=True))
        require_no_copied_tracks({recording: example.track for recording, example in loaded})
        examples[extractor] = {recording.path: example for recording, example in loaded}
    return examples


def _left_out(
    fold: Iterable[tuple[Recording, Example]], incidents: Iterable[Incident]
) -> list[tuple[Recording, IncidentKind]]:
    """The recordings behind those incidents that leave one out. An incident has no path."""
    reported = set(incidents)
    suspects = (
        (one, IncidentKind.NOT_A_TRANSITION if len(example.track) else IncidentKind.NO_HAND)
        for one, example in fold
    )
    return [
        (one, why) for one, why in suspects if Incident(why, one.signer, one.letters) in reported
    ]


def _score(recordings: Sequence[Recording], hypotheses: Sequence[Letters]) -> Predictions:
    pairs = zip(recordings, hypotheses, strict=True)
    return Predictions(
        tuple(Prediction(r.path, r.signer, r.letters, letters) for r, letters in pairs)
    )


def _work_through(jobs: Sequence[_Job], workers: Workers) -> list[_Done]:
    # The paper recipe's models train apart, so one job of that can keep every worker busy.
    is_divisible = all(isinstance(job.recipe, PaperRecipe) for job in jobs)
    fewest = 2 * workers.count if is_divisible else 2
    return workers.share(_work, jobs, "Training and spelling", fewest)


def _work(job: _Job, workers: Workers) -> _Done:
    speller = job.recipe.fit(job.examples, job.names, job.engine, workers)
    spelled = [
        [hypothesis.letters for hypothesis in speller.spell(tracks, grammar, job.engine, workers)]
        for grammar, tracks in job.exams
    ]
    unspellable = frozenset(speller.unspellable(job.words))
    return _Done(speller.incidents, unspellable, spelled, speller if job.keep_speller else None)
