"""Check a corpus, run experiments on it together so that they share models, and write them."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.core.settings import SettingsSource, read_settings
from fsr.corpus.records import Corpus
from fsr.evaluation.results import Name, Vocabulary
from fsr.experiments.experiment import Experiment, UnsuitableCorpusError
from fsr.experiments.output import Output, provenance_of
from fsr.experiments.runner import Plan, run_plans
from fsr.experiments.static_letters import StaticSplit, plan_table7
from fsr.experiments.sweep import sweep_states
from fsr.experiments.tables import table_by_features, table_by_signer, unseen_signers
from fsr.experiments.timing import timing
from fsr.hmm.engine import Engine
from fsr.models.engines import open_engine
from fsr.models.registry import open_recipe
from fsr.models.settings import Settings
from fsr.prepare.checks import require_usable
from fsr.prepare.coverage import check_coverage
from fsr.prepare.opening import open_corpus
from fsr.report.page import Section, tables_first, write_page
from fsr.report.results import write_result
from fsr.text.lexicon import read_lexicon
from fsr.workers import Workers

_FREE, _DICTIONARY = Vocabulary
_BY_SIGNER = {
    "table4": (4, _FREE),
    "table5": (5, _DICTIONARY),
    "table6": (6, _DICTIONARY),
    "table6-free": (6, _FREE),
}
_ALONE: dict[str, Callable[[Experiment], Plan]] = {
    "table2": partial(table_by_features, number=2),
    "table3": partial(table_by_features, number=3),
    "sweep-states": sweep_states,
    "timing": timing,
}


def reproduce(
    what: str,
    corpus: Corpus | Path | str,
    *,
    recipe: str = "paper",
    settings: SettingsSource = None,
    lexicon: Path | str | None = None,
    engine: Engine | str | None = None,
    output: Output = Output(),
    workers: Workers | None = None,
    table7: tuple[Path | str, StaticSplit] | None = None,
) -> list[Section]:
    """Write `what`: table2 to table6, table6-free, sweep-states, timing, method, or all.

    For all, `table7` gives dataset5's folder and how to split it. Returns what was written.
    """
    opened, chosen, corpus = (
        open_engine(engine),
        read_settings(settings, Settings),
        open_corpus(corpus),
    )
    words = tuple(read_lexicon(Path(lexicon))) if lexicon else None
    experiment = Experiment(corpus, open_recipe(recipe, chosen, corpus.description, opened), words)
    paper = replace(experiment, recipe=open_recipe("paper", chosen, corpus.description, opened))
    plans, reasons = plan_all(experiment, paper) if what == "all" else (_plan(what, experiment), {})
    names, page = (
        [plan.name.stem for plan in plans],
        Name("report", "").variant(experiment.recipe.variant),
    )
    if draws := what in ("method", "all"):
        from fsr.inspection.method.section import FIGURE_NAMES, write_method

        names += [*FIGURE_NAMES, *([page.stem] if plans else [])]
    write_table7 = plan_table7(*table7, recipe, chosen, output) if table7 else None
    with Workers() as all_cores:
        workers = workers or all_cores
        require_usable(corpus, chosen, workers)
        used = opened if plans else None
        run = provenance_of(
            corpus, paper.recipe.front_end, chosen.model_dump(mode="json"), used, words
        )
        folder = output.claim(names, run)
        for warning in _preflight_warnings(plans, experiment):
            logging.getLogger(__name__).warning("warning: %s", warning)
        sections = [
            write_result(result, folder) for result in run_plans(experiment, plans, workers)
        ]
        if write_table7:
            sections.append(write_table7(workers))
    method = [write_method(corpus, chosen, experiment.words("test"), folder)] if draws else []
    if what != "all":
        return sections + method
    if not table7:
        reasons["Table 7"] = "It needs Pugeault and Bowden's dataset5: give its folder with --data."
    sections += [Section(title, remark=f"Not run. {reason}") for title, reason in reasons.items()]
    sections = tables_first(sections)
    path = write_page(sections + method, page.stem, folder)
    return [*sections, Section("Report", remark=f"The report is {path}.")]


def _plan(what: str, experiment: Experiment) -> list[Plan]:
    if what in _ALONE:
        return [_ALONE[what](experiment)]
    if what == "method":
        if experiment.recipe.variant:
            raise FsrError("These figures show the paper's method. Leave --recipe out.")
        return []
    if what not in _BY_SIGNER:
        names = ", ".join(sorted([*_ALONE, *_BY_SIGNER, "method", "all"]))
        raise FsrError(f"There is no experiment {what!r}. Choose from {names}.")
    number, vocabulary = _BY_SIGNER[what]
    table = table_by_signer(experiment, number, vocabulary)
    return [table, *unseen_signers(experiment, [vocabulary], in_turn=number == 6)]


def plan_all(experiment: Experiment, paper: Experiment) -> tuple[list[Plan], dict[str, str]]:
    """All that the corpus can serve, and by title the reason for each table that it cannot.

    Another recipe than the paper's is run as well as it, and tested against it.
    """
    others = [] if experiment.recipe == paper.recipe else [experiment]
    plans, reasons = [], {}
    for number, vocabulary in ((2, None), (3, None), *_BY_SIGNER.values()):
        try:
            if vocabulary is None:
                plans.append(table_by_features(paper, number))
            else:
                plans.append(theirs := table_by_signer(paper, number, vocabulary))
                plans += [
                    table_by_signer(one, number, vocabulary, theirs.systems) for one in others
                ]
        except UnsuitableCorpusError as error:
            reasons[f"Table {number}"] = str(error)
    for one in (paper, *others):
        plans += unseen_signers(one, list(Vocabulary), in_turn=True)
    if not experiment.unseen_signers:
        reasons["Unseen signers"] = "Every test signer has training recordings."
    return [*plans, sweep_states(paper), *map(timing, (paper, *others))], reasons


def _preflight_warnings(plans: Sequence[Plan], experiment: Experiment) -> list[str]:
    """What the labels alone show will go wrong. The tables' notes say what then did."""
    trials = [trial for plan in plans for trial in plan.trials]
    warnings, lexicon = [], experiment.lexicon
    if lexicon and trials and all(trial.vocabulary is _FREE for trial in trials):
        warnings, lexicon = ["Spelling without a dictionary does not use --lexicon."], None
    if any(trial.training.recipe.trains_units_apart for trial in trials):
        problems = check_coverage(experiment.corpus, lexicon, needs_transitions=True)
        warnings += [problem.message for problem in problems if problem.is_error]
    return warnings
