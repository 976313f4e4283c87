"""The one runner: it fits each model once, and decodes whatever the plans ask of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from fsr.core.workers import Workers
from fsr.corpus.records import UNKNOWN_SIGNER
from fsr.corpus.splits import Split
from fsr.evaluation.predictions import Prediction, Predictions
from fsr.evaluation.results import HardCases, Scoresheet, Vocabulary, unanswered
from fsr.experiments.experiment import Experiment, Plan, Trial
from fsr.frontends.base import FrontEnd
from fsr.frontends.store import StoredArray
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Grammar
from fsr.models.examples import Example, dev_recordings, fingerprints_of, load_examples
from fsr.models.model import Decoder, TrainingWarning
from fsr.models.recipe import Recipe
from fsr.prepare.leaks import require_apart
from fsr.text.letters import Letters

_Test = tuple[Vocabulary, Split]
_Input = tuple[FrontEnd, float]
"""What makes a recipe's features, and their frame rate."""
_Fit = tuple[Recipe, frozenset[str]]


@dataclass(frozen=True, slots=True)
class Fitted:
    """What came of one training."""

    warnings: Sequence[TrainingWarning]
    unspellable: Sequence[Letters]
    """Test and dictionary words that the model cannot answer."""
    predictions: Mapping[_Test, Mapping[str, Prediction]]
    model: Decoder | None
    """Only if a plan keeps it."""


@dataclass(frozen=True, slots=True)
class Outcomes:
    fits: Mapping[_Fit, Fitted]
    caveats: Sequence[str]
    """What the features have brought to light."""

    def fitted(self, trial: Trial) -> Fitted:
        return self.fits[trial.recipe, trial.fold.train]

    def sheet(self, plan: Plan) -> Scoresheet:
        points, auxiliary = (
            {point: self._predictions(trials) for point, trials in some.items()}
            for some in (plan.trials, plan.auxiliary)
        )
        if plan.in_series:
            points = {point: own.in_series() for point, own in points.items()}
        if plan.best_first:
            metric = plan.sheet.heading.metric
            points = dict(sorted(points.items(), key=lambda item: -item[1].mean(metric)))
        sheet = replace(plan.sheet, points=points, auxiliary=auxiliary)
        return replace(sheet, hard_cases=self._hard_cases(plan, sheet))

    def _predictions(self, trials: Iterable[Trial]) -> Predictions:
        found: list[Prediction] = []
        for trial in trials:
            by_id = self.fitted(trial).predictions[trial.vocabulary, trial.fold.split]
            own = map(by_id.__getitem__, trial.fold.test)
            found += [replace(one, seed=trial.seed) for one in own] if trial.seed else own
        return Predictions(found)

    def _hard_cases(self, plan: Plan, sheet: Scoresheet) -> HardCases:
        groups, tallies, unspellable = defaultdict(list), {}, set[Letters]()
        left_out: dict[TrainingWarning, str] = {}
        for point in plan.trials:
            groups[sheet.models_of(point)].append(point)
        for name, points in groups.items():
            fits = [self.fitted(trial) for point in points for trial in plan.trials[point]]
            # A recording that trains several folds is one case.
            cases = {w: f"Training recordings {w.case.value}" for one in fits for w in one.warnings}
            tallies[name] = Counter((case, warning.signer) for warning, case in cases.items())
            tallies[name] += unanswered(sheet.points[point] for point in points)
            left_out |= {
                warning: case for warning, case in cases.items() if warning.case.leaves_out
            }
            unspellable.update(*(one.unspellable for one in fits))
        listed = [{"path": w.id, "signer": w.signer, "reason": it} for w, it in left_out.items()]
        return HardCases(tallies, sorted(unspellable), listed)


@dataclass(frozen=True, slots=True)
class _Material:
    """What all jobs draw on. It travels to each of a cluster's workers once."""

    examples: Mapping[_Input, Sequence[Example]]
    grammars: Mapping[_Test, Grammar]
    words: Sequence[Letters]


@dataclass(slots=True)
class _Job:
    recipe: Recipe
    train: frozenset[str]
    input: _Input
    tests: dict[_Test, set[str]] = field(default_factory=dict)
    keeps_model: bool = False
    with_confidence: bool = False
    dev: frozenset[str] = frozenset()


