"""Write one of Tables 2 to 7, with its figures and appendices."""

from collections.abc import Iterator
from functools import partial

from fsr.evaluation.intervals import Rate
from fsr.evaluation.predictions import Metric
from fsr.evaluation.published import DEVIATION, MEAN
from fsr.evaluation.results import Comparison
from fsr.report import files
from fsr.report.confusions import draw_confusions
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.rates import WHISKERS, Panel, draw_ablation, draw_rates
from fsr.report.style import ONE_COLUMN, Picture
from fsr.report.tables import Cell, Table

_Rates = dict[str, list[Rate]]
"""For each system, the signers' rates and then their mean."""


def write_comparison(result: Comparison, folder: ResultsFolder) -> Section:
    heading, name = result.heading, result.heading.name.stem
    rates = {
        system: [part.rate(heading.metric) for part in (*own.by_signer.values(), own)]
        for system, own in result.systems.items()
    }
    table, details = _main_table(result, rates, folder), list(_details(result))
    pooled = {row["system"]: row["letter_accuracy"] for row in details if row["person"] == MEAN}
    about = {"metric": heading.metric.value, "systems": list(rates), "letter_accuracy": pooled}
    folder.write_record(name, {**about, "notes": table.notes, **files.findings(result.hard_cases)})

    extras = files.write_contrasts(result.contrasts, name, folder)
    if theirs := heading.published:
        extras.append(files.published_table(theirs, table.header[0], system_rows=heading.ablation))
    appendix = [*files.hard_case_tables(result.hard_cases), *extras]
    files.write_table(table, folder.path / name, appendix)
    files.write_appendices(name, folder, extras, details, result.systems)

    pictures = [_draw_rates(result, rates, folder)]
    if not heading.ablation:
        pictures.append(_write_confusions(result, folder))
    return Section(heading.name.title, [table, *appendix], pictures)


def _main_table(result: Comparison, rates: _Rates, folder: ResultsFolder) -> Table:
    heading, persons = result.heading, [*result.signers, MEAN]
    warnings = files.warning_notes(result.hard_cases, result.systems.values())
    notes = [files.INTERVALS, *heading.notes, *warnings]
    table = partial(Table, f"{heading.caption}. {folder.source_note}", notes=notes)
    if heading.ablation:
        by_system: list[list[Cell]] = [[system, *row] for system, row in rates.items()]
        return table(["Features", *persons], by_system, csv_header=["features", *persons])
    *rows, means = zip(persons, *rates.values(), strict=True)
    deviations = [DEVIATION, *(own.deviation(heading.metric) for own in result.systems.values())]
    return table(["Person", *rates], rows, [means, deviations], csv_header=["person", *rates])


def _details(result: Comparison) -> Iterator[dict[str, Cell]]:
    metric, published = result.heading.metric, result.heading.published
    for system, own in result.systems.items():
        parts = [*own.by_signer.items(), (MEAN, own)]
        cells = [(person, files.details_of(part, metric)) for person, part in parts]
        if not result.heading.ablation:
            cells.append((DEVIATION, {"metric": metric.value, "rate": own.deviation(metric)}))
        for person, details in cells:
            value = published.value(system, person) if published else None
            on = published.measured_on if published and value is not None else None
            theirs = {"published": value, "published_on": on}
            yield {"system": system, "person": person, **details, **theirs}


def _draw_rates(result: Comparison, rates: _Rates, folder: ResultsFolder) -> Picture:
    heading, axis = result.heading, result.heading.metric.title
    stem, width = folder.path / heading.name.stem, folder.figure_width or ONE_COLUMN
    caption = "Rates by feature set." if heading.ablation else "Rates by signer."
    picture = Picture(stem, width, f"{heading.caption}. {WHISKERS} {folder.source_note}", caption)
    if heading.ablation:
        means = {system: row[-1] for system, row in rates.items()}
        signers = {
            signer: [row[index].value for row in rates.values()]
            for index, signer in enumerate(result.signers)
        }
        draw_ablation(axis, means, signers, picture)
    else:
        draw_rates([Panel(axis, [*result.signers, MEAN], rates)], picture)
    return picture


def _write_confusions(result: Comparison, folder: ResultsFolder) -> Picture:
    """The counts of every system, and a picture of the best one's."""
    metric, name = result.heading.metric, f"{result.heading.name.stem}-confusions"
    confusions = {system: own.confusions(metric) for system, own in result.systems.items()}
    rows: list[dict[str, Cell]] = [
        {"system": system, "reference": reference, "hypothesis": hypothesis, "count": count}
        for system, found in confusions.items()
        for (reference, hypothesis), count in sorted(found.items())
    ]
    files.write_rows(rows, name, folder)
    unit, missing = ("Letter", "del.") if metric is Metric.LETTERS else ("Word", "none")
    caption = f"{unit} confusions of {result.best} {result.heading.condition}."
    note = f"{caption} {folder.source_note}"
    picture = Picture(folder.path / name, folder.figure_width or 0, note, caption)
    draw_confusions(confusions[result.best], picture, missing=missing)
    return picture
