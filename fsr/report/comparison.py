"""Write one of Tables 2 to 7, with its figures and appendices."""

from collections.abc import Iterator

from fsr.evaluation.intervals import Rate
from fsr.evaluation.predictions import Metric
from fsr.evaluation.published import DEVIATION, MEAN
from fsr.evaluation.results import Comparison
from fsr.report import appendices
from fsr.report.confusions import draw_confusions
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.rates import Panel, draw_ablation, draw_rates
from fsr.report.style import ONE_COLUMN, Picture
from fsr.report.tables import Cell, Table, write_table


def write_comparison(result: Comparison, folder: ResultsFolder) -> Section:
    heading, name = result.heading, result.heading.name.stem
    table = _main_table(result, folder)
    about = {
        "metric": heading.metric.value,
        "systems": list(result.systems),
        "letter_accuracy": {
            system: appendices.details_of(own, heading.metric)["letter_accuracy"]
            for system, own in result.systems.items()
        },
        "notes": table.notes,
    }
    folder.write_record(name, {**about, **appendices.findings(result.hard_cases)})

    theirs = []
    if heading.published:
        first, rows = table.header[0], heading.ablation
        theirs.append(appendices.published_table(heading.published, first, system_rows=rows))
    extras = appendices.write_extras(result.contrasts, theirs, name, folder)
    appendix = [*appendices.hard_case_tables(result.hard_cases), *extras]
    csv_header = ["features" if heading.ablation else "person", *table.header[1:]]
    write_table(table, folder.path / name, csv_header=csv_header, appendix=appendix)
    appendices.write_rows(list(_details(result)), f"{name}-details", folder)
    appendices.write_hypotheses(result.systems, folder.path / f"{name}-hypotheses.csv")

    pictures = [_draw_rates(result, folder)]
    if not heading.ablation:
        pictures.append(_write_confusions(result, folder))
    return Section(heading.name.title, [table, *appendix], pictures)


def _rates(result: Comparison) -> dict[str, list[Rate]]:
    """For each system, the signers' rates and then their mean."""
    return {
        system: [
            part.rate(result.heading.metric)
            for part in (*predictions.by_signer.values(), predictions)
        ]
        for system, predictions in result.systems.items()
    }


def _main_table(result: Comparison, folder: ResultsFolder) -> Table:
    heading, rates = result.heading, _rates(result)
    caption = f"{heading.caption}. {folder.source_note}"
    warnings = appendices.warning_notes(result.hard_cases, result.systems.values())
    notes = [appendices.INTERVALS, *heading.notes, *warnings]
    persons = [*result.signers, MEAN]
    if heading.ablation:
        by_system: list[list[Cell]] = [[system, *row] for system, row in rates.items()]
        return Table(caption, ["Features", *persons], by_system, notes=notes)
    *rows, means = zip(persons, *rates.values(), strict=True)
    deviations = [predictions.deviation(heading.metric) for predictions in result.systems.values()]
    return Table(caption, ["Person", *rates], rows, [means, [DEVIATION, *deviations]], notes)


def _details(result: Comparison) -> Iterator[dict[str, Cell]]:
    metric, published = result.heading.metric, result.heading.published
    for system, predictions in result.systems.items():
        parts = [*predictions.by_signer.items(), (MEAN, predictions)]
        cells = [(person, appendices.details_of(part, metric)) for person, part in parts]
        if not result.heading.ablation:
            cells.append(
                (DEVIATION, {"metric": metric.value, "rate": predictions.deviation(metric)})
            )
        for person, details in cells:
            value = published.value(system, person) if published else None
            on = published.measured_on if published and value is not None else None
            yield {
                "system": system,
                "person": person,
                **details,
                "published": value,
                "published_on": on,
            }


def _draw_rates(result: Comparison, folder: ResultsFolder) -> Picture:
    heading, rates = result.heading, _rates(result)
    stem, width = folder.path / heading.name.stem, folder.figure_width or ONE_COLUMN
    note = f"{heading.caption}. {appendices.WHISKERS} {folder.source_note}"
    axis = heading.metric.title
    if heading.ablation:
        means = {system: row[-1] for system, row in rates.items()}
        signers = {
            signer: [row[index].value for row in rates.values()]
            for index, signer in enumerate(result.signers)
        }
        draw_ablation(axis, means, signers, stem, width, note)
        return Picture(stem, "Rates by feature set.")
    draw_rates([Panel(axis, [*result.signers, MEAN], rates)], stem, width, note)
    return Picture(stem, "Rates by signer.")


def _write_confusions(result: Comparison, folder: ResultsFolder) -> Picture:
    """The counts of every system, and a picture of the best one's."""
    metric, name = result.heading.metric, f"{result.heading.name.stem}-confusions"
    confusions = {
        system: predictions.confusions(metric) for system, predictions in result.systems.items()
    }
    rows: list[dict[str, Cell]] = [
        {"system": system, "reference": reference, "hypothesis": hypothesis, "count": count}
        for system, found in confusions.items()
        for (reference, hypothesis), count in sorted(found.counts.items())
    ]
    appendices.write_rows(rows, name, folder)
    unit, missing = ("Letter", "del.") if metric is Metric.LETTERS else ("Word", "none")
    caption = f"{unit} confusions of {result.best} {result.heading.condition}."
    note = f"{caption} {folder.source_note}"
    stem = folder.path / name
    draw_confusions(confusions[result.best], stem, note, missing=missing, width=folder.figure_width)
    return Picture(stem, caption)
