"""One table of systems that were run apart, from their hypotheses alone."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from fsr.core.errors import FsrError
from fsr.core.phrases import attributed, holders_of, some_of
from fsr.corpus.records import Corpus
from fsr.evaluation.predictions import Metric, Predictions
from fsr.evaluation.provenance import fingerprint_of, provenance
from fsr.evaluation.results import (
    UNANSWERED,
    Comparison,
    HardCases,
    Heading,
    Name,
    Point,
    Tally,
    unanswered,
)
from fsr.experiments.experiment import DICTIONARY_SIZE
from fsr.experiments.pairing import Missing, pair
from fsr.experiments.result import Result
from fsr.experiments.saved import is_saved, read_sheet
from fsr.io.hypotheses import Answer, read_hypotheses
from fsr.report import hard_cases
from fsr.report.folder import HYPOTHESES, read_record
from fsr.text.letters import format_words

_NAME = Name("comparison", "Comparison")
_METRICS = {"letters": Metric.LETTERS, "words": Metric.WORDS}


@dataclass(frozen=True)
class _Entry:
    """One system's answers, and what is recorded of how they came about."""

    answers: Sequence[Answer]
    run: Mapping[str, Any] = field(default_factory=dict)
    heading: Heading | None = None
    caveats: Sequence[str] = ()
    cases: Tally = field(default_factory=Tally)
    is_in_series: bool = False
    are_unseen: bool = False
    has_phrases: bool = False


def compare(
    systems: Any,
    *,
    corpus: Corpus | Path | str | None = None,
    metric: str | None = None,
    missing: Missing = "refuse",
) -> Result:
    """`systems` is a dict by name, or a list, of hypotheses files, data frames or `Result`s.

    Of a file with several systems, a name takes the one that bears it, or the one after `#`.
    """
    if missing not in get_args(Missing) or metric not in (None, *_METRICS):
        raise FsrError("missing is refuse, wrong or drop, and metric is letters or words.")
    entries: dict[str, _Entry] = {}
    files: dict[Path, dict[str, _Entry]] = {}
    for name, entry in (found for one in _named(systems) for found in _entries(*one, files)):
        if entries.setdefault(name, entry) is not entry:
            raise FsrError(f"Two systems are called {name}. Name them apart, as in NAME=FILE.")
    if not entries:
        raise FsrError("There is nothing to compare. Give --system NAME=FILE for each system.")
    opened = None
    if corpus is not None:
        from fsr.prepare.opening import open_corpus

        opened = open_corpus(corpus)
    answers = {name: entry.answers for name, entry in entries.items()}
    is_text = any(entry.has_phrases for entry in entries.values())
    is_text |= bool(opened and opened.description.has_text)
    paired, caveats = pair(answers, opened.recordings if opened else (), missing, is_text)
    if any(entry.is_in_series for entry in entries.values()):
        paired = {name: own.in_series() for name, own in paired.items()}
    if (recorded := [e.are_unseen for e in entries.values() if e.heading]) and all(recorded):
        paired = {name: own.as_unseen() for name, own in paired.items()}
    heading = _heading(entries, paired, _METRICS.get(metric or ""), caveats)
    cases = HardCases({n: entries[n].cases + unanswered([own]) for n, own in paired.items()})
    sheet = Comparison(heading, {Point(name): own for name, own in paired.items()}, cases)
    return Result(sheet, _provenance(entries, paired, opened))


def _heading(
    entries: Mapping[str, _Entry],
    paired: Mapping[str, Predictions],
    metric: Metric | None,
    caveats: list[str],
) -> Heading:
    known = {name: entry.heading for name, entry in entries.items() if entry.heading}
    metrics = {heading.metric for heading in known.values()}
    metric = metric or (metrics.pop() if len(metrics) == 1 else Metric.LETTERS)
    conditions = holders_of({name: [heading.condition] for name, heading in known.items()})
    condition = next(iter(conditions)) if len(conditions) == 1 else ""
    if len(conditions) > 1:
        listed = (f"{some_of(names, 4)} {its}" for its, names in conditions.items())
        caveats.append(f"The conditions differ: {'; '.join(listed)}.")
    # Without a lexicon, the dictionary was the test words.
    tested = {
        "fingerprint": fingerprint_of(sorted({one.reference for one in chain(*paired.values())}))
    }
    dictionaries = {
        (note, (entries[name].run.get("lexicon") or tested)["fingerprint"])
        for name, heading in known.items()
        for note in heading.notes
        if DICTIONARY_SIZE in note
    }
    if len(dictionaries) > 1:
        caveats.append("The systems had different dictionaries.")
    notes = attributed({name: known[name].notes if name in known else () for name in entries})
    if others := [name for name in entries if name not in known]:
        notes.append(f"fsr has no record of how these were trained and tested: {some_of(others)}.")
    own = {name: entry.caveats for name, entry in entries.items()}
    return Heading(_NAME, condition, metric, notes, caveats, own)


