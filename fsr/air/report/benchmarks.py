"""The table and figures of `air-reproduce`."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, get_args

from fsr.air.benchmarks import BENCHMARKS, CREDITS, SYNTHETIC, Outcome
from fsr.air.evaluation import Trial
from fsr.air.report.evaluation import (
    accuracy_of,
    accuracy_without_copies,
    draw_mistakes,
    unprompted_accuracy_of,
)
from fsr.air.settings import AirRecipe
from fsr.evaluation.intervals import paired_test
from fsr.report.appendices import show_p
from fsr.report.folder import ResultsFolder
from fsr.report.rates import Panel, draw_rates
from fsr.report.style import ONE_COLUMN
from fsr.report.tables import Row, Table, write_table, write_values

NAME = "air-table"
_MISTAKES = f"{NAME}-mistakes"


def keep_mistakes(folder: ResultsFolder, aside: Path) -> None:
    """Add the pictures of misread samples to the earlier results that are kept in `aside`."""
    if (folder.path / _MISTAKES).is_dir():
        shutil.copytree(folder.path / _MISTAKES, aside / _MISTAKES, dirs_exist_ok=True)


def write_benchmarks(
    outcomes: Sequence[Outcome], found: Collection[str], folder: ResultsFolder
) -> Table:
    """`found` names the data sets that were at hand."""
    details = [_details(outcome) for outcome in outcomes]
    folder.write_record(NAME, {"results": details})
    write_values(
        folder.path / f"{NAME}-details.csv", list(details[0]), (list(d.values()) for d in details)
    )
    recipes: tuple[AirRecipe, ...] = get_args(AirRecipe)
    trials = {(o.benchmark, o.recipe): _pooled(o) for o in outcomes}
    rates = {key: accuracy_of(pooled) for key, pooled in trials.items()}
    ran = list(dict.fromkeys(outcome.benchmark for outcome in outcomes))
    compared = [benchmark for benchmark in ran if not benchmark.improved_only]
    rows: list[Row] = [
        [
            b.title,
            *(rates.get((b, recipe)) for recipe in recipes),
            _p_value(*(trials[b, recipe] for recipe in recipes)) if b in compared else None,
            b.published,
        ]
        for b in ran
    ]
    seeds = len(outcomes[0].seeds)
    summary = f"{f'Mean of {seeds} seeds' if seeds > 1 else 'One seed'}, with 95% intervals."
    table = Table(
        f"Air-written numerals: accuracy (%). {summary}",
        ["Test", *recipes, "p", "Published"],
        rows,
        notes=_notes(outcomes, found),
        decimals=2,
    )
    write_table(table, folder.path / NAME)

    systems = {str(recipe): [rates[b, recipe] for b in compared] for recipe in recipes}
    panel = Panel("Accuracy (%)", [benchmark.title for benchmark in compared], systems)
    draw_rates([panel], folder.path / NAME, ONE_COLUMN, summary)
    for outcome in outcomes:
        if outcome.recipe == "improved":
            title = outcome.benchmark.title
            stem = folder.path / _MISTAKES / "-".join(title.lower().replace(",", "").split())
            draw_mistakes(outcome.seeds[0].trials, stem, f"{title}; improved recipe, first seed.")
    return table


def _pooled(outcome: Outcome) -> list[Trial]:
    return [trial for evaluation in outcome.seeds for trial in evaluation.trials]


def _p_value(first: Sequence[Trial], second: Sequence[Trial]) -> str:
    scores = ([trial.right for trial in trials] for trials in (first, second))
    return show_p(paired_test(*scores, units=[trial.sample.path for trial in first]).p_value)


def _details(outcome: Outcome) -> dict[str, Any]:
    trials, first = _pooled(outcome), outcome.seeds[0]
    rate = accuracy_of(trials)
    return {
        "test": outcome.benchmark.title,
        "recipe": outcome.recipe,
        "training": first.card.training,
        "samples": len(first.trials),
        "accuracy": rate.value,
        "low": rate.low,
        "high": rate.high,
        "seeds": " ".join(f"{accuracy_of(seed.trials).value:.2f}" for seed in outcome.seeds),
        "accuracy_length_not_given": unprompted_accuracy_of(trials).value,
        "copies": sum(trial.copied for trial in first.trials),
        "accuracy_without_copies": accuracy_without_copies(trials),
    }


def _notes(outcomes: Sequence[Outcome], found: Collection[str]) -> list[str]:
    ran = {outcome.benchmark for outcome in outcomes}
    notes = ["p is from a paired test of the two recipes."]
    if "isi-air" in found:
        notes.append(
            "Published figures are Rahman, Roy and Pal's, under their own protocol. The strings, "
            "Leap digits and Pendigits are read by the models trained on ISI-Air, to which the "
            "improved recipe adds synthetic strokes unless the row says unmixed."
        )
    notes += [credit for name, credit in CREDITS.items() if name in found]
    if any(benchmark.test == SYNTHETIC for benchmark in ran):
        notes.append("Training and test strokes are synthetic, and say nothing about real writing.")
    if missing := [b.title for b in BENCHMARKS if b not in ran and b.test != SYNTHETIC]:
        notes.append(f"Not run, for want of data: {'; '.join(missing)}.")
    return notes
