"""Bring a record of fsr 0.1.0 to 0.3.0 into today's form. They kept part of it in CSV files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fsr.text.table import read_table

_Record = Mapping[str, Any]
_TESTED = ("difference", "p_value", "p_value_holm")


def upgraded(record: _Record, stem: Path) -> dict[str, Any]:
    heading: dict[str, Any] = {
        "condition": "",
        "notes": [],
        "caveats": [],
        "published": None,
        "axis": "",
    }
    heading |= {"title": _title(record), "system_caveats": {}}
    tests = [
        [row["system"], row["against"], *(float(row[key]) for key in _TESTED)]
        for row in _rows(Path(f"{stem}-tests.csv"), "against")
    ]
    means = [r for r in _rows(Path(f"{stem}-details.csv"), "person") if r["person"] == "Mean"]
    if "rows" in record:
        own = _unseen_signers(record)
    elif "counts" in record:
        own = _learning_curve(record)
    else:
        own = _table(record, means) if "metric" in record else _sweep(record, means)
    usual: dict[str, Any] = {"metric": "letter rate", "auxiliary": [], "tests": tests}
    usual |= {"series": record["result"].startswith("table7")}
    heading |= record.get("heading", {}) | own.pop("heading", {})
    return {**usual, **record, **own, "heading": heading}


def _title(record: _Record) -> str:
    spaced = re.sub(r"(\d)", r" \1", record["result"])
    return str(record.get("title") or spaced.replace("-", ", ").capitalize())


def _table(record: _Record, means: list[dict[str, str]]) -> dict[str, Any]:
    heading = record.get("heading") or _heading_by_name(record)
    points = [_point(row["system"], rate=float(row["rate"])) for row in means]
    kind = "ablation" if heading["ablation"] else "comparison"
    return {"kind": kind, "heading": heading, "points": points}


def _heading_by_name(record: _Record) -> dict[str, Any]:
    """Before 0.3.0."""
    table, *variants = _title(record).split(", ")
    is_free = record["metric"] == "letter rate"
    condition = "without a dictionary" if is_free else "with the dictionary"
    condition = "on isolated frames" if table == "Table 7" else condition
    condition += ", each signer left out of training" * (table in ("Table 6", "Table 7"))
    if "time" in variants:
        condition = "on isolated frames, split by time, not comparable with the paper"
    return {
        "condition": condition,
        "notes": record["notes"][1:],
        "published": None if {"free", "time"} & set(variants) else table,
        "ablation": table in ("Table 2", "Table 3"),
    }


def _learning_curve(record: _Record) -> dict[str, Any]:
    points = [_point(one, None, count) for one in record["systems"] for count in record["counts"]]
    return {"kind": "learning curve", "heading": {"axis": record["axis"]}, "points": points}


def _sweep(record: _Record, means: list[dict[str, str]]) -> dict[str, Any]:
    setting = record.get("setting", "paper.states")
    values = {str(value): value for value in record.get("values", range(2, 14))}
    splits: dict[str, list[dict[str, Any]]] = {"test": [], "dev": []}
    for row in means:
        system, value = row.get("topology") or row["system"], row[setting.rpartition(".")[2]]
        point = _point(system, row["network"], values[value], float(row["rate"]))
        splits[row["split"]].append(point)
    found = {"points": splits["test"], "auxiliary": splits["dev"]}
    return {"kind": "sweep", "heading": {"axis": setting}, **found}


def _unseen_signers(record: _Record) -> dict[str, Any]:
    """Its hard cases were counted over all networks together."""
    rows, networks = record["rows"], dict.fromkeys(row["network"] for row in record["rows"])
    points = [
        _point(system, row["network"], row["without"])
        for row in rows
        for system in row.get("predictions") or row["hypotheses"]
    ]
    cases = [
        case | {"system": f"{case['system']}, {network}"}
        for network in networks
        for case in record["hard_cases"]
    ]
    return {"kind": "unseen signers", "points": points, "hard_cases": cases}


def _point(
    system: str, network: str | None = None, value: Any = None, rate: float | None = None
) -> dict[str, Any]:
    return {"system": system, "network": network, "value": value, "rate": rate}


def _rows(path: Path, column: str) -> list[dict[str, str]]:
    if not path.exists() and column == "against":
        return []  # One system has no tests.
    table = read_table(path, [column])
    return [dict(zip(table.names, cells, strict=False)) for _, cells in table.rows()]
