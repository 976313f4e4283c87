"""Write the search over state counts."""

from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fsr.evaluation.published import AUTHORS_RECORDINGS, MEAN
from fsr.evaluation.results import Vocabulary
from fsr.evaluation.sweep import STATE_COUNTS, Curve, Sweep, system_name
from fsr.report import files
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.rates import WHISKERS
from fsr.report.style import FAINT, INK, ONE_COLUMN, SERIES, TWO_COLUMNS, Picture, figure
from fsr.report.tables import Cell, Table

_PUBLISHED = Table(
    f"State counts published in the paper, chosen on the test set of {AUTHORS_RECORDINGS}.",
    ["Network", *Vocabulary.FREE.published_states],
    [[vocabulary.value, *vocabulary.published_states.values()] for vocabulary in Vocabulary],
)
_ON_TEST: dict[str, Any] = {"marker": "x", "ms": 3.4, "mew": 1, "ls": "none"}
_FAIRLY: dict[str, Any] = {"marker": "o", "ms": 7, "mew": 1, "mfc": "none", "ls": "none"}


def write_sweep(sweep: Sweep, folder: ResultsFolder) -> Section:
    name, curves = sweep.name.stem, sweep.curves
    table = _choices(sweep, folder)
    folder.write_record(name, {"notes": table.notes, **files.findings(sweep.hard_cases)})

    extras = [_rates(sweep, vocabulary, folder) for vocabulary in Vocabulary]
    extras += [*files.write_contrasts(sweep.contrasts, name, folder), _PUBLISHED]
    chosen = {system_name(c.topology, n) for c in curves for one in c.choices for n in one.states}
    appendix = [*extras, *files.hard_case_tables(sweep.hard_cases, only=chosen)]
    files.write_table(table, folder.path / name, appendix, folder.corpus)
    systems = {
        f"{system_name(curve.topology, states)}, {curve.vocabulary.value}": predictions
        for curve in curves
        for states, predictions in curve.test.items()
    }
    files.write_appendices(name, folder, extras, _details(curves), systems)
    return Section(sweep.name.title, [table, *appendix], [_draw(sweep, folder)])


def _choices(sweep: Sweep, folder: ResultsFolder) -> Table:
    rows, first = [], sweep.curves[0]
    for curve in sweep.curves:
        row: list[Cell] = [curve.vocabulary.value, curve.topology]
        for choice in curve.choices:
            fewest, most = min(choice.states), max(choice.states)
            states = fewest if fewest == most else f"{fewest}–{most}"
            row += [states, choice.predictions.rate(curve.vocabulary.metric)]
        rows.append(row if curve.choices[1:] else [*row, None, None])
    if first.dev:
        method = "Choosing on the dev split does not."
    elif first.choices[1:]:
        method = "With no dev split, the second choice is made for each signer on the others."
    else:
        method = "A choice without it needs a dev split or a second signer, and there is neither."
    chosen = [choice.predictions for curve in sweep.curves for choice in curve.choices]
    notes = [
        "Mean letter rate over the free network, mean word accuracy with the dictionary.",
        files.INTERVALS,
        f"Choosing on the test set, as the paper does, flatters the rate. {method}",
        *files.warning_notes(sweep.hard_cases, chosen),
    ]
    fairly = f"States, on {first.fair_basis}"
    header = ["Network", "Topology", "States, on test", "Rate", fairly, "Rate"]
    csv_header = ["network", "topology", "states_chosen_on_test", "rate_chosen_on_test"]
    csv_header += ["states_chosen_without_test", "rate_chosen_without_test"]
    caption = f"The best number of states, and its test rate (%). {folder.source_note}"
    return Table(caption, header, rows, notes=notes, csv_header=csv_header)


def _rates(sweep: Sweep, vocabulary: Vocabulary, folder: ResultsFolder) -> Table:
    curves = sweep.over(vocabulary)
    return Table(
        f"{vocabulary.metric.title} {vocabulary.phrase}, by number of states. {folder.source_note}",
        ["States", *(curve.topology for curve in curves)],
        [[n, *(curve.test[n].rate(vocabulary.metric) for curve in curves)] for n in STATE_COUNTS],
        notes=[f"Means on the test set. {files.INTERVALS}"],
    )


