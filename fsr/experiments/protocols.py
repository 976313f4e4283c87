"""Each protocol by its name, as the plans of its results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from fsr.core.errors import FsrError
from fsr.evaluation.results import Point, Vocabulary
from fsr.experiments import ablation, tables
from fsr.experiments.experiment import NOT_RUN, Experiment, Plan, UnsuitableCorpusError
from fsr.experiments.learning import learning_curve
from fsr.experiments.sweep import sweep
from fsr.experiments.systems import open_systems
from fsr.experiments.timing import timing
from fsr.models.recipe import FEATURES
from fsr.prepare.coverage import check_coverage

_OTHER_NAMES = {"leave-one-out": "table6", "leave-one-out-free": "table6-free"}
_OTHER_NAMES |= {"sweep-states": "sweep"}


def _with_unseen_signers(experiment: Experiment, table: tables.SignerTable) -> list[Plan]:
    main = tables.table_by_signer(experiment, table)
    return [main, *tables.unseen_signers(experiment, [table.vocabulary], in_turn=table.holds_out)]


def _timings(experiment: Experiment) -> list[Plan]:
    experiment = experiment.able(list(Vocabulary))
    able = [one for one in experiment.systems if one.name not in experiment.not_run]
    return [timing(replace(experiment, systems=(one,))) for one in able]


def _method(experiment: Experiment) -> list[Plan]:
    if not _is_the_paper_s(experiment):
        raise FsrError("These figures show the paper's method. Leave --recipe out.")
    return []


_PROTOCOLS: dict[str, Callable[..., Plan | list[Plan]]] = {
    **{t.name.stem: partial(ablation.table_by_features, table=t) for t in ablation.TABLES},
    **{t.name.stem: partial(_with_unseen_signers, table=t) for t in tables.TABLES},
    "ablation": ablation.ablation,
    "learning-curve": learning_curve,
    "sweep": sweep,
    "timing": _timings,
    "method": _method,
}


def plan(protocol: str, experiment: Experiment, design: Mapping[str, Any]) -> list[Plan]:
    """The main result first. `design` holds the arguments of an ablation, a curve or a sweep."""
    if not (planner := _PROTOCOLS.get(_OTHER_NAMES.get(protocol, protocol))):
        names = ", ".join(sorted([*_PROTOCOLS, "cross-validate", "table7", "all"]))
        raise FsrError(f"There is no experiment {protocol!r}. Choose from {names}.")
    _require_splits(experiment)
    plans = planner(experiment, **design)
    return [plans] if isinstance(plans, Plan) else plans


def plan_all(experiment: Experiment) -> tuple[list[Plan], dict[str, str]]:
    """All that the corpus can serve, and by title the reason for each result that it cannot.

    Other systems than the paper's are run as well as those, and tested against them.
    """
    _require_splits(experiment)
    paper, others = _the_paper_s(experiment), [] if _is_the_paper_s(experiment) else [experiment]
    plans, reasons = list[Plan](), dict[str, str]()

    @contextmanager
    def attempt(title: str) -> Iterator[None]:
        try:
            yield
        except UnsuitableCorpusError as error:
            reasons.setdefault(title.partition(",")[0], str(error))

    for features in ablation.TABLES:
        for one in filter(ablation.can_ablate, (paper, *others)):
            with attempt(features.name.title):
                plans.append(ablation.table_by_features(one, features))
    for table in tables.TABLES:
        baseline = None
        for one in (paper, *others):
            with attempt(table.name.title):
                own = tables.table_by_signer(one, table)
                is_apart = paper.systems[0] not in one.systems
                plans.append(_against(own, baseline) if baseline and is_apart else own)
                baseline = own
    for one in (paper, *others):
        with attempt("Unseen signers"):
            plans += tables.unseen_signers(one, list(Vocabulary), in_turn=True)
    if not experiment.unseen_signers:
        reasons["Unseen signers"] = "No test signer is known to lack training recordings."
    with attempt("State search"):
        plans.append(sweep(paper))
    for one in (paper, *others):
        with attempt("Timing"):
            plans += _timings(one)
    return list({one.sheet.name: one for one in plans}.values()), reasons


def foreseen_gaps(plans: Sequence[Plan], experiment: Experiment) -> list[str]:
    """What the labels alone show will go wrong. The tables' notes say what then did."""
    trials = [trial for one in plans for trial in one.all_trials]
    caveats = (caveat for one in plans for caveat in one.sheet.heading.caveats)
    warnings, lexicon = [text for text in caveats if NOT_RUN in text], experiment.lexicon
    if lexicon and trials and all(trial.vocabulary is Vocabulary.FREE for trial in trials):
        warnings.append("Spelling without a dictionary does not use --lexicon.")
        lexicon = None
    if experiment.corpus.split("train") and any(t.recipe.trains_units_apart for t in trials):
        problems = check_coverage(experiment.corpus, lexicon, needs_transitions=True)
        warnings += [problem.message for problem in problems if problem.is_error]
    return list(dict.fromkeys(warnings))


def _against(own: Plan, baseline: Plan) -> Plan:
    theirs = {
        Point(f"the paper's {point.system}") if point in own.trials else point: trials
        for point, trials in baseline.trials.items()
    }
    return replace(own, auxiliary=theirs)


def _require_splits(experiment: Experiment) -> None:
    for split in ("train", "test"):
        if not experiment.corpus.split(split):
            raise FsrError(
                f"The corpus {experiment.corpus.name!r} has no {split} recordings. An experiment "
                "needs both: set the split of each recording in manifest.csv, or run "
                "`fsr index` with --test-share or --test-signers."
            )


def _the_paper_s(experiment: Experiment) -> Experiment:
    first, settings = experiment.systems[0], experiment.settings
    if first.descriptors:
        settings = settings.changed(FEATURES, None)
    systems = open_systems("paper", None, settings, experiment.corpus, first.recipe.engine)
    return replace(experiment, systems=systems)


def _is_the_paper_s(experiment: Experiment) -> bool:
    first, *others = experiment.systems
    return first.is_published and not (others or first.descriptors)
