"""The one runner: it fits each model once, and decodes whatever the plans ask of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from fsr.core.workers import Workers
from fsr.core.workers.held import Value
from fsr.corpus.records import Recording
from fsr.corpus.splits import Split
from fsr.evaluation.predictions import Prediction, Predictions
from fsr.evaluation.results import HardCaseRecord, HardCases, Name, Vocabulary, unanswered
from fsr.experiments.experiment import Experiment, Training, Trial
from fsr.frontends.base import FrontEnd
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Grammar
from fsr.models.examples import Example, load_examples
from fsr.models.model import Decoder, TrainingWarning
from fsr.models.recipe import Recipe
from fsr.prepare.leaks import require_apart
from fsr.report.results import Content
from fsr.text.letters import Letters

Systems = Mapping[str, Sequence[Trial]]


class HasRecipe(Protocol):
    @property
    def recipe(self) -> Recipe: ...


Job = TypeVar("Job", bound=HasRecipe)
Outcome = TypeVar("Outcome")


@dataclass(frozen=True, slots=True)
class Fitted:
    """What came of one training."""

    warnings: Sequence[TrainingWarning]
    unspellable: Sequence[Letters]
    """Test and dictionary words that the model cannot answer."""
    predictions: Mapping[tuple[Vocabulary, Split], Predictions]
    model: Decoder | None
    """Only if a plan has asked for it."""


@dataclass(frozen=True, slots=True)
class Outcomes:
    fitted: Mapping[Training, Fitted]

    def predictions(self, trials: Iterable[Trial]) -> Predictions:
        return Predictions.join(
            _seeded(self.fitted[t.training].predictions[t.vocabulary, t.split], t) for t in trials
        )

    def hard_cases(self, systems: Systems) -> HardCases:
        cases, unspellable = {}, set[Letters]()
        for system, trials in systems.items():
            fitted = [self.fitted[one] for one in dict.fromkeys(t.training for t in trials)]
            # A recording that trains several folds is one case.
            warnings = dict.fromkeys(warning for one in fitted for warning in one.warnings)
            cases[system] = [
                HardCaseRecord(
                    w.id, w.signer, f"Training recordings {w.case.value}", w.case.leaves_out
                )
                for w in warnings
            ] + unanswered([self.predictions(t for t in trials if t.split == "test")])
            unspellable.update(*(one.unspellable for one in fitted))
        return HardCases(cases, sorted(unspellable))


@dataclass(frozen=True, slots=True)
class Plan:
    """The trials that a result needs, and how it is made of their outcomes."""

    name: Name
    systems: Systems
    finish: Callable[[Outcomes], Content]
    caveats: Sequence[str]
    needs_models: bool = False
    is_shared: bool = False
    """Whether other plans add to the same files."""

    @property
    def trials(self) -> list[Trial]:
        return list(chain(*self.systems.values()))


@dataclass(frozen=True, slots=True)
class _Material:
    """What all jobs draw on. It travels to each of a cluster's workers once."""

    examples: dict[FrontEnd, dict[Split, list[Example]]]
    grammars: dict[tuple[Vocabulary, Split], Grammar]
    words: list[Letters]


@dataclass(frozen=True, slots=True)
class _Job:
    training: Training
    signers: dict[tuple[Vocabulary, Split], set[str]]
    """Whose recordings are decoded."""
    keeps_model: bool

    @property
    def recipe(self) -> Recipe:
        return self.training.recipe


def run_plans(
    experiment: Experiment, plans: Sequence[Plan], workers: Workers
) -> tuple[list[Content], list[str]]:
    """Their results, and the caveats that the features have brought to light."""
    trials = list(dict.fromkeys(trial for plan in plans for trial in plan.trials))
    kept = {trial.training for plan in plans if plan.needs_models for trial in plan.trials}
    jobs: dict[Training, _Job] = {}
    for trial in trials:
        job = jobs.setdefault(trial.training, _Job(trial.training, {}, trial.training in kept))
        job.signers.setdefault((trial.vocabulary, trial.split), set()).add(trial.signer)
    examples, caveats = _load(experiment, trials, workers)
    tests = dict.fromkeys((trial.vocabulary, trial.split) for trial in trials)
    words = sorted({*experiment.words("test"), *experiment.corpus.words("test")})
    material = _Material(examples, {test: experiment.grammar(*test) for test in tests}, words)
    fitted = share_out(_work, material, list(jobs.values()), workers)
    outcomes = Outcomes(dict(zip(jobs, fitted, strict=True)))
    return [plan.finish(outcomes) for plan in plans], caveats


