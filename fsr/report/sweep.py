"""Write the search over state counts."""

from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fsr.evaluation.results import Scoresheet
from fsr.experiments.published import AUTHORS_RECORDINGS, MEAN
from fsr.experiments.study import Network
from fsr.experiments.sweep import STATE_COUNTS, Choice, Curve, Sweep, system_name
from fsr.report import appendices
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.style import INK, ONE_COLUMN, SERIES, TWO_COLUMNS, Picture, figure
from fsr.report.tables import Cell, Table, write_latex, write_table

_ON_TEST = {"marker": "o", "ms": 8.5, "mfc": "none", "mec": INK, "mew": 0.8, "ls": "none"}
_FAIRLY = {**_ON_TEST, "marker": "D", "ms": 8}


def write_sweep(sweep: Sweep, folder: ResultsFolder) -> Section:
    name, curves = sweep.name, sweep.curves
    table = _choices(sweep, folder)
    folder.write_record(name, {"notes": table.notes, **appendices.findings(sweep.hard_cases)})

    extras = [*(_rates(curves, network, folder) for network in Network), _published()]
    write_latex(extras, folder.path / f"{name}-extras")
    chosen = {system_name(c.topology, n) for c in curves for one in _made(c) for n in one.states}
    appendix = [*extras, *appendices.hard_case_tables(sweep.hard_cases, only=chosen)]
    csv_header = ["network", "topology", "states_chosen_on_test", "rate_chosen_on_test"]
    csv_header += ["states_chosen_without_test", "rate_chosen_without_test"]
    write_table(table, folder.path / name, csv_header=csv_header, appendix=appendix)
    appendices.write_rows(list(_details(curves)), f"{name}-details", folder)
    sheets = {
        f"{system_name(curve.topology, states)}, {curve.network.value}": sheet
        for curve in curves
        for states, sheet in curve.test.items()
    }
    appendices.write_hypotheses(sheets, folder.path / f"{name}-hypotheses.csv")
    return Section("State search", [table, *appendix], [_draw(sweep, folder)])


def _made(curve: Curve) -> list[Choice]:
    return [choice for choice in (curve.chosen_on_test, curve.chosen_fairly) if choice]


def _basis(curve: Curve) -> str:
    return "dev" if curve.dev else "other signers"


def _choices(sweep: Sweep, folder: ResultsFolder) -> Table:
    def cells(choice: Choice | None, network: Network) -> list[Cell]:
        if choice is None:
            return [None, None]
        fewest, most = min(choice.states), max(choice.states)
        return [fewest if fewest == most else f"{fewest}–{most}", choice.sheet.rate(network.metric)]

    rows = [
        [
            *(curve.network.value, curve.topology),
            *cells(curve.chosen_on_test, curve.network),
            *cells(curve.chosen_fairly, curve.network),
        ]
        for curve in sweep.curves
    ]
    first = sweep.curves[0]
    if first.dev:
        method = "Choosing on the dev split does not."
    elif first.chosen_fairly:
        method = "With no dev split, the second choice is made for each signer on the others."
    else:
        method = "A choice without it needs a dev split or a second signer, and there is neither."
    notes = [
        "Mean letter rate over the free network, mean word accuracy with the dictionary.",
        appendices.INTERVALS,
        f"Choosing on the test set, as the paper does, flatters the rate. {method}",
        *appendices.warning_notes(
            sweep.hard_cases, [c.sheet for v in sweep.curves for c in _made(v)]
        ),
    ]
    header = [
        "Network",
        "Topology",
        "States, on test",
        "Rate",
        f"States, on {_basis(first)}",
        "Rate",
    ]
    caption = f"The best number of states, and its test rate (%). {folder.source_note}"
    return Table(caption, header, rows, notes=notes)


def _rates(curves: Sequence[Curve], network: Network, folder: ResultsFolder) -> Table:
    own = [curve for curve in curves if curve.network is network]
    return Table(
        f"{network.metric.title} {network.phrase}, by number of states. {folder.source_note}",
        ["States", *(curve.topology for curve in own)],
        [[n, *(curve.test[n].rate(network.metric) for curve in own)] for n in STATE_COUNTS],
        notes=[f"Means on the test set. {appendices.INTERVALS}"],
    )


def _published() -> Table:
    return Table(
        f"State counts published in the paper, chosen on the test set of {AUTHORS_RECORDINGS}.",
        ["Network", *Network.FREE.published_states],
        [[network.value, *network.published_states.values()] for network in Network],
    )


def _details(curves: Sequence[Curve]) -> Iterator[dict[str, Cell]]:
    def rows(sheet: Scoresheet, network: Network) -> Iterator[dict[str, Cell]]:
        for person, part in [*sheet.by_signer.items(), (MEAN, sheet)]:
            yield {"person": person, **appendices.details_of(part, network.metric)}

    for curve in curves:
        system = {"network": curve.network.value, "topology": curve.topology}
        for split, sheets in (("test", curve.test), ("dev", curve.dev)):
            for states, sheet in sheets.items():
                for row in rows(sheet, curve.network):
                    yield {**system, "states": states, "split": split, **row}


def _draw(sweep: Sweep, folder: ResultsFolder) -> Picture:
    stem, width = folder.path / sweep.name, folder.figure_width or TWO_COLUMNS
    shape, height = ((2, 1), 4.6) if width == ONE_COLUMN else ((1, 2), 2.7)
    caption = "Mean test rate by number of states."
    note = f"{caption} Bands are 95% intervals. {folder.source_note}"
    with figure(stem, width, height, note) as canvas:
        for axes, network in zip(canvas.subplots(*shape), Network, strict=True):
            _plot([curve for curve in sweep.curves if curve.network is network], axes)
        handles = canvas.axes[0].get_legend_handles_labels()[0]
        handles.append(Line2D([], [], label="chosen on test", **_ON_TEST))
        if sweep.curves[0].chosen_fairly:
            handles.append(Line2D([], [], label=f"chosen on {_basis(sweep.curves[0])}", **_FAIRLY))
        columns = 2 if width == ONE_COLUMN else len(handles)
        canvas.legend(handles=handles, loc="outside upper center", ncols=columns, borderaxespad=0.1)
    return Picture(stem, caption)


def _plot(curves: Sequence[Curve], axes: Axes) -> None:
    network = curves[0].network
    for curve, look in zip(curves, SERIES, strict=False):
        rates = {states: sheet.rate(network.metric) for states, sheet in curve.test.items()}
        values, lows, highs = zip(*((r.value, r.low, r.high) for r in rates.values()), strict=True)
        axes.fill_between(list(rates), lows, highs, color=look.colour, alpha=0.16, linewidth=0)
        line = {"marker": look.marker, "ls": look.line, "ms": 3.2, "mec": INK, "mew": 0.25}
        axes.plot(list(rates), values, c=look.colour, label=curve.topology, clip_on=False, **line)
        for choice, mark in zip(_made(curve), (_ON_TEST, _FAIRLY), strict=False):
            counts = sorted(set(choice.states))
            axes.plot(counts, [rates[n].value for n in counts], clip_on=False, zorder=3, **mark)
    low, high = axes.get_ylim()
    axes.set_ylim(low, min(high, 100 + (100 - low) * 0.04))
    axes.set(xticks=STATE_COUNTS, xlabel="Emitting states", ylabel=network.metric.title)
    axes.locator_params(axis="y", nbins=7, steps=[1, 2, 5, 10])
    axes.set_title(network.phrase.capitalize(), loc="left")
    axes.grid(axis="y")
