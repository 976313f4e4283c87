"""The results of signers who have no training recordings."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, replace
from itertools import combinations, groupby, product
from operator import itemgetter
from pathlib import Path
from typing import Any

from fsr.evaluation.predictions import Contrast, Prediction, Predictions, contrast_pairs
from fsr.evaluation.provenance import CHOICES, has_user_code
from fsr.evaluation.published import UNSEEN_SIGNER
from fsr.evaluation.results import Condition, Unseen, Vocabulary
from fsr.report import files, hard_cases
from fsr.report.folder import ResultsFolder, read_record
from fsr.report.page import Section
from fsr.report.rates import WHISKERS, Panel, draw_rates
from fsr.report.style import ONE_COLUMN
from fsr.report.tables import Cell, Table, ranked

_Conditions = Mapping[Condition, Mapping[str, Predictions]]


def write(result: Unseen, folder: ResultsFolder, home: Path) -> Section:
    """Tables 4 to 6 share these files, so rows that another of them has written are kept."""
    name = result.name.stem
    earlier = read_record(home, name)
    is_same = all(earlier.get(key) == folder.provenance.get(key) for key in ("corpus", *CHOICES))
    earlier = earlier if is_same and not has_user_code(earlier) else {}
    merged = {**recall(earlier), **result.conditions}
    if len(merged) > len(result.conditions):
        systems = next(iter(result.conditions.values()))
        theirs = hard_cases.caveats_of(hard_cases.recall(earlier, systems))
        ours = hard_cases.caveats_of(result.hard_cases)
        kept = [f"In rows of an earlier task: {one}" for one in theirs if one not in ours]
        folder = folder.qualified([*earlier.get("caveats", ()), *kept])
    order = sorted(merged, key=lambda key: (key[0] is not Vocabulary.FREE, key[1] is not None))
    result = replace(result, conditions={condition: merged[condition] for condition in order})
    conditions, caveats = result.conditions, _caveats(result, folder)
    about = {"title": result.name.title, **hard_cases.findings(result.hard_cases)}
    folder.write_record(name, about | {"rows": _store(conditions)})
    files.write_rows(_details(conditions), f"{name}-details", folder, caveats)
    files.write_hypotheses(_named(conditions), name, folder)
    files.write_contrasts(list(_contrasts(conditions)), name, folder, caveats)
    return show(result, folder)


def show(result: Unseen, folder: ResultsFolder) -> Section:
    name, conditions, caveats = result.name.stem, result.conditions, _caveats(result, folder)
    signers = list(next(iter(_named(conditions).values())).by_signer)
    table = _table(conditions, signers, caveats, folder)
    extras = files.contrast_tables(list(_contrasts(conditions)), folder.origin, caveats)
    if (Vocabulary.DICTIONARY, None) in conditions:
        extras.append(files.published_table(UNSEEN_SIGNER, "Person"))
    appendix = [*hard_cases.hard_case_tables(result.hard_cases), *extras]
    files.write_table(table, folder.path / name, appendix, folder.origin.corpus)
    files.write_extras(extras, folder.path / name)

    who = f"Unseen signer {signers[0]}" if len(signers) == 1 else "Mean of the unseen signers"
    caption = f"{who}, by who recorded the training set. {WHISKERS}"
    picture = folder.picture(name, ONE_COLUMN, caption, caveats)
    draw_rates(list(_panels(conditions)), picture)
    return Section(result.name.title, [table, *appendix], [picture])


def _caveats(result: Unseen, folder: ResultsFolder) -> list[str]:
    return [*folder.origin.caveats, *hard_cases.caveats_of(result.hard_cases)]


def _named(conditions: _Conditions) -> dict[str, Predictions]:
    return {
        _system_name(system, *condition): predictions
        for condition, systems in conditions.items()
        for system, predictions in systems.items()
    }


def _training(without: str | None) -> str:
    return "all signers" if without is None else f"without {without}"


def _system_name(system: str, vocabulary: Vocabulary, without: str | None) -> str:
    return f"{system}, {vocabulary.value}, {_training(without)}"


def _contrasts(conditions: _Conditions) -> Iterator[Contrast]:
    """Between the fully trained systems, and of each against itself with a signer left out."""
    for vocabulary, own in groupby(conditions, itemgetter(0)):
        whole, *others = ([_system_name(one, *key) for one in conditions[key]] for key in own)
        pairs = list(combinations(whole, 2))
        pairs += [pair for names in others for pair in zip(names, whole, strict=True)]
        yield from contrast_pairs(_named(conditions), pairs, vocabulary.metric)


def _table(
    conditions: _Conditions, signers: list[str], caveats: list[str], folder: ResultsFolder
) -> Table:
    rows: list[list[Cell]] = []
    for signer, ((vocabulary, without), systems) in product(signers, conditions.items()):
        rates = [own.by_signer[signer].rate(vocabulary.metric) for own in systems.values()]
        rows.append([signer, vocabulary.value, _training(without), *ranked(rates)])
    metrics = dict.fromkeys(f"{v.metric.value.capitalize()} {v.phrase}." for v, _ in conditions)
    return Table(
        f"Signers who have no training recordings (%). {folder.origin.source}",
        ["Person", "Network", "Training", *systems],
        rows,
        notes=[*metrics, files.INTERVALS],
        caveats=caveats,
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


def recall(record: Mapping[str, Any]) -> _Conditions:
    return {
        (Vocabulary(row["network"]), row["without"]): {
            system: Predictions(
                Prediction(a, b, tuple(c), tuple(d), *e) for a, b, c, d, *e in stored
            )
            for system, stored in row["predictions"].items()
        }
        for row in record.get("rows", ())
    }
