"""Check a corpus, run experiments on it together so that they share models, and write them."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fsr.core.errors import FsrError
from fsr.core.settings import SettingsSource
from fsr.core.workers import Workers
from fsr.corpus.records import Corpus
from fsr.evaluation.results import Name, Vocabulary
from fsr.experiments.ablation import ablation, can_ablate, table_by_features
from fsr.experiments.experiment import Experiment, Lexicon, UnsuitableCorpusError
from fsr.experiments.learning import learning_curve
from fsr.experiments.methods import open_methods
from fsr.experiments.output import Output
from fsr.experiments.runner import Plan, run_plans
from fsr.experiments.static_letters import StaticSplit, plan_table7
from fsr.experiments.sweep import sweep
from fsr.experiments.tables import table_by_signer, unseen_signers
from fsr.experiments.timing import timing
from fsr.hmm.engine import Engine
from fsr.models.engines import open_engine
from fsr.prepare.checks import require_usable
from fsr.prepare.coverage import check_coverage
from fsr.prepare.opening import open_corpus
from fsr.report.page import Section, tables_first, write_page
from fsr.report.results import write_result

_FREE, _DICTIONARY = Vocabulary
_BY_SIGNER = {
    "table4": (4, _FREE),
    "table5": (5, _DICTIONARY),
    "table6": (6, _DICTIONARY),
    "table6-free": (6, _FREE),
}


def _learning_curve(
    experiment: Experiment, by: Any = "takes", network: str = "free", counts: Any = ()
) -> Plan:
    if network not in [one.value for one in Vocabulary]:
        raise FsrError(f"network is {network!r}. Give free or dictionary.")
    return learning_curve(experiment, by, Vocabulary(network), counts)


_ALONE: dict[str, Callable[..., Plan]] = {
    "table2": partial(table_by_features, number=2),
    "table3": partial(table_by_features, number=3),
    "ablation": ablation,
    "learning-curve": _learning_curve,
    "sweep": sweep,
    "sweep-states": sweep,
}


def reproduce(
    what: str,
    corpus: Corpus | Path | str,
    *,
    recipe: Any = "paper",
    descriptor: Any = None,
    settings: SettingsSource = None,
    lexicon: Lexicon = None,
    seeds: int = 1,
    engine: Engine | str | None = None,
    templates: Path | str | None = None,
    output: Output = Output(),
    workers: Workers | None = None,
    table7: tuple[Path | str, StaticSplit] | None = None,
    **design: Any,
) -> list[Section]:
    """Write `what`: a name that `plan` takes, or method, or all. Returns what was written.

    For all, `table7` gives dataset5's folder and how to split it.
    """
    if what == "table7":
        raise FsrError("Table 7 takes dataset5, not a corpus. Call reproduce_table7 or fsr.run.")
    engine, corpus = open_engine(engine, templates=templates), open_corpus(corpus)
    experiment = Experiment.open(corpus, recipe, descriptor, settings, lexicon, engine, seeds)
    plans, reasons = plan_all(experiment) if what == "all" else (plan(what, experiment, design), {})
    names, page = [one.name.stem for one in plans], experiment.named(Name("report", ""))
    if draws := what in ("method", "all"):
        from fsr.inspection.method.section import FIGURE_NAMES, write_method

        names += [*FIGURE_NAMES, *([page.stem] if plans else [])]
    with ExitStack() as stack:
        workers = workers or stack.enter_context(Workers())
        draft = stack.enter_context(output.draft())
        if table7:
            seventh = plan_table7(table7[0], recipe, descriptor, settings, seeds, table7[1])
            other = draft.claim([seventh.name.stem], seventh.provenance)
        require_usable(corpus, experiment.settings, workers)
        shared = [one.name.stem for one in plans if one.is_shared]
        run = experiment.provenance(bool(plans), **design)
        folder = draft.claim([name for name in names if name not in shared], run)
        draft.require_replaceable(shared, run)
        warn_of_gaps(plans, experiment)
        results, caveats = run_plans(experiment, plans, workers)
        folder = folder.qualified(caveats)
        draft.claim(shared, run, patience=60)
        pairs = zip(results, plans, strict=True)
        sections = [
            write_result(result, folder.qualified(one.caveats), draft.home) for result, one in pairs
        ]
        if table7:
            sections.append(write_result(seventh.run(workers), other))
        words = experiment.words("test")
        method = [write_method(corpus, experiment.settings, words, folder)] if draws else []
        if what != "all":
            return sections + method
        if not table7:
            reasons["Table 7"] = (
                "It needs Pugeault and Bowden's dataset5: give its folder with --data."
            )
        sections += [Section(title, remark=f"Not run. {why}") for title, why in reasons.items()]
        sections = tables_first(sections)
        path = draft.home / write_page(sections + method, page.stem, folder).name
    return [*sections, Section("Report", remark=f"The report is {path}.")]


def plan(what: str, experiment: Experiment, design: dict[str, Any]) -> list[Plan]:
    """The main result first. `design` holds the arguments of an ablation, a curve or a sweep."""
    experiment.require_splits()
    if what in _ALONE:
        return [_ALONE[what](experiment, **design)]
    if design:
        raise TypeError(f"{what} takes no argument {next(iter(design))!r}")
    if what == "timing":
        return _timings(experiment)
    if what == "method":
        if not _is_the_paper_s(experiment):
            raise FsrError("These figures show the paper's method. Leave --recipe out.")
        return []
    if what not in _BY_SIGNER:
        names = ", ".join(sorted([*_ALONE, *_BY_SIGNER, "timing", "method", "all"]))
        raise FsrError(f"There is no experiment {what!r}. Choose from {names}.")
    number, vocabulary = _BY_SIGNER[what]
    table = table_by_signer(experiment, number, vocabulary)
    return [table, *unseen_signers(experiment, [vocabulary], in_turn=number == 6)]


def plan_all(experiment: Experiment) -> tuple[list[Plan], dict[str, str]]:
    """All that the corpus can serve, and by title the reason for each table that it cannot.

    Other systems than the paper's are run as well as those, and tested against them.
    """
    experiment.require_splits()
    paper, others = _the_paper_s(experiment), [] if _is_the_paper_s(experiment) else [experiment]
    holds_paper = paper.methods[0] in experiment.methods
    plans, reasons = [], {}
    for number, vocabulary in ((2, None), (3, None), *_BY_SIGNER.values()):
        try:
            if vocabulary is None:
                plans += [table_by_features(e, number) for e in (paper, *others) if can_ablate(e)]
            else:
                plans.append(theirs := table_by_signer(paper, number, vocabulary))
                baselines = {} if holds_paper else theirs.systems
                plans += [table_by_signer(one, number, vocabulary, baselines) for one in others]
        except UnsuitableCorpusError as error:
            reasons[f"Table {number}"] = str(error)
    for one in (paper, *others):
        plans += unseen_signers(one, list(Vocabulary), in_turn=True)
    if not experiment.unseen_signers:
        reasons["Unseen signers"] = "Every test signer has training recordings."
    timings = {one.name: one for own in (paper, *others) for one in _timings(own)}
    return [*plans, sweep(paper), *timings.values()], reasons


def warn_of_gaps(plans: Sequence[Plan], experiment: Experiment) -> None:
    """Of what the labels alone show will go wrong. The tables' notes say what then did."""
    trials = [trial for one in plans for trial in one.trials]
    warnings, lexicon = [], experiment.lexicon
    if lexicon and trials and all(trial.vocabulary is _FREE for trial in trials):
        warnings, lexicon = ["Spelling without a dictionary does not use --lexicon."], None
    if any(trial.training.recipe.trains_units_apart for trial in trials):
        problems = check_coverage(experiment.corpus, lexicon, needs_transitions=True)
        warnings += [problem.message for problem in problems if problem.is_error]
    for warning in warnings:
        logging.getLogger(__name__).warning("warning: %s", warning)


def _the_paper_s(experiment: Experiment) -> Experiment:
    first, settings = experiment.methods[0], experiment.settings
    if first.descriptors:
        settings = settings.changed("paper.features", None)
    methods = open_methods("paper", None, settings, experiment.corpus, first.recipe.engine)
    return replace(experiment, methods=methods)


def _is_the_paper_s(experiment: Experiment) -> bool:
    first, *others = experiment.methods
    return not (others or first.variant or first.descriptors)


def _timings(experiment: Experiment) -> list[Plan]:
    return [timing(replace(experiment, methods=(method,))) for method in experiment.methods]
