"""Carry out several experiments together, so that they share their models."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fsr.experiments import tables
from fsr.experiments.comparison import Comparison, TablePlan
from fsr.experiments.runner import run_trials
from fsr.experiments.study import Network, Study, UnsuitableCorpusError
from fsr.experiments.sweep import Sweep, SweepPlan
from fsr.experiments.timing import Timing, TimingPlan
from fsr.experiments.unseen import Unseen, UnseenPlan, unseen_signers
from fsr.hmm.engine import Engine
from fsr.models.paper import PaperRecipe
from fsr.models.settings import RecipeName
from fsr.prepare.coverage import check_coverage
from fsr.workers import Workers

Plan = TablePlan | UnseenPlan | SweepPlan | TimingPlan
Result = Comparison | Unseen | Sweep | Timing


def carry_out(
    plans: Sequence[Plan], study: Study, engine: Engine, workers: Workers
) -> list[Result]:
    trials = [trial for plan in plans for trial in plan.trials]
    timed = {t.training for plan in plans if isinstance(plan, TimingPlan) for t in plan.trials}
    outcomes = run_trials(study, trials, engine, workers, keep=timed)
    return [plan.result(outcomes) for plan in plans]


def foreseeable_trouble(plans: Sequence[Plan], study: Study) -> list[str]:
    """What the labels alone show will go wrong. The tables' notes say what then did."""
    trials = [trial for plan in plans for trial in plan.trials]
    trouble, lexicon = [], study.lexicon
    if lexicon and all(trial.network is Network.FREE for trial in trials):
        trouble, lexicon = ["Spelling without a dictionary does not use --lexicon."], None
    if any(isinstance(trial.training.recipe, PaperRecipe) for trial in trials):
        trouble += [one.message for one in check_coverage(study.corpus, lexicon) if one.is_error]
    return trouble


def plan_everything(
    study: Study, recipe: RecipeName, engine: Engine
) -> tuple[list[Plan], dict[str, str]]:
    """All that the corpus can serve, and by title the reason for each table that it cannot.

    Another recipe than the paper's is run as well as it, and tested against it.
    """
    recipes: list[RecipeName] = ["paper"] if recipe == "paper" else ["paper", recipe]

    def both(plan: Callable[[RecipeName], TablePlan]) -> list[TablePlan]:
        paper, *others = map(plan, recipes)
        return [paper, *(replace(other, rivals=paper.systems) for other in others)]

    wanted: dict[str, Callable[[], list[TablePlan]]] = {
        "Table 2": lambda: [tables.table2(study)],
        "Table 3": lambda: [tables.table3(study)],
        "Table 4": lambda: both(lambda name: tables.table4(study, name)),
        "Table 5": lambda: both(lambda name: tables.table5(study, name)),
        "Table 6": lambda: [
            *both(lambda name: tables.table6(study, name, Network.DICTIONARY)),
            *both(lambda name: tables.table6(study, name, Network.FREE)),
        ],
    }
    plans: list[Plan] = []
    reasons = {}
    for title, make in wanted.items():
        try:
            plans += make()
        except UnsuitableCorpusError as error:
            reasons[title] = str(error)
    for name in recipes:
        plans += unseen_signers(study, name, list(Network), in_turn=True)
    if not study.unseen_signers:
        reasons["Unseen signers"] = "Every test signer has training recordings."
    return [
        *plans,
        SweepPlan(study),
        *(TimingPlan(study, name, engine) for name in recipes),
    ], reasons
