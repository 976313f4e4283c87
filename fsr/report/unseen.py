"""Write the results of signers who have no training recordings."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple
from itertools import combinations, groupby, product
from operator import itemgetter
from typing import Any

from fsr.evaluation.predictions import Contrast, Prediction, Predictions, contrast_pairs
from fsr.evaluation.published import UNSEEN_SIGNER
from fsr.evaluation.results import Condition, Unseen, Vocabulary
from fsr.report import files
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.rates import WHISKERS, Panel, draw_rates
from fsr.report.style import ONE_COLUMN, Picture
from fsr.report.tables import Cell, Table

_Conditions = Mapping[Condition, Mapping[str, Predictions]]


def write_unseen(result: Unseen, folder: ResultsFolder) -> Section:
    """Tables 4 to 6 share these files, so rows that another of them has written are kept."""
    name, cases = result.name.stem, result.hard_cases
    merged = {**_recall(folder.record_of_same_run(name)), **result.conditions}
    order = sorted(merged, key=lambda key: (key[0] is not Vocabulary.FREE, key[1] is not None))
    conditions = {condition: merged[condition] for condition in order}
    folder.write_record(name, {**files.findings(cases), "rows": _store(conditions)})

    named = {
        _system_name(system, *condition): predictions
        for condition, systems in conditions.items()
        for system, predictions in systems.items()
    }
    signers = list(next(iter(named.values())).by_signer)
    table = _table(conditions, signers, files.warning_notes(cases, named.values()), folder)
    extras = files.write_contrasts(list(_contrasts(conditions, named)), name, folder)
    if (Vocabulary.DICTIONARY, None) in conditions:
        extras.append(files.published_table(UNSEEN_SIGNER, "Person"))
    appendix = [*files.hard_case_tables(cases), *extras]
    files.write_table(table, folder.path / name, appendix, folder.corpus)
    files.write_appendices(name, folder, extras, _details(conditions), named)

    who = f"Unseen signer {signers[0]}" if len(signers) == 1 else "Mean of the unseen signers"
    caption = f"{who}, by who recorded the training set."
    note = f"{caption} {WHISKERS} {folder.source_note}"
    picture = Picture(folder.path / name, folder.figure_width or ONE_COLUMN, note, caption)
    draw_rates(list(_panels(conditions)), picture)
    return Section(result.name.title, [table, *appendix], [picture])


def _training(without: str | None) -> str:
    return "all signers" if without is None else f"without {without}"


def _system_name(system: str, vocabulary: Vocabulary, without: str | None) -> str:
    return f"{system}, {vocabulary.value}, {_training(without)}"


def _contrasts(conditions: _Conditions, named: Mapping[str, Predictions]) -> Iterator[Contrast]:
    """Between the fully trained systems, and of each against itself with a signer left out."""
    for vocabulary, own in groupby(conditions, itemgetter(0)):
        whole, *others = ([_system_name(one, *key) for one in conditions[key]] for key in own)
        pairs = list(combinations(whole, 2))
        pairs += [pair for names in others for pair in zip(names, whole, strict=True)]
        yield from contrast_pairs(named, pairs, vocabulary.metric)


def _table(
    conditions: _Conditions, signers: list[str], warnings: list[str], folder: ResultsFolder
) -> Table:
    rows: list[list[Cell]] = []
    for signer, ((vocabulary, without), systems) in product(signers, conditions.items()):
        rates = [own.by_signer[signer].rate(vocabulary.metric) for own in systems.values()]
        rows.append([signer, vocabulary.value, _training(without), *rates])
    metrics = dict.fromkeys(f"{v.metric.value.capitalize()} {v.phrase}." for v, _ in conditions)
    return Table(
        f"Signers who have no training recordings (%). {folder.source_note}",
        ["Person", "Network", "Training", *systems],
        rows,
        notes=[*metrics, files.INTERVALS, *warnings],
        csv_header=["person", "network", "training", *systems],
    )


def _details(conditions: _Conditions) -> Iterator[dict[str, Cell]]:
    for (vocabulary, without), systems in conditions.items():
        for system, predictions in systems.items():
            for signer, own in predictions.by_signer.items():
                condition = {"network": vocabulary.value, "training": _training(without)}
                details = files.details_of(own, vocabulary.metric)
                yield {"system": system, "person": signer, **condition, **details}


def _panels(conditions: _Conditions) -> Iterator[Panel]:
    for vocabulary, own in groupby(conditions, itemgetter(0)):
        rows, metric = {key[1]: conditions[key] for key in own}, vocabulary.metric
        rates = {name: [row[name].rate(metric) for row in rows.values()] for name in rows[None]}
        yield Panel(metric.title, list(map(_training, rows)), rates, vocabulary.phrase.capitalize())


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
