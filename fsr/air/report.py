"""The tables and figures of `air-evaluate` and `air-reproduce`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from natsort import natsorted

from fsr.air.benchmarks import BENCHMARKS, CREDITS, SYNTHETIC, Benchmark
from fsr.air.data.samples import Dataset, is_scan
from fsr.air.evaluation import Evaluation, accuracy
from fsr.air.settings import AirRecipe
from fsr.evaluation.intervals import Rate
from fsr.evaluation.predictions import Metric, Predictions
from fsr.evaluation.provenance import provenance
from fsr.report.confusions import draw_confusions
from fsr.report.files import show_p, write_table, write_values
from fsr.report.folder import ResultsFolder, drafting
from fsr.report.labels import shorten
from fsr.report.origin import SYNTHETIC_MARK
from fsr.report.rates import Panel, draw_rates
from fsr.report.style import COLOURS, ONE_COLUMN, Picture, figure
from fsr.report.tables import Row, Table
from fsr.text.letters import Letters, format_label

EVALUATION_NAME = "air"
BENCHMARKS_NAME = "air-table"
_SUBJECT = "Air-written numerals: accuracy (%)"
_ERROR_COLUMNS, _MOST_ERRORS = 6, 36

Results = dict[tuple[Benchmark, AirRecipe], list[Evaluation]]
"""An evaluation for each seed."""


@contextmanager
def claim_folder(
    out: Path, name: str, datasets: Collection[Dataset], settings: dict[str, Any], overwrite: bool
) -> Iterator[ResultsFolder]:
    """Refuse to replace the results of other data, and keep those of other settings."""
    source = provenance(
        ", ".join(dataset.name for dataset in datasets),
        all(dataset.synthetic for dataset in datasets),
        sum(len(dataset.samples) for dataset in datasets),
        "+".join(dataset.fingerprint for dataset in datasets),
        libraries=["torch"],
        settings=settings,
    )
    with drafting(out, overwrite) as draft:
        yield draft.claim([name], source)


def write_evaluation(result: Evaluation, folder: ResultsFolder) -> Table:
    predictions, card = result.predictions, result.card
    rate, length_not_given = accuracy(predictions), accuracy(result.length_not_given)
    findings = {
        "accuracy": rate.value,
        "interval": [rate.low, rate.high],
        "samples": len(predictions),
        "accuracy_length_not_given": length_not_given.value,
        "accuracy_without_copies": rate.value,
        "copies": [copy.id for copy in result.copies],
        "shared_writers": result.shared_writers,
        "model": card.model_dump(exclude={"digests"}),
    }
    folder.write_record(EVALUATION_NAME, findings)

    by_writer = predictions.by_signer
    groups = {f"Writer {writer}": by_writer[writer] for writer in natsorted(by_writer) if writer}
    summary: list[Row] = [["All", len(predictions), rate]]
    if result.has_strings:
        for n in sorted({len(one.reference) for one in predictions}):
            groups[f"Length {n}"] = Predictions(p for p in predictions if len(p.reference) == n)
    else:
        summary.append(["Read as strings of any length", len(predictions), length_not_given])
    rows: list[Row] = [[title, len(group), accuracy(group)] for title, group in groups.items()]
    caveats = _caveats(result, folder.origin.corpus)
    table = Table(
        f"{_SUBJECT} with 95% intervals.",
        ["Samples", "Count", "Accuracy"],
        rows or summary,
        summary if rows else (),
        decimals=2,
        caveats=caveats,
    )
    stem, hypotheses = folder.path / EVALUATION_NAME, list[Row]()
    write_table(table, stem)
    for is_copy, part in enumerate((predictions, result.copies)):
        for one in part:
            labels = format_label(one.reference), format_label(one.hypothesis)
            read = result.readings[one.id]
            hypotheses.append([one.id, one.signer, *labels, read.text, read.confidence, is_copy])
    header = ["path", "writer", "reference", "hypothesis", "reading", "confidence", "copy"]
    write_values(Path(f"{stem}-hypotheses.csv"), header, hypotheses, caveats)
    _draw_mistakes(result, stem, " ".join(caveats))
    return table


def _caveats(result: Evaluation, data: str) -> list[str]:
    """All that qualifies the numbers of one test."""
    card = result.card
    return [
        f"Tested on {data}. Recipe: {card.recipe}, trained on {card.training}.",
        *result.cautions,
    ]


def _draw_mistakes(result: Evaluation, stem: Path, note: str) -> None:
    """`stem`-confusions, and as `stem` itself a gallery of the misread samples."""
    predictions = Predictions(
        replace(one, reference=_plain(one.reference), hypothesis=_plain(one.hypothesis))
        for one in result.predictions
    )
    mark = _mark([result])
    matrix = Picture(Path(f"{stem}-confusions"), 0, mark, f"Confusions of digits. {note}")
    draw_confusions(predictions.confusions(Metric.LETTERS), matrix, rows="Written")

    writings = {sample.path: sample.writing for sample in result.dataset.samples}
    wrong = [one for one in predictions if not one.is_right]
    shown = wrong[:: max(1, -(-len(wrong) // _MOST_ERRORS))]
    rows = max(1, -(-len(shown) // _ERROR_COLUMNS))
    note = f"{len(shown)} of the {len(wrong)} misread samples, as written → read. {note}"
    with figure(Picture(stem, ONE_COLUMN, mark, note), 0.65 * rows) as canvas:
        if not shown:  # matplotlib warns of a figure without axes.
            canvas.add_subplot().set_axis_off()
        for place, one in enumerate(shown, start=1):
            axes = canvas.add_subplot(rows, _ERROR_COLUMNS, place)
            writing = writings[one.id]
            if is_scan(writing):
                axes.imshow(writing, cmap="gray_r")
            else:
                axes.plot(*writing.T, "-o", markevery=[0], c=COLOURS[0], lw=0.7, ms=2)
                axes.set_aspect("equal", "datalim")
                axes.invert_yaxis()
            title = f"{format_label(one.reference)} → {format_label(one.hypothesis) or '–'}"
            axes.set_title(shorten(title, 13), size=6.5, pad=1)
            axes.set_axis_off()


def _mark(results: Iterable[Evaluation]) -> str:
    return SYNTHETIC_MARK * any(result.dataset.synthetic for result in results)


def _plain(label: Letters) -> Letters:
    """Numerals of any script by their values, since the figures' font has Latin ones only."""
    return tuple(str(int(name)) if len(name) == 1 and name.isdecimal() else name for name in label)


