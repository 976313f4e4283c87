"""The table and figures of `air-reproduce`."""

from collections.abc import Collection, Sequence
from typing import Any, get_args

from fsr.air.benchmarks import BENCHMARKS, CREDITS, SYNTHETIC, Benchmark, BenchmarkResults
from fsr.air.evaluation import Evaluation, accuracy
from fsr.air.report.evaluation import draw_mistakes
from fsr.air.settings import AirRecipe
from fsr.evaluation.predictions import Metric, Predictions
from fsr.report.appendices import show_p
from fsr.report.folder import ResultsFolder
from fsr.report.rates import Panel, draw_rates
from fsr.report.style import ONE_COLUMN
from fsr.report.tables import Row, Table, write_table, write_values

NAME = "air-table"
MISTAKES = f"{NAME}-mistakes"


def write_benchmarks(
    results: BenchmarkResults, found: Collection[str], folder: ResultsFolder
) -> Table:
    """`found` names the data sets that were at hand."""
    details = [{"test": b.title, **_details(seeds)} for (b, _), seeds in results.items()]
    copies = {b.title: [one.id for one in seeds[0].copies] for (b, _), seeds in results.items()}
    folder.write_record(NAME, {"results": details, "copies": copies})
    write_values(
        folder.path / f"{NAME}-details.csv", list(details[0]), (list(d.values()) for d in details)
    )
    recipes: tuple[AirRecipe, ...] = get_args(AirRecipe)
    joined = {key: _join(seeds) for key, seeds in results.items()}
    rates = {key: accuracy(predictions) for key, predictions in joined.items()}
    ran = list(dict.fromkeys(benchmark for benchmark, _ in results))
    compared = [benchmark for benchmark in ran if not benchmark.improved_only]
    p_values = {
        b: show_p(joined[b, "paper"].against(joined[b, "improved"], Metric.WORDS).p_value)
        for b in compared
    }
    rows: list[Row] = [
        [b.title, *(rates.get((b, recipe)) for recipe in recipes), p_values.get(b), b.published]
        for b in ran
    ]
    seeds = len(results[ran[0], "improved"])
    summary = f"{f'Mean of {seeds} seeds' if seeds > 1 else 'One seed'}, with 95% intervals."
    table = Table(
        f"Air-written numerals: accuracy (%). {summary}",
        ["Test", *recipes, "p", "Published"],
        rows,
        notes=_notes(ran, found, any(copies.values())),
        decimals=2,
    )
    write_table(table, folder.path / NAME)

    systems = {str(recipe): [rates[b, recipe] for b in compared] for recipe in recipes}
    panel = Panel("Accuracy (%)", [benchmark.title for benchmark in compared], systems)
    draw_rates([panel], folder.path / NAME, ONE_COLUMN, summary)
    for b in ran:
        stem = folder.path / MISTAKES / "-".join(b.title.lower().replace(",", "").split())
        draw_mistakes(results[b, "improved"][0], stem, f"{b.title}; improved recipe, first seed.")
    return table


def _join(seeds: Sequence[Evaluation]) -> Predictions:
    """A sample keeps its id in every seed, so it counts once towards intervals and tests."""
    return Predictions.join(seed.predictions for seed in seeds).pooled


def _details(seeds: Sequence[Evaluation]) -> dict[str, Any]:
    first, rate = seeds[0], accuracy(_join(seeds))
    length_not_given = Predictions.join(seed.length_not_given for seed in seeds)
    return {
        "recipe": first.card.recipe,
        "training": first.card.training,
        "samples": len(first.predictions),
        "accuracy": rate.value,
        "low": rate.low,
        "high": rate.high,
        "seeds": " ".join(f"{accuracy(seed.predictions).value:.2f}" for seed in seeds),
        "accuracy_length_not_given": accuracy(length_not_given).value,
        "copies": len(first.copies),
        "accuracy_without_copies": rate.value,
    }


def _notes(ran: Collection[Benchmark], found: Collection[str], has_copies: bool) -> list[str]:
    notes = ["p is from a paired test of the two recipes."]
    if has_copies:
        notes.append(f"Copies of training samples are left out; {NAME}.json lists them.")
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
