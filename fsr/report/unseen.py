"""Write the results of signers who have no training recordings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from fsr.evaluation import published
from fsr.evaluation.predictions import Contrast, Predictions, contrast_pairs
from fsr.experiments.study import Network
from fsr.experiments.unseen import Condition, Unseen
from fsr.report import appendices
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.rates import Panel, draw_rates
from fsr.report.style import ONE_COLUMN, Picture
from fsr.report.tables import Cell, Table, write_table
from fsr.text.letters import Letters

_Sheets = Mapping[Condition, Mapping[str, Predictions]]


def write_unseen(result: Unseen, folder: ResultsFolder) -> Section:
    """Tables 4 to 6 share these files, so rows that another of them has written are kept."""
    name = result.name
    merged = {**_recall(result, folder.record_of_same_run(name)), **result.sheets}
    order = sorted(merged, key=lambda key: (key[0] is not Network.FREE, key[1] is not None))
    sheets = {condition: merged[condition] for condition in order}
    folder.write_record(name, {**appendices.findings(result.hard_cases), "rows": _store(sheets)})

    named = {
        _system_name(system, condition): sheet
        for condition, systems in sheets.items()
        for system, sheet in systems.items()
    }
    table = _table(sheets, appendices.warning_notes(result.hard_cases, named.values()), folder)
    theirs = []
    if (Network.DICTIONARY, None) in sheets:
        theirs.append(appendices.published_table(published.UNSEEN_SIGNER, "Person"))
    extras = appendices.write_extras(list(_contrasts(sheets, named)), theirs, name, folder)
    appendix = [*appendices.hard_case_tables(result.hard_cases), *extras]
    csv_header = ["person", "network", "training", *table.header[3:]]
    write_table(
        table, folder.path / name, csv_header=csv_header, appendix=appendix, corpus=folder.corpus
    )
    appendices.write_rows(list(_details(sheets)), f"{name}-details", folder)
    appendices.write_hypotheses(named, folder.path / f"{name}-hypotheses.csv")
    return Section("Unseen signers", [table, *appendix], [_draw(sheets, name, folder)])


def _training(without: str | None) -> str:
    return "all signers" if without is None else f"without {without}"


def _system_name(system: str, condition: Condition) -> str:
    network, without = condition
    return f"{system}, {network.value}, {_training(without)}"


def _contrasts(sheets: _Sheets, named: Mapping[str, Predictions]) -> Iterator[Contrast]:
    """Between the fully trained systems, and of each against itself with a signer left out."""
    for network in dict.fromkeys(network for network, _ in sheets):
        whole = {system: _system_name(system, (network, None)) for system in sheets[network, None]}
        pairs = list(combinations(whole.values(), 2))
        for condition in (key for key in sheets if key[0] is network and key[1] is not None):
            pairs += [(_system_name(system, condition), name) for system, name in whole.items()]
        yield from contrast_pairs(named, pairs, network.metric)


def _any_sheet(sheets: _Sheets) -> Predictions:
    return next(sheet for systems in sheets.values() for sheet in systems.values())


def _table(sheets: _Sheets, warnings: list[str], folder: ResultsFolder) -> Table:
    rows: list[list[Cell]] = [
        [
            *(signer, network.value, _training(without)),
            *(sheet.by_signer[signer].rate(network.metric) for sheet in systems.values()),
        ]
        for signer in _any_sheet(sheets).by_signer
        for (network, without), systems in sheets.items()
    ]
    networks = dict.fromkeys(network for network, _ in sheets)
    metrics = [f"{network.metric.value.capitalize()} {network.phrase}." for network in networks]
    return Table(
        f"Signers who have no training recordings (%). {folder.source_note}",
        ["Person", "Network", "Training", *next(iter(sheets.values()))],
        rows,
        notes=[*metrics, appendices.INTERVALS, *warnings],
    )


def _details(sheets: _Sheets) -> Iterator[dict[str, Cell]]:
    for (network, without), systems in sheets.items():
        for system, sheet in systems.items():
            for signer, own in sheet.by_signer.items():
                condition = {"network": network.value, "training": _training(without)}
                details = appendices.details_of(own, network.metric)
                yield {"system": system, "person": signer, **condition, **details}


def _draw(sheets: _Sheets, name: str, folder: ResultsFolder) -> Picture:
    panels = []
    for network in dict.fromkeys(network for network, _ in sheets):
        rows = {without: systems for (its, without), systems in sheets.items() if its is network}
        rates = {
            system: [row[system].rate(network.metric) for row in rows.values()]
            for system in rows[None]
        }
        labels = [_training(without) for without in rows]
        panels.append(Panel(network.metric.title, labels, rates, network.phrase.capitalize()))
    signers = list(_any_sheet(sheets).by_signer)
    who = f"Unseen signer {signers[0]}" if len(signers) == 1 else "Mean of the unseen signers"
    caption = f"{who}, by who recorded the training set."
    note = f"{caption} {appendices.WHISKERS} {folder.source_note}"
    draw_rates(panels, folder.path / name, folder.figure_width or ONE_COLUMN, note)
    return Picture(folder.path / name, caption)


def _store(sheets: _Sheets) -> list[dict[str, Any]]:
    return [
        {
            "network": network.value,
            "without": without,
            "hypotheses": {
                system: [" ".join(answer.hypothesis) for answer in sheet]
                for system, sheet in systems.items()
            },
        }
        for (network, without), systems in sheets.items()
    ]


def _recall(result: Unseen, record: Mapping[str, Any]) -> _Sheets:
    """The record is of the same corpus, so its hypotheses are in the order of today's answers."""
    answers = _any_sheet(result.sheets)

    def sheet(stored: list[str]) -> Predictions:
        hypotheses: list[Letters] = [tuple(letters.split()) for letters in stored]
        pairs = zip(answers, hypotheses, strict=True)
        return Predictions(tuple(replace(answer, hypothesis=then) for answer, then in pairs))

    return {
        (Network(row["network"]), row["without"]): {
            system: sheet(stored) for system, stored in row["hypotheses"].items()
        }
        for row in record.get("rows", ())
    }