def _named(systems: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(systems, Mapping):
        yield from ((str(name), given) for name, given in systems.items())
        return
    for given in systems if isinstance(systems, list | tuple) else [systems]:
        if isinstance(given, str) and "=" in given and not Path(given).is_file():
            name, _, file = given.partition("=")
            yield name.strip(), file.strip()
        else:
            yield "", given


def _entries(
    name: str, given: Any, files: dict[Path, dict[str, _Entry]]
) -> Iterator[tuple[str, _Entry]]:
    wanted, fallback = "", ""
    if isinstance(given, Result):
        inside = dict(_of_result(given))
    elif hasattr(given, "to_csv"):
        with TemporaryDirectory() as folder:
            given.to_csv(path := Path(folder, "data frame"))
            inside, fallback = dict(_of_file(path)), path.name
    else:
        path = Path(given).expanduser()
        if not path.is_file() and "#" in path.name:
            file, _, wanted = path.name.rpartition("#")
            path = path.with_name(file)
        if path not in files:
            files[path] = dict(_of_file(path))
        inside, fallback = files[path], path.stem.removesuffix("-hypotheses")
    if wanted and wanted not in inside:
        raise FsrError(f"{path} has no system {wanted!r}. It has {some_of(list(inside))}.")
    if only := wanted or (name if name in inside else ""):
        inside = {only: inside[only]}
    for system, entry in inside.items():
        own = (name or system or fallback) if len(inside) == 1 else f"{name} {system}".strip()
        yield own, replace(entry)


def _of_file(path: Path) -> Iterator[tuple[str, _Entry]]:
    """A saved table, its record and its hypotheses all stand for that result."""
    stem = path.with_name(path.stem.removesuffix("-hypotheses"))
    is_ours = path.suffix in (".csv", ".json", ".md", ".tex") and is_saved(stem)
    if is_ours:
        with suppress(FsrError):  # Hypotheses that were edited are read as they are now.
            return _of_result(Result(*read_sheet(stem)))
        path = Path(f"{stem}{HYPOTHESES}")
    run = read_record(stem.parent, stem.name) if is_ours else {}
    systems = read_hypotheses(path).items()
    return ((name, _Entry(own, run, caveats=run.get("caveats", ()))) for name, own in systems)


def _of_result(result: Result) -> Iterator[tuple[str, _Entry]]:
    sheet, run = result.sheet, {**result.provenance, "result": result.sheet.name.stem}
    shared = [*run.get("caveats", ()), *sheet.heading.caveats]
    shared += hard_cases.caveats_of(sheet.hard_cases)
    for point, own in sheet.points.items():
        words = list({word for one in own for word in (one.reference, one.hypothesis)})
        label = dict(zip(words, format_words(words), strict=True))
        answers = [
            Answer(p.id, p.signer, label[p.reference], label[p.hypothesis], p.seed, p.origin)
            for p in own
        ]
        heading = sheet.heading
        if point.network:
            heading = replace(heading, condition=point.network.phrase, metric=point.network.metric)
        caveats = [*heading.system_caveats.get(point.system, ()), *shared]
        # Empty answers are counted again, once it is known which recordings stay.
        tally = sheet.hard_cases.by_system[sheet.models_of(point)]
        cases = Tally({key: n for key, n in tally.items() if not key[0].endswith(UNANSWERED)})
        yield (
            sheet.name_of(point),
            _Entry(
                answers,
                run,
                heading,
                caveats,
                cases,
                bool(own[0].series),
                own.are_unseen,
                sheet.has_phrases,
            ),
        )


def _provenance(
    entries: Mapping[str, _Entry], paired: Mapping[str, Predictions], corpus: Corpus | None
) -> dict[str, Any]:
    corpora = [entry.run["corpus"] for entry in entries.values() if entry.run]
    corpora += [{"name": corpus.name, "synthetic": corpus.synthetic}] if corpus else []
    first = next(iter(next(iter(paired.values())).by_seed.values()))
    kept = ("result", "corpus", "settings", "methods", "engine", "versions")
    methods = {
        name: {key: entry.run.get(key) for key in kept if entry.run}
        | {"hypotheses": fingerprint_of("".join(one.hypothesis) for one in paired[name])}
        for name, entry in entries.items()
    }
    return provenance(
        "; ".join(dict.fromkeys(one["name"] for one in corpora)) or "not recorded",
        any(one["synthetic"] for one in corpora),
        len(first),
        fingerprint_of(sorted((one.signer, one.reference) for one in first)),
        methods=methods,
    )
