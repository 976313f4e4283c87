"""A result's files: its table, and beside it details, hypotheses, tests and hard cases."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fsr.core.phrases import some_of
from fsr.core.storage import write_atomically
from fsr.evaluation.intervals import Rate
from fsr.evaluation.metrics import count_edits
from fsr.evaluation.predictions import Contrast, Metric, Predictions
from fsr.evaluation.published import Published
from fsr.evaluation.results import HardCaseRecord, HardCases
from fsr.report.folder import ResultsFolder
from fsr.report.latex import as_latex
from fsr.report.tables import Cell, Row, Table, as_markdown
from fsr.text.letters import format_label
from fsr.text.spreadsheet import write_csv

_CSV_DECIMALS = 3

INTERVALS = "Brackets hold 95% intervals."


def write_table(table: Table, stem: Path, appendix: Sequence[Table] = (), corpus: str = "") -> None:
    """Write `stem`.csv, .md and .tex. The Markdown also holds the tables in `appendix`.

    A CSV file has no caption, so `corpus`, if given, becomes its last column.
    """
    header, rows = table.csv_header or table.header, table.all_rows
    if corpus:
        header, rows = [*header, "corpus"], [[*row, corpus] for row in rows]
    write_values(stem.with_name(f"{stem.name}.csv"), header, rows)
    markdown = "\n".join(map(as_markdown, [table, *appendix]))
    write_atomically(stem.with_name(f"{stem.name}.md"), markdown.encode())
    _write_latex([table], stem)


def write_values(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    """A CSV file of bare values: a rate loses its interval."""
    write_csv(path, header, ([_bare(cell) for cell in row] for row in rows))


def _write_latex(tables: Sequence[Table], stem: Path) -> None:
    labels = [stem.name, *(f"{stem.name}-{number}" for number in range(2, len(tables) + 1))]
    latex = "\n".join(map(as_latex, tables, labels))
    write_atomically(stem.with_name(f"{stem.name}.tex"), latex.encode())


def _bare(cell: Cell) -> str | int | float | None:
    value = cell.value if isinstance(cell, Rate) else cell
    return round(value, _CSV_DECIMALS) if isinstance(value, float) else value


def details_of(predictions: Predictions, metric: Metric) -> dict[str, Cell]:
    """A cell's rate, then both metrics, with their intervals and the counts behind them."""
    shown, letters, words = map(predictions.rate, (metric, Metric.LETTERS, Metric.WORDS))
    wrong = Predictions(one for one in predictions if not one.is_right)
    edits = count_edits(wrong.confusions(Metric.LETTERS))
    count = sum(len(prediction.reference) for prediction in predictions)
    return {
        "metric": metric.value,
        **{"rate": shown.value, "low": shown.low, "high": shown.high},
        **{"letter_rate": letters.value, "letter_low": letters.low, "letter_high": letters.high},
        **{"word_accuracy": words.value, "word_low": words.low, "word_high": words.high},
        "recordings": len(predictions),
        "words_right": len(predictions) - len(wrong),
        "letters": count,
        **edits,
        "undecodable": sum(not prediction.hypothesis for prediction in predictions),
        "letter_accuracy": 100 * (1 - sum(edits.values()) / count),
    }


def write_rows(rows: Sequence[Mapping[str, Cell]], name: str, folder: ResultsFolder) -> None:
    """A CSV file in which each row names the corpus. The first row has every column."""
    values = ([folder.corpus, *map(row.get, rows[0])] for row in rows)
    write_values(folder.path / f"{name}.csv", ["corpus", *rows[0]], values)


def write_appendices(
    name: str,
    folder: ResultsFolder,
    extras: Sequence[Table],
    details: Iterable[Mapping[str, Cell]],
    systems: Mapping[str, Predictions],
) -> None:
    (folder.path / f"{name}-extras.tex").unlink(missing_ok=True)  # It would no longer match.
    if extras:
        _write_latex(extras, folder.path / f"{name}-extras")
    write_rows(list(details), f"{name}-details", folder)
    rows = (
        (one.id, one.signer, system, format_label(one.reference), format_label(one.hypothesis))
        for system, predictions in systems.items()
        for one in predictions
    )
    header = ["path", "signer", "system", "reference", "hypothesis"]
    write_csv(folder.path / f"{name}-hypotheses.csv", header, rows)


