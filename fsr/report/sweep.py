"""Write the search over state counts."""

from collections.abc import Iterator, Sequence

from fsr.evaluation.predictions import Predictions
from fsr.evaluation.published import AUTHORS_RECORDINGS, MEAN
from fsr.evaluation.results import Vocabulary
from fsr.evaluation.sweep import STATE_COUNTS, Choice, Curve, Sweep, system_name
from fsr.report import appendices
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.sweep_figure import draw_sweep
from fsr.report.tables import Cell, Table, write_latex, write_table


def write_sweep(sweep: Sweep, folder: ResultsFolder) -> Section:
    name, curves = sweep.name.stem, sweep.curves
    table = _choices(sweep, folder)
    folder.write_record(name, {"notes": table.notes, **appendices.findings(sweep.hard_cases)})

    tests = appendices.write_contrasts(sweep.contrasts, name, folder)
    extras = [
        *(_rates(curves, vocabulary, folder) for vocabulary in Vocabulary),
        tests,
        _published(),
    ]
    write_latex(extras, folder.path / f"{name}-extras")
    chosen = {system_name(c.topology, n) for c in curves for one in c.choices for n in one.states}
    appendix = [*extras, *appendices.hard_case_tables(sweep.hard_cases, only=chosen)]
    csv_header = ["network", "topology", "states_chosen_on_test", "rate_chosen_on_test"]
    csv_header += ["states_chosen_without_test", "rate_chosen_without_test"]
    write_table(
        table, folder.path / name, csv_header=csv_header, appendix=appendix, corpus=folder.corpus
    )
    appendices.write_rows(list(_details(curves)), f"{name}-details", folder)
    systems = {
        f"{system_name(curve.topology, states)}, {curve.vocabulary.value}": predictions
        for curve in curves
        for states, predictions in curve.test.items()
    }
    appendices.write_hypotheses(systems, folder.path / f"{name}-hypotheses.csv")
    return Section(sweep.name.title, [table, *appendix], [draw_sweep(sweep, folder)])


def _choices(sweep: Sweep, folder: ResultsFolder) -> Table:
    def cells(choice: Choice | None, vocabulary: Vocabulary) -> list[Cell]:
        if choice is None:
            return [None, None]
        fewest, most = min(choice.states), max(choice.states)
        return [
            fewest if fewest == most else f"{fewest}–{most}",
            choice.predictions.rate(vocabulary.metric),
        ]

    rows = [
        [
            *(curve.vocabulary.value, curve.topology),
            *cells(curve.chosen_on_test, curve.vocabulary),
            *cells(curve.chosen_fairly, curve.vocabulary),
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
            sweep.hard_cases, [c.predictions for v in sweep.curves for c in v.choices]
        ),
    ]
    header = [
        "Network",
        "Topology",
        "States, on test",
        "Rate",
        f"States, on {first.fair_basis}",
        "Rate",
    ]
    caption = f"The best number of states, and its test rate (%). {folder.source_note}"
    return Table(caption, header, rows, notes=notes)


def _rates(curves: Sequence[Curve], vocabulary: Vocabulary, folder: ResultsFolder) -> Table:
    own = [curve for curve in curves if curve.vocabulary is vocabulary]
    return Table(
        f"{vocabulary.metric.title} {vocabulary.phrase}, by number of states. {folder.source_note}",
        ["States", *(curve.topology for curve in own)],
        [[n, *(curve.test[n].rate(vocabulary.metric) for curve in own)] for n in STATE_COUNTS],
        notes=[f"Means on the test set. {appendices.INTERVALS}"],
    )


def _published() -> Table:
    return Table(
        f"State counts published in the paper, chosen on the test set of {AUTHORS_RECORDINGS}.",
        ["Network", *Vocabulary.FREE.published_states],
        [[vocabulary.value, *vocabulary.published_states.values()] for vocabulary in Vocabulary],
    )


def _details(curves: Sequence[Curve]) -> Iterator[dict[str, Cell]]:
    def rows(predictions: Predictions, vocabulary: Vocabulary) -> Iterator[dict[str, Cell]]:
        for person, part in [*predictions.by_signer.items(), (MEAN, predictions)]:
            yield {"person": person, **appendices.details_of(part, vocabulary.metric)}

    for curve in curves:
        system = {"network": curve.vocabulary.value, "topology": curve.topology}
        for split, systems in (("test", curve.test), ("dev", curve.dev)):
            for states, predictions in systems.items():
                for row in rows(predictions, curve.vocabulary):
                    yield {**system, "states": states, "split": split, **row}
