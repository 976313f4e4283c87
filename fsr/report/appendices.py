"""Beside a main table: details, hypotheses, paired tests, hard cases, published values."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fsr.core.phrases import some_of
from fsr.evaluation.predictions import Contrast, Metric, Predictions
from fsr.evaluation.published import Published
from fsr.evaluation.results import HardCases
from fsr.report.folder import ResultsFolder
from fsr.report.tables import Cell, Row, Table, write_latex, write_values
from fsr.text.letters import format_label
from fsr.text.spreadsheet import write_csv

INTERVALS = "Brackets hold 95% intervals."
WHISKERS = "Whiskers are 95% intervals."


def details_of(predictions: Predictions, metric: Metric) -> dict[str, Cell]:
    """A cell's rate, then both metrics, with their intervals and the counts behind them."""
    shown, letters, words = map(predictions.rate, (metric, Metric.LETTERS, Metric.WORDS))
    wrong = tuple(
        prediction for prediction in predictions if prediction.hypothesis != prediction.reference
    )
    edits = Predictions(wrong).confusions(Metric.LETTERS)
    count = sum(len(prediction.reference) for prediction in predictions)
    errors = edits.substitutions + edits.insertions + edits.deletions
    return {
        "metric": metric.value,
        **{"rate": shown.value, "low": shown.low, "high": shown.high},
        **{"letter_rate": letters.value, "letter_low": letters.low, "letter_high": letters.high},
        **{"word_accuracy": words.value, "word_low": words.low, "word_high": words.high},
        "recordings": len(predictions),
        "words_right": len(predictions) - len(wrong),
        "letters": count,
        "substitutions": edits.substitutions,
        "insertions": edits.insertions,
        "deletions": edits.deletions,
        "undecodable": sum(not prediction.hypothesis for prediction in predictions),
        "letter_accuracy": 100 * (1 - errors / count),
    }


def write_rows(rows: Sequence[Mapping[str, Cell]], name: str, folder: ResultsFolder) -> None:
    """A CSV file in which each row names the corpus. The first row has every column."""
    header = list(rows[0])
    values = ([folder.corpus, *map(row.get, header)] for row in rows)
    write_values(folder.path / f"{name}.csv", ["corpus", *header], values)


def write_hypotheses(systems: Mapping[str, Predictions], path: Path) -> None:
    rows = (
        (one.id, one.signer, system, format_label(one.reference), format_label(one.hypothesis))
        for system, predictions in systems.items()
        for one in predictions
    )
    write_csv(path, ["path", "signer", "system", "reference", "hypothesis"], rows)


def write_extras(
    contrasts: Sequence[Contrast], published: Sequence[Table], name: str, folder: ResultsFolder
) -> list[Table]:
    """The paired tests and the published values, where there are any."""
    for optional in ("tests.csv", "extras.tex"):  # An earlier run's would no longer match.
        (folder.path / f"{name}-{optional}").unlink(missing_ok=True)
    extras = [write_contrasts(contrasts, name, folder)] if contrasts else []
    extras += published
    if extras:
        write_latex(extras, folder.path / f"{name}-extras")
    return extras


def write_contrasts(contrasts: Sequence[Contrast], name: str, folder: ResultsFolder) -> Table:
    header = ["corpus", "system", "against", "difference", "p_value", "p_value_holm"]
    exact = (
        (folder.corpus, c.first, c.second, *(f"{x:.4g}" for x in _numbers(c))) for c in contrasts
    )
    write_csv(folder.path / f"{name}-tests.csv", header, exact)
    return Table(
        f"Paired tests. {folder.source_note}",
        ["System", "Against", "Difference", "p"],
        [[c.first, c.second, c.difference.points, show_p(c.adjusted_p)] for c in contrasts],
        notes=[
            "Differences of the means, in points. Two-sided permutation tests over these signers' "
            "recordings, with Holm's adjustment."
        ],
    )


def _numbers(contrast: Contrast) -> tuple[float, float, float]:
    return contrast.difference.points, contrast.difference.p_value, contrast.adjusted_p


def show_p(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def published_table(published: Published, first: str, *, system_rows: bool = False) -> Table:
    """Apart from our values, and never subtracted from them."""
    rows: Iterable[Row]
    if system_rows:
        header = published.persons
        rows = ([system, *values] for system, values in published.systems.items())
    else:
        header = tuple(published.systems)
        rows = zip(published.persons, *published.systems.values(), strict=True)
    return Table(
        f"Published in the paper's {published.source} (%), measured on {published.measured_on}.",
        [first, *header],
        list(rows),
    )


def hard_case_tables(cases: HardCases, only: Collection[str] | None = None) -> list[Table]:
    """One table, or none if all went the plain way. Systems with equal counts share a row."""
    systems_of: dict[tuple[str, str], list[str]] = {}
    shown = {name: cases.tally(name) for name in cases.by_system if not only or name in only}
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


def warning_notes(cases: HardCases, systems: Iterable[Predictions]) -> list[str]:
    """What a reader of the main table has to know."""
    notes = []
    empty = {
        prediction.id
        for predictions in systems
        for prediction in predictions
        if not prediction.hypothesis
    }
    if empty:
        notes.append(f"Samples with no answer from some system, scored as wrong: {len(empty)}.")
    if cases.unspellable:
        words = some_of([format_label(word) for word in cases.unspellable], 8)
        notes.append(f"Words that need an untrained transition and cannot be recognised: {words}.")
    return notes


def findings(cases: HardCases) -> dict[str, Any]:
    """For the JSON record."""
    return {
        "left_out": [{"path": c.id, "signer": c.signer, "reason": c.what} for c in cases.left_out],
        "unspellable": [format_label(word) for word in cases.unspellable],
        "hard_cases": [
            {"system": system, "case": case, "signer": signer, "count": count}
            for system in cases.by_system
            for (case, signer), count in cases.tally(system).items()
        ],
    }
