"""Test every recording once, on a model trained on all recordings of the other signers."""

from dataclasses import replace

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.corpus.records import Corpus
from fsr.evaluation.results import CrossValidation, Name, Point, Vocabulary
from fsr.experiments.experiment import Experiment, Plan, UnsuitableCorpusError, leaving_out
from fsr.experiments.fold_models import require_storable_models
from fsr.experiments.tables import require_named_signers

_NAME = Name("cross-validation", "Cross-validation")


def without_splits(corpus: Corpus) -> Corpus:
    return replace(corpus, recordings=tuple(replace(r, split="test") for r in corpus.recordings))


def cross_validation(
    experiment: Experiment,
    folds: int | None = None,
    network: str | None = None,
    keep_models: bool = False,
) -> Plan:
    """Of a corpus `without_splits`. With `folds`, the signers are left out in so many groups."""
    corpus = experiment.corpus
    vocabulary = Vocabulary.named(network or ("dictionary" if experiment.lexicon else "free"))
    groups = _groups(corpus, folds)
    if all(one.source.is_still for one in corpus.recordings):
        experiment = replace(experiment, systems=tuple(s.for_stills() for s in experiment.systems))
    experiment, parts = experiment.able([vocabulary]), [leaving_out(corpus, g) for g in groups]
    trials = {
        Point(name): experiment.trials(recipe, vocabulary, parts)
        for name, recipe in experiment.columns(vocabulary).items()
    }
    heading, how, notes = experiment.heading(_NAME, [vocabulary]), "each signer", []
    if any(group[1:] for group in groups):
        how = f"each of {len(groups)} groups of signers"
        notes.append(f"The groups: {some_of([' + '.join(group) for group in groups], 10)}.")
    condition = f"{heading.condition}, {how} left out of training"
    heading = replace(heading, name=_NAME, condition=condition, notes=[*heading.notes, *notes])
    plan = Plan(CrossValidation(heading), trials, keeps_models=keep_models, with_confidence=True)
    if keep_models:
        require_storable_models(plan)
    return plan


def signer_groups(corpus: Corpus, count: int) -> list[list[str]]:
    """The signers are dealt out in turn, since a manifest's neighbours often share a source."""
    return [corpus.signers("test")[first::count] for first in range(count)]


def _groups(corpus: Corpus, folds: int | None) -> list[list[str]]:
    require_named_signers(corpus)
    if len(signers := corpus.signers("test")) == 1:
        raise UnsuitableCorpusError(
            f"All recordings of {corpus.name!r} are by {signers[0]!r}, so leaving that signer out "
            "leaves nothing to train on. Name each recording's signer, or add another's."
        )
    if folds is not None and not (isinstance(folds, int) and 2 <= folds <= len(signers)):
        raise FsrError(
            f"folds is {folds!r}, and {corpus.name!r} has {len(signers)} signers. Give a number "
            f"from 2 to {len(signers)}, or leave it out for one fold a signer."
        )
    return signer_groups(corpus, folds or len(signers))