def write_benchmarks(results: Results, found: Collection[str], folder: ResultsFolder) -> Table:
    """`found` names the data sets that were at hand."""
    stem = folder.path / BENCHMARKS_NAME
    # A sample keeps its id in every seed, so it counts once towards intervals and tests.
    joined = {
        key: Predictions.join(seed.predictions for seed in seeds).pooled
        for key, seeds in results.items()
    }
    rates = {key: accuracy(predictions) for key, predictions in joined.items()}
    details = [_details(key[0], seeds, rates[key]) for key, seeds in results.items()]
    copies = {b.title: [one.id for one in seeds[0].copies] for (b, _), seeds in results.items()}
    folder.write_record(BENCHMARKS_NAME, {"results": details, "copies": copies})
    write_values(Path(f"{stem}-details.csv"), list(details[0]), (list(d.values()) for d in details))
    recipes: tuple[AirRecipe, ...] = get_args(AirRecipe)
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
    header, caveats = ["Test", *recipes, "p", "Published"], _benchmark_caveats(results)
    notes, caveats = _notes(ran, found), [summary, *caveats]
    table = Table(f"{_SUBJECT}.", header, rows, notes=notes, decimals=2, caveats=caveats)
    write_table(table, stem)

    systems = {str(recipe): [rates[b, recipe] for b in compared] for recipe in recipes}
    panel = Panel("Accuracy (%)", [benchmark.title for benchmark in compared], systems)
    mark = _mark([seeds[0] for seeds in results.values()])
    draw_rates([panel], Picture(stem, ONE_COLUMN, mark, " ".join([table.caption, *caveats])))
    for b in ran:
        name = "-".join(b.title.lower().replace(",", "").split())
        first = results[b, "improved"][0]
        note = " ".join([*_caveats(first, b.title), "First seed."])
        _draw_mistakes(first, Path(f"{stem}-mistakes", name), note)
    return table


def _details(benchmark: Benchmark, seeds: Sequence[Evaluation], rate: Rate) -> dict[str, Any]:
    first = seeds[0]
    length_not_given = Predictions.join(seed.length_not_given for seed in seeds)
    return {
        "test": benchmark.title,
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
        "note": " ".join(_caveats(first, benchmark.title)),
    }


def _benchmark_caveats(results: Results) -> list[str]:
    firsts = {key: seeds[0] for key, seeds in results.items()}
    marks = {
        "Training and test strokes are synthetic, and say nothing about real writing": [
            b for b, _ in firsts if b.test == SYNTHETIC
        ],
        "The improved recipe adds synthetic strokes to real training data": [
            b
            for (b, _), one in firsts.items()
            if one.card.generated_share and not one.card.synthetic
        ],
        f"Copies of training samples are left out, and listed in {BENCHMARKS_NAME}.json": [
            b for (b, _), one in firsts.items() if one.copies
        ],
        "Training and test may share writers": [
            b for b, _ in firsts if b.training == b.test != SYNTHETIC
        ],
        "Scans, not air-writing": [b for (b, _), one in firsts.items() if one.dataset.has_scans],
        "Our settings were tuned on the test data": [b for b, _ in firsts if b.test == "pendigits"],
        "Published figures are Rahman, Roy and Pal's, under their own protocol": [
            b for b, _ in firsts if b.published
        ],
    }
    titles = {mark: dict.fromkeys(b.title for b in marked) for mark, marked in marks.items()}
    return [f"{mark}: {'; '.join(own)}." for mark, own in titles.items() if own]


def _notes(ran: Collection[Benchmark], found: Collection[str]) -> list[str]:
    notes = ["p is from a paired test of the two recipes."]
    if "isi-air" in found:
        notes.append(
            "The strings, Leap digits and Pendigits are read by models trained on ISI-Air."
        )
    notes += [credit for name, credit in CREDITS.items() if name in found]
    if missing := [b.title for b in BENCHMARKS if b not in ran and b.test != SYNTHETIC]:
        notes.append(f"Not run, for want of data: {'; '.join(missing)}.")
    return notes
