"""A result's files: its table, and beside it details, hypotheses, tests and hard cases."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, cast

from fsr.core.storage import write_atomically
from fsr.evaluation.intervals import Rate
from fsr.evaluation.metrics import count_edits
from fsr.evaluation.predictions import Contrast, Metric, Predictions
from fsr.evaluation.published import Published
from fsr.evaluation.results import Heading
from fsr.report.folder import DATA_FILES, ResultsFolder
from fsr.report.latex import as_latex, as_tabular
from fsr.report.origin import Origin
from fsr.report.tables import Cell, Row, Table, as_markdown
from fsr.text.letters import format_words
from fsr.text.spreadsheet import write_csv

_CSV_DECIMALS = 3

NOTE = "note"
INTERVALS = "Brackets hold 95% intervals."


def write_table(table: Table, stem: Path, appendix: Sequence[Table] = (), corpus: str = "") -> None:
    """Write `stem`.csv, .md, .tex and -tabular.tex. The Markdown also holds the `appendix`.

    A CSV file has no caption, so `corpus`, if given, becomes a column.
    """
    write_values(Path(f"{stem}.csv"), *values_of(table, corpus), table.caveats)
    markdown = "\n".join(map(as_markdown, [table, *appendix]))
    write_atomically(Path(f"{stem}.md"), markdown.encode())
    write_atomically(Path(f"{stem}-tabular.tex"), as_tabular(table).encode())
    _write_latex([table], stem)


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


def copy_data(stem: Path, folder: ResultsFolder) -> None:
    for ending in DATA_FILES:
        if (file := Path(f"{stem}{ending}")).exists():
            write_atomically(folder.path / file.name, file.read_bytes())


def write_extras(tables: Sequence[Table], stem: Path) -> None:
    if tables:
        _write_latex(tables, Path(f"{stem}-extras"))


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
    rows: Iterable[Mapping[str, Cell]], name: str, folder: ResultsFolder, caveats: Sequence[str]
) -> None:
    """A CSV file in which each row names the corpus."""
    listed, corpus = list(rows), folder.origin.corpus
    columns = list(dict.fromkeys(column for row in listed for column in row))
    values = ([corpus, *map(row.get, columns)] for row in listed)
    write_values(folder.path / f"{name}.csv", ["corpus", *columns], values, caveats)


def write_hypotheses(systems: Mapping[str, Predictions], name: str, folder: ResultsFolder) -> None:
    """With the columns `seed` and `source` only where they say something."""
    everything = list(chain(*systems.values()))
    words = list({word: None for one in everything for word in (one.reference, one.hypothesis)})
    labels = dict(zip(words, format_words(words), strict=True))
    has_seeds, has_origins = any(p.seed for p in everything), any(p.origin for p in everything)
    rows = (
        (one.id, one.signer, system, labels[one.reference], labels[one.hypothesis])
        + (one.seed,) * has_seeds
        + (one.origin,) * has_origins
        for system, predictions in systems.items()
        for one in predictions
    )
    header = ["path", "signer", "system", "reference", "hypothesis"]
    header += ["seed"] * has_seeds + ["source"] * has_origins
    write_csv(folder.path / f"{name}-hypotheses.csv", header, rows)


def write_contrasts(
    contrasts: Sequence[Contrast], name: str, folder: ResultsFolder, caveats: Sequence[str]
) -> None:
    rows: list[dict[str, Cell]] = [
        {
            "system": one.first,
            "against": one.second,
            "difference": f"{one.difference.points:.4g}",
            "p_value": f"{one.difference.p_value:.4g}",
            "p_value_holm": f"{one.adjusted_p:.4g}",
        }
        for one in contrasts
    ]
    if rows:
        write_rows(rows, f"{name}-tests", folder, caveats)


def contrast_tables(
    contrasts: Sequence[Contrast], origin: Origin, caveats: Sequence[str]
) -> list[Table]:
    """One table, or none if there are no tests."""
    rows: list[Row] = [
        [one.first, one.second, one.difference.points, show_p(one.adjusted_p)] for one in contrasts
    ]
    note = (
        "Differences of the means, in points. Two-sided permutation tests over these signers' "
        "recordings, with Holm's adjustment."
    )
    header, caption = ["System", "Against", "Difference", "p"], f"Paired tests. {origin.source}"
    return [Table(caption, header, rows, notes=[note], caveats=caveats)] if rows else []


def record_of(heading: Heading) -> dict[str, Any]:
    """For the JSON record, from which the result can be drawn again."""
    words = {"title": heading.name.title, "condition": heading.condition, "notes": heading.notes}
    words |= {"caveats": heading.caveats}
    published = heading.published and heading.published.source
    kind = {"published": published, "ablation": heading.ablation}
    return {"metric": heading.metric.value, "heading": words | kind}


def show_p(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def published_table(published: Published, first: str, *, system_rows: bool = False) -> Table:
    """Apart from our values, and never subtracted from them."""
    grid: list[Row] = [[first, *published.persons]]
    grid += [[system, *values] for system, values in published.systems.items()]
    header, *rows = grid if system_rows else zip(*grid, strict=True)
    source = f"Published in the paper's {published.source} (%)"
    return Table(f"{source}, measured on {published.measured_on}.", list(map(str, header)), rows)