def write_contrasts(contrasts: Sequence[Contrast], name: str, folder: ResultsFolder) -> list[Table]:
    """One table, or none if there are no tests."""
    path = folder.path / f"{name}-tests.csv"
    if not contrasts:
        path.unlink(missing_ok=True)  # An earlier run's would no longer match.
        return []
    exact, rows = [], list[Row]()
    for one in contrasts:
        numbers = one.difference.points, one.difference.p_value, one.adjusted_p
        exact.append([folder.corpus, one.first, one.second, *(f"{x:.4g}" for x in numbers)])
        rows.append([one.first, one.second, one.difference.points, show_p(one.adjusted_p)])
    write_csv(path, ["corpus", "system", "against", "difference", "p_value", "p_value_holm"], exact)
    note = (
        "Differences of the means, in points. Two-sided permutation tests over these signers' "
        "recordings, with Holm's adjustment."
    )
    header = ["System", "Against", "Difference", "p"]
    return [Table(f"Paired tests. {folder.source_note}", header, rows, notes=[note])]


def show_p(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def published_table(published: Published, first: str, *, system_rows: bool = False) -> Table:
    """Apart from our values, and never subtracted from them."""
    grid: list[Row] = [[first, *published.persons]]
    grid += [[system, *values] for system, values in published.systems.items()]
    header, *rows = grid if system_rows else zip(*grid, strict=True)
    source = f"Published in the paper's {published.source} (%)"
    return Table(f"{source}, measured on {published.measured_on}.", list(map(str, header)), rows)


def hard_case_tables(cases: HardCases, only: Collection[str] | None = None) -> list[Table]:
    """One table, or none if all went the plain way. Systems with equal counts share a row."""
    systems_of: dict[tuple[str, str], list[str]] = {}
    shown = {name: _tally(own) for name, own in cases.by_system.items() if not only or name in only}
    for system, tally in shown.items():
        for case in sorted({case for case, _ in tally}):
            counts = sorted((signer, n) for (what, signer), n in tally.items() if what == case)
            text = ", ".join(f"{signer}: {n}" for signer, n in counts)
            systems_of.setdefault((case, text), []).append(system)
    rows = [
        ["all" if len(systems) == len(shown) else "; ".join(systems), counts, case]
        for (case, counts), systems in sorted(systems_of.items(), key=lambda item: item[0][0])
    ]
    return [Table("Hard cases, by signer.", ["Systems", "Count", "Case"], rows)] if rows else []


def _tally(cases: Iterable[HardCaseRecord]) -> Counter[tuple[str, str]]:
    return Counter((case.what, case.signer) for case in cases)


def warning_notes(cases: HardCases, systems: Iterable[Predictions]) -> list[str]:
    """What a reader of the main table has to know."""
    notes = []
    if empty := {one.id for predictions in systems for one in predictions if not one.hypothesis}:
        notes.append(f"Samples with no answer from some system, scored as wrong: {len(empty)}.")
    if cases.unspellable:
        words = some_of([format_label(word) for word in cases.unspellable], 8)
        notes.append(f"Words that need an untrained transition and cannot be recognised: {words}.")
    return notes


def findings(cases: HardCases) -> dict[str, Any]:
    """For the JSON record."""
    left_out = dict.fromkeys(c for own in cases.by_system.values() for c in own if c.is_left_out)
    return {
        "left_out": [{"path": c.id, "signer": c.signer, "reason": c.what} for c in left_out],
        "unspellable": [format_label(word) for word in cases.unspellable],
        "hard_cases": [
            {"system": system, "case": case, "signer": signer, "count": count}
            for system, own in cases.by_system.items()
            for (case, signer), count in _tally(own).items()
        ],
    }
