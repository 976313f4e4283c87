"""The one runner: it trains each set of models once, and spells whatever the trials ask of it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from fsr.arrays import Floats
from fsr.corpus.records import Recording, Split
from fsr.evaluation.results import Answer, Scoresheet
from fsr.experiments.study import Network, Study, Training, Trial
from fsr.features.cache import load_tracks
from fsr.features.extractor import Extractor
from fsr.features.tracks import hand_frames
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Grammar
from fsr.letters import Letters
from fsr.preparation.leaks import require_no_copied_tracks
from fsr.recognizer.paper import PaperRecipe
from fsr.recognizer.recipe import Example, Incident, IncidentKind, Recipe, Speller
from fsr.workers import Workers


@dataclass(frozen=True, slots=True)
class Trained:
    """What came up while one set of models was trained."""

    incidents: tuple[Incident, ...]
    unspellable: frozenset[Letters]
    """Test and dictionary words that need a transition without a model."""
    left_out: Sequence[tuple[Recording, IncidentKind]]


@dataclass(frozen=True, slots=True)
class Outcomes:
    sheets: Mapping[Trial, Scoresheet]
    trained: Mapping[Training, Trained]
    spellers: Mapping[Training, Speller]
    """Only those that were asked to be kept."""

    def sheet(self, trials: Iterable[Trial]) -> Scoresheet:
        return Scoresheet.join(self.sheets[trial] for trial in trials)


@dataclass(frozen=True, slots=True)
class _Job:
    """All that one training needs, so that it can travel to another machine."""

    recipe: Recipe
    examples: list[Example]
    names: tuple[str, ...] | None
    engine: Engine
    words: list[Letters]
    exams: list[tuple[Grammar, list[Floats]]]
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
    tracks, grammar = _Tracks(workers), cache(study.grammar)
    training_set = study.corpus.split("train")
    words = sorted({*study.words("test"), *study.corpus.words("test")})

    examples_by: dict[Extractor, list[Example]] = {}

    def fold(training: Training) -> list[tuple[Recording, Example]]:
        extractor = training.recipe.extractor
        if extractor not in examples_by:
            loaded = zip(training_set, tracks.load(training_set, extractor), strict=True)
            examples_by[extractor] = [Example(r.signer, r.letters, track) for r, track in loaded]
        everyone = zip(training_set, examples_by[extractor], strict=True)
        return [(one, example) for one, example in everyone if one.signer != training.without]

    def job(training: Training) -> _Job:
        recipe, examples = training.recipe, [example for _, example in fold(training)]
        exams = [
            (grammar(*exam), tracks.load(tested, recipe.extractor))
            for exam, tested in agenda[training].items()
        ]
        names = study.corpus.feature_names(recipe.extractor.names)
        return _Job(recipe, examples, names, engine, words, exams, training in keep)

    jobs = list(map(job, agenda))
    tracks.require_no_leaks()
    sheets, trained, spellers = {}, {}, {}
    for training, done in zip(agenda, _work_through(jobs, workers), strict=True):
        left_out = _left_out(fold(training), done.incidents)
        trained[training] = Trained(done.incidents, done.unspellable, left_out)
        if done.speller:
            spellers[training] = done.speller
        exams = zip(agenda[training].items(), done.hypotheses, strict=True)
        for ((network, split), tested), hypotheses in exams:
            for signer, sheet in _score(tested, hypotheses).by_signer.items():
                sheets[Trial(training, network, signer, split)] = sheet
    return Outcomes(sheets, trained, spellers)


def _agenda(
    study: Study, trials: Iterable[Trial]
) -> dict[Training, dict[tuple[Network, Split], list[Recording]]]:
    """For each training, the recordings to spell over each network."""
    recordings = defaultdict(list)
    for recording in study.corpus.recordings:
        recordings[recording.split, recording.signer].append(recording)
    agenda: dict[Training, dict[tuple[Network, Split], list[Recording]]] = defaultdict(dict)
    for trial in dict.fromkeys(trials):
        exam = agenda[trial.training].setdefault((trial.network, trial.split), [])
        exam += recordings[trial.split, trial.signer]
    return agenda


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


def _score(recordings: Sequence[Recording], hypotheses: Sequence[Letters]) -> Scoresheet:
    pairs = zip(recordings, hypotheses, strict=True)
    return Scoresheet(tuple(Answer(r.path, r.signer, r.letters, letters) for r, letters in pairs))


def _work_through(jobs: Sequence[_Job], workers: Workers) -> list[_Done]:
    doing = "Training and spelling"
    is_divisible = all(isinstance(job.recipe, PaperRecipe) for job in jobs)
    if len(jobs) >= 2 * workers.count or (len(jobs) > 1 and not is_divisible):
        return workers.map(_work, jobs, doing)
    # Too few jobs to keep every worker busy, so each job in turn is spread over all of them.
    return Workers(1, progress=True).map(partial(_work, workers=workers), jobs, doing)


def _work(job: _Job, workers: Workers | None = None) -> _Done:
    workers = workers or Workers(1)
    speller = job.recipe.fit(job.examples, job.names, job.engine, workers)
    spelled = [
        [hypothesis.letters for hypothesis in speller.spell(tracks, grammar, job.engine, workers)]
        for grammar, tracks in job.exams
    ]
    unspellable = frozenset(speller.unspellable(job.words))
    return _Done(speller.incidents, unspellable, spelled, speller if job.keep_speller else None)


class _Tracks:
    """Each recording's hand frames, held once however many jobs use them."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._held: dict[Extractor, dict[Recording, Floats]] = defaultdict(dict)

    def load(self, recordings: Sequence[Recording], extractor: Extractor) -> list[Floats]:
        held = self._held[extractor]
        if missing := [recording for recording in recordings if recording not in held]:
            tracks = load_tracks([r.source for r in missing], extractor, self._workers)
            held.update(zip(missing, map(hand_frames, tracks), strict=True))
        return [held[recording] for recording in recordings]

    def require_no_leaks(self) -> None:
        for held in self._held.values():
            require_no_copied_tracks(held)
