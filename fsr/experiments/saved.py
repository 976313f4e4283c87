"""A scoresheet on disk: its hypotheses, and a JSON record of all else that its tables need."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import astuple, replace
from itertools import chain
from math import isclose
from pathlib import Path
from typing import Any

from fsr.core.errors import FsrError
from fsr.evaluation.intervals import Difference
from fsr.evaluation.predictions import Contrast, Metric, Prediction, Predictions
from fsr.evaluation.provenance import CHOICES, has_user_code
from fsr.evaluation.published import TABLES
from fsr.evaluation.results import HardCases, Heading, Name, Point, Scoresheet, Tally, Vocabulary
from fsr.experiments.earlier_releases import upgraded
from fsr.io.hypotheses import read_hypotheses
from fsr.report import files
from fsr.report.folder import HYPOTHESES, ResultsFolder, read_record
from fsr.report.kinds import KINDS, kind_of, view_of
from fsr.report.page import Section
from fsr.text.letters import Letters, format_label, parse_text, parse_word
from fsr.text.spreadsheet import write_csv


def is_saved(stem: Path) -> bool:
    """Other records, such as those of figures and timings, hold no scoresheet."""
    return "hard_cases" in read_record(stem.parent, stem.name)


def write_sheet(sheet: Scoresheet, folder: ResultsFolder) -> Section:
    """Its data, and then its tables and figures."""
    name, view = sheet.name.stem, view_of(sheet, folder.provenance)
    folder.write_record(name, _record_of(sheet) | {"notes": view.table().all_notes()})
    write_csv(folder.path / f"{name}{HYPOTHESES}", *files.hypotheses_of(sheet.named))
    tests = map(files.contrast_row, sheet.contrasts)
    parts = {"details": view.details(), "tests": tests, "confusions": view.confusions()}
    parts["confusions-by-signer"] = view.confusions(by_signer=True)
    for part, rows in parts.items():
        files.write_rows(list(rows), f"{name}-{part}", folder, view.caveats)
    return view.write(folder)


def read_sheet(stem: Path) -> tuple[Scoresheet, dict[str, Any]]:
    """And its record, which also says what it came from."""
    if not is_saved(stem):
        raise FsrError(
            f"{stem}.json is no saved table of fsr's. Give one such as results/table4.json."
        )
    record = read_record(stem.parent, stem.name)
    try:
        return _sheet_of(record if "kind" in record else upgraded(record, stem), stem), record
    except (KeyError, ValueError, TypeError) as error:
        raise FsrError(
            f"The files of {stem} do not fit together: one was changed or cut short. "
            "Run the task again."
        ) from error


def with_earlier_rows(sheet: Scoresheet, folder: Path, run: Mapping[str, Any]) -> Scoresheet:
    """Those that another task saved under its name, if all that they depend on is the same."""
    record = read_record(folder, sheet.name.stem)
    if has_user_code(run) or any(record.get(key) != run.get(key) for key in ("corpus", *CHOICES)):
        return sheet
    earlier, _ = read_sheet(folder / sheet.name.stem)
    if {point.system for point in earlier.points} != {point.system for point in sheet.points}:
        return sheet
    points, old, new = {**earlier.points, **sheet.points}, earlier.hard_cases, sheet.hard_cases
    order = sorted(points, key=lambda one: (one.network is not Vocabulary.FREE, bool(one.value)))
    caveats = list(dict.fromkeys([*earlier.heading.caveats, *sheet.heading.caveats]))
    unspellable = sorted({*old.unspellable, *new.unspellable})
    return type(sheet)(
        replace(sheet.heading, caveats=caveats),
        {point: points[point] for point in order},
        HardCases({**old.by_system, **new.by_system}, unspellable, new.left_out),
    )


def _record_of(sheet: Scoresheet) -> dict[str, Any]:
    heading, cases = sheet.heading, sheet.hard_cases
    everything = list(chain(*sheet.points.values()))
    rates = {point: own.mean(sheet.metric_of(point)) for point, own in sheet.points.items()}
    return {
        "kind": kind_of(sheet),
        "metric": heading.metric.value,
        "heading": {
            "title": heading.name.title,
            "condition": heading.condition,
            "notes": heading.notes,
            "caveats": heading.caveats,
            "system_caveats": heading.system_caveats,
            "published": heading.published and heading.published.source,
            "axis": heading.axis,
        },
        "systems": list(dict.fromkeys(point.system for point in sheet.points)),
        "letter_accuracy": {name: own.pooled_letters for name, own in sheet.named.items()},
        "series": any(one.series for one in everything),
        "unseen_signers": sheet.of_unseen_signers,
        "phrases": sheet.has_phrases,
        "points": _entries(rates),
        "auxiliary": _entries(sheet.auxiliary_rates),
        "tests": [
            [c.first, c.second, *astuple(c.difference), c.adjusted_p] for c in sheet.contrasts
        ],
        "left_out": cases.left_out,
        "unspellable": [format_label(word) for word in cases.unspellable],
        "hard_cases": [
            {"system": system, "case": case, "signer": signer, "count": count}
            for system, tally in cases.by_system.items()
            for (case, signer), count in tally.items()
        ],
    }


def _sheet_of(record: Mapping[str, Any], stem: Path) -> Scoresheet:
    words, kind = record["heading"], KINDS[record["kind"]][0]
    heading = Heading(
        Name(stem.name, words["title"]),
        words["condition"],
        Metric(record["metric"]),
        words["notes"],
        words["caveats"],
        words["system_caveats"],
        TABLES.get(words["published"]),
        words["axis"],
    )
    blank, named, points = kind(heading), _predictions(stem, record), {}
    for point, rate in _rates(record["points"]).items():
        points[point] = own = named[blank.name_of(point)]
        if rate is not None and not isclose(own.mean(blank.metric_of(point)), rate, abs_tol=1e-3):
            raise ValueError("the hypotheses give other rates")
    tallies: dict[str, Tally] = {blank.models_of(point): Counter() for point in points}
    for case in record["hard_cases"]:
        tallies[case["system"]][case["case"], case["signer"]] = case["count"]
    cases = HardCases(
        tallies, list(map(_parser(record), record["unspellable"])), record["left_out"]
    )
    tests = [Contrast(a, b, Difference(d, p), holm) for a, b, d, p, holm in record["tests"]]
    return kind(heading, points, cases, {}, tests or None, _rates(record["auxiliary"]))


def _parser(record: Mapping[str, Any]) -> Callable[[str], Letters]:
    return parse_text if record.get("phrases") else parse_word


def _entries(rates: Mapping[Point, float]) -> list[dict[str, Any]]:
    return [
        {"system": system, "network": network and network.value, "value": value, "rate": rate}
        for (system, network, value), rate in rates.items()
    ]


def _rates(entries: list[dict[str, Any]]) -> dict[Point, float]:
    return {
        Point(e["system"], e["network"] and Vocabulary(e["network"]), e["value"]): e["rate"]
        for e in entries
    }


def _predictions(stem: Path, record: Mapping[str, Any]) -> dict[str, Predictions]:
    systems = read_hypotheses(Path(f"{stem}{HYPOTHESES}"))
    labels = {str(label) for own in systems.values() for one in own for label in one[2:4]}
    word, named = {label: _parser(record)(label) for label in labels}, {}
    for name, answers in systems.items():
        own = Predictions(
            Prediction(
                a.path,
                a.signer,
                word[a.reference],
                word[str(a.hypothesis)],
                seed=a.seed,
                origin=a.source,
                is_unseen=record.get("unseen_signers", False),
                confidence=float(a.confidence) if a.confidence else None,
            )
            for a in answers
        )
        named[name] = own.in_series() if record["series"] else own
    return named
