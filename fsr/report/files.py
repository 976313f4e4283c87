"""A result's files: its table, and beside it details, hypotheses and tests."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import cast

from fsr.core.storage import write_atomically
from fsr.evaluation.intervals import Rate
from fsr.evaluation.metrics import count_edits
from fsr.evaluation.predictions import Contrast, Metric, Predictions
from fsr.evaluation.published import Published
from fsr.report.folder import ResultsFolder
from fsr.report.latex import as_latex, as_tabular
from fsr.report.tables import Cell, Row, Table, as_markdown
from fsr.text.letters import format_words
from fsr.text.spreadsheet import write_csv

_CSV_DECIMALS = 3

NOTE = "note"
INTERVALS = "Brackets hold 95% intervals."


def write_table(
    table: Table,
    stem: Path,
    appendix: Sequence[Table] = (),
    corpus: str = "",
    summary: Sequence[Table] = (),
) -> None:
    """Write `stem`.csv, .md, .tex and -tabular.tex. The Markdown also holds the `appendix`.

    It and the LaTeX open with any `summary`.
    A CSV file has no caption, so `corpus`, if given, becomes a column.
    """
    write_values(Path(f"{stem}.csv"), *values_of(table, corpus), table.caveats)
    markdown = "\n".join(map(as_markdown, [*summary, table, *appendix]))
    write_atomically(Path(f"{stem}.md"), markdown.encode())
    write_atomically(Path(f"{stem}-tabular.tex"), as_tabular(table).encode())
    write_atomically(Path(f"{stem}.tex"), latex_of(table, stem.name, summary).encode())


def latex_of(table: Table, label: str, summary: Sequence[Table] = ()) -> str:
    return "\n".join(
        [*(as_latex(one, f"{label}-summary") for one in summary), as_latex(table, label)]
    )


def values_of(table: Table, corpus: str = "") -> tuple[list[str], list[Row]]:
    """The header and rows of its CSV file."""
    rows = table.csv_rows or table.all_rows
    header = [*(table.csv_header or table.header), *["corpus"] * bool(corpus)]
    return header, [[*map(_bare, row), *[corpus] * bool(corpus)] for row in rows]


def write_values(
    path: Path, header: Sequence[str], rows: Iterable[Row], caveats: Sequence[str] = ()
) -> None:
    """A CSV file of bare values: a rate loses its interval. Each row ends in any caveats."""
    note = [" ".join(caveats)] if caveats else []
    write_csv(path, [*header, *[NOTE] * len(note)], ([*map(_bare, row), *note] for row in rows))


def write_latex(tables: Sequence[Table], stem: Path, source: str) -> None:
    """Even without tables there is a file, since a paper may input it."""
    labels = [stem.name, *(f"{stem.name}-{number}" for number in range(2, len(tables) + 1))]
    latex = "\n".join(map(as_latex, tables, labels)) or f"% No further tables. {source}\n"
    write_atomically(stem.with_name(f"{stem.name}.tex"), latex.encode())


def _bare(cell: Cell) -> str | int | float | None:
    value = cell.value if isinstance(cell, Rate) else cell
    return round(value, _CSV_DECIMALS) if isinstance(value, float) else value


def details_of(predictions: Predictions, metric: Metric) -> dict[str, Cell]:
    """A cell's rate, then both metrics, with their intervals and the counts behind them."""
    shown, letters, words = map(predictions.rate, (metric, Metric.LETTERS, Metric.WORDS))
    edits = count_edits(predictions.confusions(Metric.LETTERS))
    count = sum(len(prediction.reference) for prediction in predictions)
    details: dict[str, Cell] = {
        "metric": metric.value,
        **{"rate": shown.value, "low": shown.low, "high": shown.high},
        **{"letter_rate": letters.value, "letter_low": letters.low, "letter_high": letters.high},
        **{"word_accuracy": words.value, "word_low": words.low, "word_high": words.high},
        "recordings": len(predictions),
        "words_right": int(predictions.scores(Metric.WORDS).sum()),
        "letters": count,
        **edits,
        "undecodable": sum(not prediction.hypothesis for prediction in predictions),
        "letter_accuracy": 100 * (1 - sum(edits.values()) / count),
        "htk_corr": predictions.hresults.correct,
        "htk_acc": predictions.hresults.accuracy,
    }
    if len(seeds := predictions.by_seed) > 1:
        counts = "words_right", *edits, "undecodable"
        details |= {"recordings": len(predictions) // len(seeds), "letters": count // len(seeds)}
        details |= {key: cast(int, details[key]) / len(seeds) for key in counts}
        details |= {"seeds": len(seeds), "seed_deviation": predictions.seed_deviation(metric)}
    return details


def write_rows(
    rows: Sequence[Mapping[str, Cell]], name: str, folder: ResultsFolder, caveats: Sequence[str]
) -> None:
    """A CSV file in which each row names the corpus. Without rows, there is none."""
    if columns := list(dict.fromkeys(column for row in rows for column in row)):
        values = ([folder.origin.corpus, *map(row.get, columns)] for row in rows)
        write_values(folder.path / f"{name}.csv", ["corpus", *columns], values, caveats)


def hypotheses_of(systems: Mapping[str, Predictions]) -> tuple[list[str], Iterable[Row]]:
    """With the columns `seed`, `source` and `confidence` only where they say something."""
    everything = list(chain(*systems.values()))
    words = list({word: None for one in everything for word in (one.reference, one.hypothesis)})
    labels = dict(zip(words, format_words(words), strict=True))
    has_seeds, has_origins = any(p.seed for p in everything), any(p.origin for p in everything)
    has_confidence = any(one.confidence is not None for one in everything)
    rows = (
        (one.id, one.signer, system, labels[one.reference], labels[one.hypothesis])
        + (one.seed,) * has_seeds
        + (one.origin,) * has_origins
        + (one.confidence,) * has_confidence
        for system, predictions in systems.items()
        for one in predictions
    )
    header = ["path", "signer", "system", "reference", "hypothesis"]
    header += ["seed"] * has_seeds + ["source"] * has_origins + ["confidence"] * has_confidence
    return header, rows


def contrast_row(contrast: Contrast) -> dict[str, Cell]:
    return {
        "system": contrast.first,
        "against": contrast.second,
        "difference": f"{contrast.difference.points:.4g}",
        "p_value": f"{contrast.difference.p_value:.4g}",
        "p_value_holm": f"{contrast.adjusted_p:.4g}",
    }


def show_p(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def published_table(published: Published, *, system_rows: bool = False) -> Table:
    """Apart from our values, and never subtracted from them."""
    grid: list[Row] = [["Features" if system_rows else "Person", *published.persons]]
    grid += [[system, *values] for system, values in published.systems.items()]
    header, *rows = grid if system_rows else zip(*grid, strict=True)
    source = f"Published in the paper's {published.source} (%)"
    return Table(f"{source}, measured on {published.measured_on}.", list(map(str, header)), rows)
