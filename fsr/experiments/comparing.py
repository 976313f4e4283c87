"""One table of systems that were run apart, from their hypotheses alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from fsr.core.errors import FsrError
from fsr.core.phrases import attributed, holders_of, some_of
from fsr.core.storage import recover
from fsr.corpus.records import Corpus
from fsr.evaluation.predictions import Metric, Predictions
from fsr.evaluation.provenance import fingerprint_of, provenance
from fsr.evaluation.results import (
    UNANSWERED,
    Comparison,
    HardCaseRecord,
    HardCases,
    Heading,
    Name,
    unanswered,
)
from fsr.experiments.pairing import Missing, pair
from fsr.experiments.result import Result
from fsr.experiments.saved import HYPOTHESES, has_series, heading_in, in_series, record_beside
from fsr.experiments.tables import DICTIONARY_SIZE
from fsr.io.hypotheses import Answer, read_hypotheses
from fsr.report import hard_cases
from fsr.text.letters import format_words

_NAME = Name("comparison", "Comparison")
_METRICS = {"letters": Metric.LETTERS, "words": Metric.WORDS}


@dataclass(frozen=True)
class _Entry:
    """One system's answers, and what is recorded of how they came about."""

    answers: Sequence[Answer]
    run: Mapping[str, Any]
    heading: Heading | None
    cases: Sequence[HardCaseRecord]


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
    paired, caveats = pair(answers, opened.recordings if opened else (), missing)
    if any(has_series(entry.run) for entry in entries.values()):
        paired = {name: in_series(own) for name, own in paired.items()}

    metrics = {entry.heading.metric for entry in entries.values() if entry.heading}
    chosen = _METRICS[metric] if metric else metrics.pop() if len(metrics) == 1 else Metric.LETTERS
    conditions = holders_of({n: [e.heading.condition] for n, e in entries.items() if e.heading})
    condition = next(iter(conditions)) if len(conditions) == 1 else ""
    if len(conditions) > 1:
        listed = (f"{some_of(names, 4)} {its}" for its, names in conditions.items())
        caveats.append(f"The conditions differ: {'; '.join(listed)}.")
    sizes = {
        n for e in entries.values() if e.heading for n in e.heading.notes if DICTIONARY_SIZE in n
    }
    if len(sizes) > 1:
        caveats.append("The systems had different dictionaries.")
    notes = attributed({n: e.heading.notes if e.heading else () for n, e in entries.items()})
    if others := [name for name, entry in entries.items() if not entry.heading]:
        notes.append(f"fsr has no record of how these were trained and tested: {some_of(others)}.")
    caveats += attributed({name: _caveats(entry) for name, entry in entries.items()})
    heading = Heading(_NAME, condition, chosen, tuple(notes), caveats=tuple(caveats))
    cases = HardCases(
        {name: [*entries[name].cases, *unanswered([own])] for name, own in paired.items()}
    )
    return Result(Comparison(heading, paired, cases), _provenance(entries, paired, opened))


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
        inside, fallback = files[path], path.stem.removesuffix(HYPOTHESES)
    if wanted and wanted not in inside:
        raise FsrError(f"{path} has no system {wanted!r}. It has {some_of(list(inside))}.")
    if only := wanted or (name if name in inside else ""):
        inside = {only: inside[only]}
    for system, entry in inside.items():
        own = (name or system or fallback) if len(inside) == 1 else f"{name} {system}".strip()
        yield own, replace(entry)


def _of_file(path: Path) -> Iterator[tuple[str, _Entry]]:
    recover(path.parent)
    if (theirs := path.with_name(f"{path.stem}{HYPOTHESES}.csv")).is_file() and record_beside(
        theirs
    ):
        path = theirs  # A table stands for its hypotheses.
    systems, record = read_hypotheses(path), record_beside(path)
    cases = hard_cases.recall(record, systems) if record else HardCases({})
    for system, answers in systems.items():
        yield system, _entry(answers, record, heading_in(record) if record else None, cases, system)


def _of_result(result: Result) -> Iterator[tuple[str, _Entry]]:
    if not isinstance(content := result.content, Comparison):
        raise FsrError(f"{content.name.title} is a curve. Only tables can be compared.")
    run = {**result.provenance, "result": content.name.stem, "series": content.has_series}
    for system, own in content.systems.items():
        words = list({word for one in own for word in (one.reference, one.hypothesis)})
        label = dict(zip(words, format_words(words), strict=True))
        answers = [
            Answer(p.id, p.signer, label[p.reference], label[p.hypothesis], p.seed, p.origin)
            for p in own
        ]
        yield system, _entry(answers, run, content.heading, content.hard_cases, system)


def _entry(
    answers: Sequence[Answer],
    run: Mapping[str, Any],
    heading: Heading | None,
    cases: HardCases,
    system: str,
) -> _Entry:
    """Empty answers are counted again, once it is known which recordings stay."""
    own = [case for case in cases.by_system.get(system, ()) if not case.what.endswith(UNANSWERED)]
    if heading:
        unspellable = hard_cases.caveats_of(HardCases({}, cases.unspellable))
        heading = replace(heading, caveats=(*heading.caveats, *unspellable))
    return _Entry(answers, run, heading, own)


def _caveats(entry: _Entry) -> list[str]:
    return [*entry.run.get("caveats", ()), *(entry.heading.caveats if entry.heading else ())]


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
