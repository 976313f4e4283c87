"""The result of testing one air-writing model."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fsr import __version__
from fsr.air.data import Dataset
from fsr.air.data.samples import is_scan, writers_of
from fsr.air.evaluation import Evaluation, Trial
from fsr.evaluation.intervals import Rate, estimate_rate
from fsr.evaluation.metrics import Confusions
from fsr.report.confusions import draw_confusions
from fsr.report.folder import ResultsFolder
from fsr.report.style import ONE_COLUMN, SERIES, figure, shorten
from fsr.report.tables import Row, Table, write_table, write_values
from fsr.text.letters import format_label

NAME = "air"
_ERROR_COLUMNS, _MOST_ERRORS = 6, 36


def provenance_of(datasets: Sequence[Dataset], settings: dict[str, Any]) -> dict[str, Any]:
    """What `ResultsFolder` needs in order to tell these results from others."""
    return {
        "corpus": {
            "name": ", ".join(dataset.name for dataset in datasets),
            "synthetic": all(dataset.synthetic for dataset in datasets),
            "recordings": sum(len(dataset.samples) for dataset in datasets),
            "fingerprint": "+".join(dataset.fingerprint for dataset in datasets),
        },
        "settings": settings,
        "versions": {"fsr": __version__, "torch": version("torch")},
    }


def accuracy_of(trials: Sequence[Trial]) -> Rate:
    """Trials of one sample, as by several seeds, count as one towards the interval."""
    return estimate_rate([t.right for t in trials], units=[t.sample.path for t in trials])


def unprompted_accuracy_of(trials: Sequence[Trial]) -> Rate:
    """Of the readings as they stand, which may be strings or rejections."""
    return estimate_rate([trial.reading.digits == trial.reference for trial in trials])


def accuracy_without_copies(trials: Sequence[Trial]) -> float | None:
    unseen = [trial for trial in trials if not trial.copied]
    return accuracy_of(unseen).value if unseen else None


def write_evaluation(result: Evaluation, folder: ResultsFolder) -> Table:
    trials, card = result.trials, result.card
    accuracy = accuracy_of(trials)
    unseen = [trial for trial in trials if not trial.copied]
    unprompted = unprompted_accuracy_of(trials)
    folder.write_record(
        NAME,
        {
            "accuracy": accuracy.value,
            "interval": [accuracy.low, accuracy.high],
            "samples": len(trials),
            "accuracy_length_not_given": unprompted.value,
            "accuracy_without_copies": accuracy_without_copies(trials),
            "copies": [trial.sample.path for trial in trials if trial.copied],
            "shared_writers": result.shared_writers,
            "model": card.model_dump(exclude={"digests"}),
        },
    )

    groups: dict[str, list[Trial]] = {
        f"Writer {writer}": [] for writer in writers_of(trial.sample for trial in trials)
    }
    for trial in trials:
        if trial.sample.writer:
            groups[f"Writer {trial.sample.writer}"].append(trial)
    if result.has_strings:
        for length in sorted({len(trial.reference) for trial in trials}):
            groups[f"Length {length}"] = [t for t in trials if len(t.reference) == length]
    summary: list[Row] = [["All", len(trials), accuracy]]
    if 0 < len(unseen) < len(trials):
        summary.append(["Without copies", len(unseen), accuracy_of(unseen)])
    if not result.has_strings:
        summary.append(["Not told that each is one digit", len(trials), unprompted])
    rows: list[Row] = [[title, len(group), accuracy_of(group)] for title, group in groups.items()]
    source = f"Tested on {folder.corpus}. Recipe: {card.recipe}, trained on {card.training}."
    table = Table(
        "Air-written numerals: accuracy (%) with 95% intervals.",
        ["Samples", "Count", "Accuracy"],
        rows or summary,
        summary if rows else (),
        [source, *_cautions(result)],
        decimals=2,
    )
    write_table(table, folder.path / NAME)
    write_values(
        folder.path / f"{NAME}-hypotheses.csv",
        ["path", "writer", "reference", "hypothesis", "reading", "confidence", "copy"],
        (
            [
                *(t.sample.path, t.sample.writer),
                *(format_label(t.reference), format_label(t.hypothesis)),
                *(t.reading.text, t.reading.confidence, int(t.copied)),
            ]
            for t in trials
        ),
    )
    draw_mistakes(trials, folder.path / NAME, source)
    return table


def draw_mistakes(trials: Sequence[Trial], stem: Path, note: str) -> None:
    """`stem`-confusions, and as `stem` itself a gallery of the misread samples."""
    pairs = [(_plain(trial.reference), _plain(trial.hypothesis)) for trial in trials]
    confusions = stem.with_name(f"{stem.name}-confusions")
    draw_confusions(Confusions.of_sequences(pairs), confusions, note, rows="Written")

    wrong = [(t, *pair) for t, pair in zip(trials, pairs, strict=True) if not t.right]
    shown = wrong[:: max(1, -(-len(wrong) // _MOST_ERRORS))]
    rows = max(1, -(-len(shown) // _ERROR_COLUMNS))
    note = f"{len(shown)} of the {len(wrong)} misread samples, as written → read. {note}"
    with figure(stem, ONE_COLUMN, 0.65 * rows, note) as canvas:
        if not shown:  # matplotlib warns of a figure without axes.
            canvas.add_subplot().set_axis_off()
        for place, (trial, meant, read) in enumerate(shown, start=1):
            axes = canvas.add_subplot(rows, _ERROR_COLUMNS, place)
            writing = trial.sample.writing
            if is_scan(writing):
                axes.imshow(writing, cmap="gray_r")
            else:
                axes.plot(*writing.T, "-o", markevery=[0], c=SERIES[0].colour, lw=0.7, ms=2)
                axes.set_aspect("equal", "datalim")
                axes.invert_yaxis()
            title = f"{format_label(meant)} → {format_label(read) or '–'}"
            axes.set_title(shorten(title, 13), size=6.5, pad=1)
            axes.set_axis_off()


def _plain(label: Sequence[str]) -> list[str]:
    """Numerals of any script by their values, since the figures' font has Latin ones only."""
    return [str(int(digit)) if len(digit) == 1 and digit.isdecimal() else digit for digit in label]


def _cautions(result: Evaluation) -> list[str]:
    notes = []
    if copies := [trial.sample.path for trial in result.trials if trial.copied]:
        notes.append(f"Test samples that copy training samples: {len(copies)}, as {copies[0]}.")
    writers = ", ".join(result.shared_writers)
    if writers and result.is_home:
        notes.append(f"Not writer-independent: {writers} also wrote training samples.")
    elif writers:
        notes.append(f"Not writer-independent, if {writers} are the training writers so named.")
    if result.is_home and not result.card.writers and not result.dataset.synthetic:
        notes.append("The writers are unknown, so training and test may share them.")
    if result.better_axes:
        notes.append(f"These strokes look flipped. Test again with {result.better_axes} toggled.")
    return notes