def _details(curves: Sequence[Curve]) -> Iterator[dict[str, Cell]]:
    for curve in curves:
        system = {"network": curve.vocabulary.value, "topology": curve.topology}
        for split, systems in (("test", curve.test), ("dev", curve.dev)):
            for states, predictions in systems.items():
                for person, part in [*predictions.by_signer.items(), (MEAN, predictions)]:
                    details = files.details_of(part, curve.vocabulary.metric)
                    yield {**system, "states": states, "split": split, "person": person, **details}


def _draw(sweep: Sweep, folder: ResultsFolder) -> Picture:
    """Two panels, each under a strip of the choices."""
    stem, width = folder.path / sweep.name.stem, folder.figure_width or TWO_COLUMNS
    narrow = width == ONE_COLUMN
    caption = "Mean test rate by number of states, and the numbers chosen."
    picture = Picture(stem, width, f"{caption} {WHISKERS} {folder.source_note}", caption)
    with figure(picture, 5.6 if narrow else 3.0) as canvas:
        if narrow:
            grid = canvas.subplots(4, height_ratios=[1, 4.4] * 2).reshape(2, 2)
        else:
            grid = canvas.subplots(2, 2, height_ratios=[1, 4.4]).T
        for (strip, plot), vocabulary in zip(grid, Vocabulary, strict=True):
            _plot_rates(sweep.over(vocabulary), plot)
            _mark_choices(sweep.over(vocabulary), strip)
            strip.set_xlim(plot.get_xlim())
            strip.set_title(vocabulary.phrase.capitalize(), loc="left")
        handles = grid[0, 1].get_legend_handles_labels()[0]
        handles.append(Line2D([], [], c=INK, label="chosen on test", **_ON_TEST))
        if (first := sweep.curves[0]).choices[1:]:
            handles.append(Line2D([], [], c=INK, label=f"chosen on {first.fair_basis}", **_FAIRLY))
        columns = 2 if narrow else len(handles)
        canvas.legend(handles=handles, loc="outside upper right", ncols=columns, borderaxespad=0.1)
    return picture


def _plot_rates(curves: Sequence[Curve], axes: Axes) -> None:
    metric = curves[0].vocabulary.metric
    for curve, look, shift in zip(curves, SERIES, (-0.16, 0, 0.16), strict=False):
        counts = [states + shift for states in curve.test]
        rates = [predictions.rate(metric) for predictions in curve.test.values()]
        values, lows, highs = zip(*((r.value, r.low, r.high) for r in rates), strict=True)
        axes.vlines(counts, lows, highs, color=look.colour, alpha=0.6, linewidth=0.6)
        line: dict[str, Any] = {"marker": look.marker, "ls": look.line, "ms": 3.2, "mew": 0.25}
        axes.plot(counts, values, c=look.colour, mec=INK, label=curve.topology, **line)
    low, high = axes.get_ylim()
    axes.set_ylim(low, min(high, 100 + (100 - low) * 0.025))
    axes.set(xticks=STATE_COUNTS, xlabel="Emitting states", ylabel=metric.title)
    axes.locator_params(axis="y", nbins=7, steps=[1, 2, 5, 10])
    axes.grid(axis="y")


def _mark_choices(curves: Sequence[Curve], axes: Axes) -> None:
    for row, (curve, look) in enumerate(zip(curves, SERIES, strict=False)):
        axes.axhline(row, color=FAINT, linewidth=0.5, zorder=0)
        for choice, mark in zip(curve.choices, (_ON_TEST, _FAIRLY), strict=False):
            counts = sorted(set(choice.states))
            axes.plot(counts, [row] * len(counts), c=look.colour, clip_on=False, **mark)
    axes.set_yticks(range(len(curves)), [curve.topology for curve in curves])
    axes.set(xticks=STATE_COUNTS, ylim=(len(curves) - 0.5, -0.5))
    axes.tick_params(length=0, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.grid(axis="x")
