"""Write the results of signers who have no training recordings."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple
from itertools import combinations
from typing import Any

from fsr.evaluation import published
from fsr.evaluation.predictions import Contrast, Prediction, Predictions, contrast_pairs
from fsr.evaluation.results import Condition, Unseen, Vocabulary
from fsr.report import appendices
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.rates import Panel, draw_rates
from fsr.report.style import ONE_COLUMN, Picture
from fsr.report.tables import Cell, Table, write_table

_Conditions = Mapping[Condition, Mapping[str, Predictions]]


def write_unseen(result: Unseen, folder: ResultsFolder) -> Section:
    """Tables 4 to 6 share these files, so rows that another of them has written are kept."""
    name = result.name.stem
    merged = {**_recall(folder.record_of_same_run(name)), **result.conditions}
    order = sorted(merged, key=lambda key: (key[0] is not Vocabulary.FREE, key[1] is not None))
    conditions = {condition: merged[condition] for condition in order}
    folder.write_record(
        name, {**appendices.findings(result.hard_cases), "rows": _store(conditions)}
    )

    named = {
        _system_name(system, condition): predictions
        for condition, systems in conditions.items()
        for system, predictions in systems.items()
    }
    table = _table(conditions, appendices.warning_notes(result.hard_cases, named.values()), folder)
    theirs = []
    if (Vocabulary.DICTIONARY, None) in conditions:
        theirs.append(appendices.published_table(published.UNSEEN_SIGNER, "Person"))
    extras = appendices.write_extras(list(_contrasts(conditions, named)), theirs, name, folder)
    appendix = [*appendices.hard_case_tables(result.hard_cases), *extras]
    csv_header = ["person", "network", "training", *table.header[3:]]
    write_table(
        table, folder.path / name, csv_header=csv_header, appendix=appendix, corpus=folder.corpus
    )
    appendices.write_rows(list(_details(conditions)), f"{name}-details", folder)
    appendices.write_hypotheses(named, folder.path / f"{name}-hypotheses.csv")
    return Section(result.name.title, [table, *appendix], [_draw(conditions, name, folder)])


def _training(without: str | None) -> str:
    return "all signers" if without is None else f"without {without}"


def _system_name(system: str, condition: Condition) -> str:
    vocabulary, without = condition
    return f"{system}, {vocabulary.value}, {_training(without)}"


def _contrasts(conditions: _Conditions, named: Mapping[str, Predictions]) -> Iterator[Contrast]:
    """Between the fully trained systems, and of each against itself with a signer left out."""
    for vocabulary in dict.fromkeys(vocabulary for vocabulary, _ in conditions):
        whole = {
            system: _system_name(system, (vocabulary, None))
            for system in conditions[vocabulary, None]
        }
        pairs = list(combinations(whole.values(), 2))
        for condition in (key for key in conditions if key[0] is vocabulary and key[1] is not None):
            pairs += [(_system_name(system, condition), name) for system, name in whole.items()]
        yield from contrast_pairs(named, pairs, vocabulary.metric)


def _any_system(conditions: _Conditions) -> Predictions:
    return next(predictions for systems in conditions.values() for predictions in systems.values())


def _table(conditions: _Conditions, warnings: list[str], folder: ResultsFolder) -> Table:
    rows: list[list[Cell]] = [
        [
            *(signer, vocabulary.value, _training(without)),
            *(
                predictions.by_signer[signer].rate(vocabulary.metric)
                for predictions in systems.values()
            ),
        ]
        for signer in _any_system(conditions).by_signer
        for (vocabulary, without), systems in conditions.items()
    ]
    vocabularies = dict.fromkeys(vocabulary for vocabulary, _ in conditions)
    metrics = [
        f"{vocabulary.metric.value.capitalize()} {vocabulary.phrase}."
        for vocabulary in vocabularies
    ]
    return Table(
        f"Signers who have no training recordings (%). {folder.source_note}",
        ["Person", "Network", "Training", *next(iter(conditions.values()))],
        rows,
        notes=[*metrics, appendices.INTERVALS, *warnings],
    )


def _details(conditions: _Conditions) -> Iterator[dict[str, Cell]]:
    for (vocabulary, without), systems in conditions.items():
        for system, predictions in systems.items():
            for signer, own in predictions.by_signer.items():
                condition = {"network": vocabulary.value, "training": _training(without)}
                details = appendices.details_of(own, vocabulary.metric)
                yield {"system": system, "person": signer, **condition, **details}


def _draw(conditions: _Conditions, name: str, folder: ResultsFolder) -> Picture:
    panels = []
    for vocabulary in dict.fromkeys(vocabulary for vocabulary, _ in conditions):
        rows = {
            without: systems for (its, without), systems in conditions.items() if its is vocabulary
        }
        rates = {
            system: [row[system].rate(vocabulary.metric) for row in rows.values()]
            for system in rows[None]
        }
        labels = [_training(without) for without in rows]
        panels.append(Panel(vocabulary.metric.title, labels, rates, vocabulary.phrase.capitalize()))
    signers = list(_any_system(conditions).by_signer)
    who = f"Unseen signer {signers[0]}" if len(signers) == 1 else "Mean of the unseen signers"
    caption = f"{who}, by who recorded the training set."
    note = f"{caption} {appendices.WHISKERS} {folder.source_note}"
    draw_rates(panels, folder.path / name, folder.figure_width or ONE_COLUMN, note)
    return Picture(folder.path / name, caption)


def _store(conditions: _Conditions) -> list[dict[str, Any]]:
    return [
        {
            "network": vocabulary.value,
            "without": without,
            "predictions": {system: list(map(astuple, own)) for system, own in systems.items()},
        }
        for (vocabulary, without), systems in conditions.items()
    ]


def _recall(record: Mapping[str, Any]) -> _Conditions:
    return {
        (Vocabulary(row["network"]), row["without"]): {
            system: Predictions(Prediction(a, b, tuple(c), tuple(d)) for a, b, c, d, _ in stored)
            for system, stored in row["predictions"].items()
        }
        for row in record.get("rows", ())
    }
