"""Open results that were saved, by this release or an earlier one, and draw them again."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import isclose
from pathlib import Path
from typing import Any

from fsr.core.errors import FsrError
from fsr.core.storage import recover
from fsr.evaluation.intervals import Difference
from fsr.evaluation.predictions import Contrast, Metric, Prediction, Predictions
from fsr.evaluation.provenance import CHOICES
from fsr.evaluation.published import MEAN, TABLES
from fsr.evaluation.results import Comparison, Heading, LearningCurve, Name, Unseen, Vocabulary
from fsr.evaluation.sweep import STATE_COUNTS, STATES, Curve, Sweep, noun_of
from fsr.experiments.dataset5 import series_of
from fsr.experiments.output import Output
from fsr.experiments.result import Result
from fsr.io.hypotheses import read_hypotheses
from fsr.report import hard_cases, learning, sweep, unseen
from fsr.report.files import copy_data
from fsr.report.folder import drafting, read_record
from fsr.report.page import Section
from fsr.report.results import show_result
from fsr.text.letters import parse_word
from fsr.text.table import read_table

HYPOTHESES = "-hypotheses"
_OF_THE_RUN = ("corpus", "inferred", "caveats", *CHOICES)


def load(path: Path | str) -> Result:
    """A saved table or curve, by its JSON file."""
    record, stem = _record(Path(path).expanduser())
    if "rows" in record:
        raise FsrError(f"{path} joins several tables. Give its hypotheses to compare instead.")
    content = _content(record, stem)
    assert not isinstance(content, Unseen)
    return Result(content, {key: record[key] for key in _OF_THE_RUN if key in record}, stem)


def redraw(path: Path | str, output: Output = Output()) -> list[Section]:
    """The tables and figures of one JSON file, or of all in a folder, where they lie."""
    files = [path := Path(path).expanduser()]
    if path.is_dir():
        recover(path)
        files = [f for f in sorted(path.glob("*.json")) if _is_drawn(read_record(path, f.stem))]
    if not files:
        raise FsrError(f"{path} holds no saved results. Give the --out folder of a table.")
    sections, home = [], files[0].parent
    with drafting(home, True, output.look) as draft:
        for record, stem in map(_record, files):
            copy_data(stem, folder := draft.claim([stem.name], record))
            sections.append(show_result(_content(record, stem), folder))
    return sections


def record_beside(hypotheses: Path) -> dict[str, Any]:
    record = read_record(hypotheses.parent, hypotheses.stem.removesuffix(HYPOTHESES))
    return record if _is_drawn(record) else {}


def heading_in(record: Mapping[str, Any]) -> Heading:
    """Up to 0.2.0, and for sweeps and unseen signers, most of it follows from the name."""
    stem, metric = record["result"], Metric(record.get("metric", Metric.LETTERS.value))
    if words := record.get("heading"):
        notes, caveats, theirs = tuple(words["notes"]), tuple(words["caveats"]), words["published"]
        name, condition = Name(stem, words["title"]), words["condition"]
        return Heading(
            name, condition, metric, notes, TABLES.get(theirs), words["ablation"], caveats
        )
    title = record.get("title") or re.sub(r"(\d)", r" \1", stem).replace("-", ", ").capitalize()
    if "metric" not in record:
        return Heading(Name(stem, title), "as their names say", metric)
    table, *variants = title.split(", ")
    condition = next(one.phrase for one in Vocabulary if one.metric is metric)
    condition = "on isolated frames" if table == "Table 7" else condition
    condition += ", each signer left out of training" * (table in ("Table 6", "Table 7"))
    if "time" in variants:
        condition = "on isolated frames, split by time, not comparable with the paper"
    theirs = None if {"free", "time"} & set(variants) else TABLES.get(table)
    notes, is_ablation = tuple(record["notes"][1:]), table in ("Table 2", "Table 3")
    return Heading(Name(stem, title), condition, metric, notes, theirs, is_ablation)


def has_series(record: Mapping[str, Any]) -> bool:
    return bool(record.get("series", record.get("result", "").startswith("table7")))


def in_series(predictions: Predictions) -> Predictions:
    """As those of Table 7 are."""
    return Predictions(replace(one, series=series_of(one.id)) for one in predictions)


def _is_drawn(record: Mapping[str, Any]) -> bool:
    return "hard_cases" in record


def _record(path: Path) -> tuple[dict[str, Any], Path]:
    if not _is_drawn(record := read_record(path.parent, path.stem)):
        raise FsrError(f"{path} is no saved table of fsr's. Give one such as results/table4.json.")
    return record, path.with_name(path.stem)


def _content(record: Mapping[str, Any], stem: Path) -> Comparison | LearningCurve | Sweep | Unseen:
    try:
        return _recall(record, stem)
    except (KeyError, ValueError, TypeError) as error:
        raise FsrError(
            f"The files of {stem} do not fit together: one was changed or cut short. "
            "Run the task again."
        ) from error


def _recall(record: Mapping[str, Any], stem: Path) -> Comparison | LearningCurve | Sweep | Unseen:
    heading = heading_in(record)
    if "rows" in record:
        conditions = unseen.recall(record)
        return Unseen(
            heading.name, conditions, hard_cases.recall(record, next(iter(conditions.values())))
        )
    systems = _predictions(Path(f"{stem}{HYPOTHESES}.csv"))
    means = [row for row in _rows(Path(f"{stem}-details.csv"), "person") if row["person"] == MEAN]
    if "counts" in record:
        curves = {
            system: {n: systems[learning.point_name(system, n)] for n in record["counts"]}
            for system in record["systems"]
        }
        return LearningCurve(heading, record["axis"], curves, hard_cases.recall(record, systems))
    if "metric" not in record:
        return _sweep(record, heading.name, systems, means)
    if has_series(record):
        systems = {name: in_series(own) for name, own in systems.items()}
    for row in means:
        if not isclose(
            systems[row["system"]].mean(heading.metric), float(row["rate"]), abs_tol=1e-3
        ):
            raise ValueError("the hypotheses give other rates")
    tests = Path(f"{stem}-tests.csv")
    tested = list(map(_contrast, _rows(tests, "against"))) if tests.exists() else None
    return Comparison(heading, systems, hard_cases.recall(record, systems), tested=tested)


def _predictions(path: Path) -> dict[str, Predictions]:
    systems = read_hypotheses(path)
    labels = {str(label) for own in systems.values() for one in own for label in one[2:4]}
    word = {label: parse_word(label) for label in labels}
    return {
        name: Predictions(
            Prediction(
                a.path, a.signer, word[a.reference], word[str(a.hypothesis)], "", a.seed, a.source
            )
            for a in answers
        )
        for name, answers in systems.items()
    }


def _rows(path: Path, column: str) -> list[dict[str, str]]:
    table = read_table(path, [column])
    return [dict(zip(table.names, cells, strict=False)) for _, cells in table.rows()]


def _contrast(row: Mapping[str, str]) -> Contrast:
    difference = Difference(float(row["difference"]), float(row["p_value"]))
    return Contrast(row["system"], row["against"], difference, float(row["p_value_holm"]))


def _sweep(
    record: Mapping[str, Any],
    name: Name,
    systems: Mapping[str, Predictions],
    means: list[dict[str, str]],
) -> Sweep:
    setting, values = record.get("setting", STATES), record.get("values", STATE_COUNTS)
    dev: dict[tuple[Vocabulary, str], dict[float, float]] = {}
    for row in means:
        own = dev.setdefault((Vocabulary(row["network"]), row.get("topology") or row["system"]), {})
        if row["split"] == "dev":
            own[values[[*map(str, values)].index(row[noun_of(setting)])]] = float(row["rate"])
    curves = [
        Curve(
            network,
            system,
            {v: systems[sweep.point_name(system, setting, v, network)] for v in values},
            rates,
        )
        for (network, system), rates in dev.items()
    ]
    names = (point.rpartition(", ")[0] for point in systems)
    return Sweep(name, setting, curves, hard_cases.recall(record, names))