def run_plans(experiment: Experiment, plans: Sequence[Plan], workers: Workers) -> Outcomes:
    jobs: dict[_Fit, _Job] = {}
    corpus_fps = experiment.corpus.fps
    for plan in plans:
        for trial in plan.all_trials:
            fit, fps = (trial.recipe, trial.fold.train), trial.recipe.working_fps(corpus_fps)
            job = jobs.setdefault(fit, _Job(*fit, (trial.recipe.front_end, fps)))
            job.tests.setdefault((trial.vocabulary, trial.fold.split), set()).update(
                trial.fold.test
            )
            job.keeps_model |= plan.keeps_models
            job.with_confidence |= plan.with_confidence
    for job in jobs.values():
        # A model that is scored on the dev split must not have been chosen on it.
        if job.recipe.takes_dev and all(split != "dev" for _, split in job.tests):
            job.dev = frozenset(one.id for one in dev_recordings(experiment.corpus, job.train))
    examples, caveats = _load(experiment, jobs.values(), workers)
    tests = {test for job in jobs.values() for test in job.tests}
    words = sorted({*experiment.words("test"), *experiment.corpus.words("test")})
    material = _Material(examples, {test: experiment.grammar(*test) for test in tests}, words)
    return Outcomes(_share_out(material, jobs, workers), caveats)


def predict(
    model: Decoder, examples: Sequence[Example], grammar: Grammar, engine: Engine, workers: Workers
) -> Predictions:
    engine = engine.with_references([(one.id, one.letters) for one in examples])
    sequences = [one.values for one in examples]
    hypotheses = model.with_engine(engine).decode(sequences, grammar, workers)
    return Predictions(
        Prediction(one.id, one.signer, one.letters, hypothesis, origin=one.origin)
        for one, hypothesis in zip(examples, hypotheses, strict=True)
    )


def _load(
    experiment: Experiment, jobs: Iterable[_Job], workers: Workers
) -> tuple[dict[_Input, list[Example]], list[str]]:
    """All that the jobs need, held once however many use it, and any overlaps in it."""
    wanted: dict[_Input, set[str]] = defaultdict(set)
    tested = set[str]()
    for job in jobs:
        wanted[job.input].update(job.train, job.dev, *job.tests.values())
        tested.update(*job.tests.values())
    corpus, examples, caveats = experiment.corpus, {}, list[str]()
    for (front_end, fps), ids in wanted.items():
        # Leaks are judged by what the folds do with a recording, whatever its manifest says.
        used = (one for one in corpus.recordings if one.id in ids)
        needed = [one if one.id in tested else replace(one, split="train") for one in used]
        examples[front_end, fps] = loaded = load_examples(needed, front_end, fps, workers)
        overlaps = require_apart(fingerprints_of(needed, loaded))
        caveats = caveats or overlaps
    return examples, caveats


def _share_out(
    material: _Material, jobs: Mapping[_Fit, _Job], workers: Workers
) -> dict[_Fit, Fitted]:
    """Recipes that hold the interpreter lock get processes. The others get threads.

    Each process has a copy of the features, so fsr's own take them only for a corpus in memory.
    """
    values = (one.values for examples in material.examples.values() for one in examples)
    can_copy = len(jobs) > 1 and not any(isinstance(one, StoredArray) for one in values)
    apart = {
        fit
        for fit, job in jobs.items()
        if any(code.is_portable for code in job.recipe.user_code)
        or (can_copy and job.recipe.trains_long_in_python and not job.recipe.user_code)
    }
    done: dict[_Fit, Fitted] = {}
    for is_apart in (True, False):
        if own := {fit: job for fit, job in jobs.items() if (fit in apart) == is_apart}:
            # A fit whose models are trained apart can use all the workers by itself.
            is_parallel = all(job.recipe.trains_units_apart for job in own.values())
            fewest = 2 * workers.count if is_parallel else 2
            pool = workers.processes if is_apart else workers
            fits = pool.share(_work, material, list(own.values()), "Training and decoding", fewest)
            done |= dict(zip(own, fits, strict=True))
    return done


def _work(material: _Material, job: _Job, workers: Workers) -> Fitted:
    recipe, examples, predictions = job.recipe, material.examples[job.input], {}
    train = [one for one in examples if one.id in job.train]
    train += [replace(one, is_dev=True) for one in examples if one.id in job.dev]
    model = recipe.decoder(train, workers)
    signers = {one.signer.casefold() for one in train}
    for test, ids in job.tests.items():
        tested, grammar = [one for one in examples if one.id in ids], material.grammars[test]
        found = predict(model, tested, grammar, recipe.engine, workers)
        confidences: Sequence[float | None] = [None] * len(found)
        if job.with_confidence:
            answers = [(e.values, p.hypothesis) for e, p in zip(tested, found, strict=True)]
            confidences = recipe.confidences(model, answers, grammar)
        predictions[test] = {
            one.id: replace(one, is_unseen=_is_unseen(one.signer, signers), confidence=confidence)
            for one, confidence in zip(found, confidences, strict=True)
        }
    kept = model if job.keeps_model else None
    return Fitted(model.warnings, model.unspellable(material.words), predictions, kept)


def _is_unseen(signer: str, trained: set[str]) -> bool:
    return not {signer.casefold(), UNKNOWN_SIGNER} & trained and signer.casefold() != UNKNOWN_SIGNER
