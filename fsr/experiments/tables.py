"""Tables 4 to 6 of the paper, and the signers without training recordings, as plans."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fsr.core.phrases import some_of
from fsr.corpus.records import UNKNOWN_SIGNER, Corpus
from fsr.evaluation import published
from fsr.evaluation.published import Published
from fsr.evaluation.results import Comparison, Heading, Name, Point, UnseenSigners, Vocabulary
from fsr.experiments.experiment import Experiment, Fold, Plan, UnsuitableCorpusError

# Each costs a training. Of more signers, only those whom Table 6 leaves out anyway take a turn.
_MOST_LEFT_OUT_IN_TURN = 10


class SignerTable(NamedTuple):
    name: Name
    vocabulary: Vocabulary
    published: Published | None
    holds_out: bool = False


_FREE, _DICTIONARY = Vocabulary
TABLES = (
    SignerTable(Name("table4", "Table 4"), _FREE, published.TABLE4),
    SignerTable(Name("table5", "Table 5"), _DICTIONARY, published.TABLE5),
    SignerTable(Name("table6", "Table 6"), _DICTIONARY, published.TABLE6, holds_out=True),
    SignerTable(Name("table6-free", "Table 6, free network"), _FREE, None, holds_out=True),
)


def table_by_signer(experiment: Experiment, table: SignerTable) -> Plan:
    folds, vocabulary = signer_folds(experiment, table.holds_out), table.vocabulary
    experiment = experiment.able([vocabulary])
    trials = {
        Point(name): experiment.trials(recipe, vocabulary, folds)
        for name, recipe in experiment.columns(vocabulary).items()
    }
    heading = experiment.heading(table.name, [vocabulary])
    condition = heading.condition + ", each signer left out of training" * table.holds_out
    notes = [*heading.notes, *signer_notes(experiment, table.holds_out)]
    heading = replace(heading, condition=condition, notes=notes, published=table.published)
    return Plan(Comparison(heading), trials)


def signer_folds(experiment: Experiment, holds_out: bool) -> list[Fold]:
    if not (holds_out and (seen := experiment.seen_signers)):
        return [experiment.fold(experiment.table_signers)]
    require_named_signers(corpus := experiment.corpus)
    if len(corpus.signers("train")) == 1:
        raise UnsuitableCorpusError(
            f"All training recordings of {corpus.name!r} are by {seen[0]!r}, so leaving that "
            "signer out leaves nothing to train on. Add another signer's, or run reproduce-table4 "
            "and reproduce-table5, which need only one."
        )
    return [experiment.fold([signer], without=signer) for signer in seen]


def require_named_signers(corpus: Corpus) -> None:
    if _has_unknown_signer(corpus):
        raise UnsuitableCorpusError(
            f"Some recordings of {corpus.name!r} are by the signer {UNKNOWN_SIGNER!r}, who may be "
            "any of the others, so nobody can be left out. Name the signers in manifest.csv."
        )


def unseen_signers(
    experiment: Experiment, vocabularies: Sequence[Vocabulary], *, in_turn: bool
) -> list[Plan]:
    """With `in_turn`, each training signer is left out too (§3.3). None if it adds nothing."""
    trainers = experiment.corpus.signers("train")
    left_out = trainers if in_turn and trainers[1:] else []
    if len(left_out) > _MOST_LEFT_OUT_IN_TURN:
        left_out = experiment.seen_signers
    if not (experiment.unseen_signers and (experiment.seen_signers or left_out)):
        return []
    experiment = experiment.able(vocabularies)
    folds = {one: experiment.fold(experiment.unseen_signers, one) for one in (None, *left_out)}
    trials = {
        Point(name, vocabulary, without): experiment.trials(recipe, vocabulary, [fold])
        for vocabulary in vocabularies
        for without, fold in folds.items()
        for name, recipe in experiment.columns(vocabulary).items()
    }
    heading = heading_over(experiment, Name("unseen-signers", "Unseen signers"), vocabularies)
    return [Plan(UnseenSigners(heading), trials)]


def heading_over(experiment: Experiment, name: Name, vocabularies: Sequence[Vocabulary]) -> Heading:
    """For a result whose points each have a network of their own."""
    own = experiment.heading(name, vocabularies)
    seeds = [f"Means of {experiment.seeds} seeds."] * (experiment.seeds > 1)
    return Heading(own.name, caveats=[*own.caveats, *seeds], system_caveats=own.system_caveats)


def signer_notes(experiment: Experiment, holds_out: bool = False) -> list[str]:
    if not experiment.seen_signers:
        return ["No test signer has training recordings, so all rows are unseen signers."]
    notes = [] if holds_out else ["The tested signers also recorded the training set."]
    if _has_unknown_signer(experiment.corpus):
        notes = ["Some signers are not named, so the tested ones may be among the trained ones."]
    if unseen := some_of(experiment.unseen_signers, 8):
        notes.append(f"Not included, having no training recordings: {unseen}.")
    return notes


def _has_unknown_signer(corpus: Corpus) -> bool:
    signers = (*corpus.signers("train"), *corpus.signers("test"))
    return UNKNOWN_SIGNER in map(str.casefold, signers)