def share_out(
    work: Callable[[Value, Job, Workers], Outcome],
    common: Value,
    jobs: Sequence[Job],
    workers: Workers,
) -> list[Outcome]:
    """Users' recipes get processes, and the built-in ones threads."""
    done: dict[int, Outcome] = {}
    for in_python in (True, False):
        own = {n: job for n, job in enumerate(jobs) if job.recipe.runs_in_python == in_python}
        fewest = 2 * workers.count if all(j.recipe.trains_units_apart for j in own.values()) else 2
        if own:
            pool = workers.processes if in_python else workers
            outcomes = pool.share(work, common, list(own.values()), "Training and decoding", fewest)
            done |= dict(zip(own, outcomes, strict=True))
    return [done[number] for number in range(len(jobs))]


def predict(
    model: Decoder, examples: Sequence[Example], grammar: Grammar, engine: Engine, workers: Workers
) -> Predictions:
    engine = engine.with_references([(one.id, one.letters) for one in examples])
    hypotheses = model.with_engine(engine).decode(
        [one.values for one in examples], grammar, workers
    )
    pairs = zip(examples, hypotheses, strict=True)
    return Predictions(
        Prediction(one.id, one.signer, one.letters, letters, origin=one.origin)
        for one, letters in pairs
    )


def _seeded(predictions: Predictions, trial: Trial) -> Predictions:
    own = predictions.by_signer[trial.signer]
    return Predictions(replace(one, seed=trial.seed) for one in own) if trial.seed else own


def _fold(examples: Sequence[Example], training: Training) -> list[Example]:
    """A larger part holds all of a smaller one with the same seed."""
    fold = [example for example in examples if example.signer != training.without]
    if not (part := training.part):
        return fold
    order = np.random.default_rng(part.seed).permutation(len(fold))
    if part.of == "signers":
        signers = sorted({example.signer for example in fold})
        chosen = np.random.default_rng(part.seed).permutation(signers)[: part.count].tolist()
        return [example for example in fold if example.signer in chosen]
    taken, kept = Counter[tuple[str, Letters]](), []
    for number in order:
        taken[key := (fold[number].signer, fold[number].letters)] += 1
        kept += [number] * (taken[key] <= part.count)
    return [fold[number] for number in sorted(kept)]


def _load(
    experiment: Experiment, trials: Sequence[Trial], workers: Workers
) -> tuple[dict[FrontEnd, dict[Split, list[Example]]], list[str]]:
    """All that the trials need, held once however many jobs use it, and any overlaps in it."""
    tested: dict[FrontEnd, set[tuple[Split, str]]] = defaultdict(set)
    for trial in trials:
        tested[trial.training.recipe.front_end].add((trial.split, trial.signer))
    corpus, caveats = experiment.corpus, list[str]()
    examples: dict[FrontEnd, dict[Split, list[Example]]] = {}
    for front_end, groups in tested.items():
        needed: list[Recording] = corpus.split("train")
        needed += [one for one in corpus.recordings if (one.split, one.signer) in groups]
        loaded = dict(
            zip(needed, load_examples(needed, front_end, corpus.fps, workers), strict=True)
        )
        overlaps = require_apart({one: example.fingerprint for one, example in loaded.items()})
        caveats = caveats or overlaps
        examples[front_end] = defaultdict(list)
        for recording, example in loaded.items():
            examples[front_end][recording.split].append(example)
    return examples, caveats


def _work(material: _Material, job: _Job, workers: Workers) -> Fitted:
    recipe, examples, predictions = job.recipe, material.examples[job.recipe.front_end], {}
    model = recipe.fit(_fold(examples["train"], job.training), workers)
    for (vocabulary, split), signers in job.signers.items():
        tested = [example for example in examples[split] if example.signer in signers]
        grammar = material.grammars[vocabulary, split]
        predictions[vocabulary, split] = predict(model, tested, grammar, recipe.engine, workers)
    kept = model if job.keeps_model else None
    return Fitted(model.warnings, model.unspellable(material.words), predictions, kept)
