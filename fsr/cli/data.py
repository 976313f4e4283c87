"""Tasks that prepare and look at a corpus."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fsr.cli.command import command
from fsr.cli.options import CorpusOptions, SettingsFile, WorkerOptions, open_settings
from fsr.core.errors import FsrError

if TYPE_CHECKING:
    from fsr.corpus.records import Corpus
    from fsr.corpus.splits import Split

Overwrite = Annotated[bool, "Replace files that are already there."]


@command()
def index(
    root: Annotated[Path, "Folder that holds the recordings."],
    *,
    train: Annotated[
        str | None, "Paths of the training recordings: 'transitions/{signer}/{label}/{take}'."
    ] = None,
    test: Annotated[
        str | None, "Paths of the test recordings: 'acronyms/{signer}/{label}_{take}'."
    ] = None,
    dev: Annotated[str | None, "Paths of the recordings on which settings are chosen."] = None,
    out: Annotated[Path | None, "Folder for manifest.csv (default: ROOT)."] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a corpus's manifest from the names of its folders and files.

    In a pattern, {signer}, {label}, {take} and {frame} stand for those parts of a path, and * for
    anything else. A file's suffix may be left out.
    """
    from fsr.corpus import open_corpus
    from fsr.prepare.indexing import find_recordings, write_manifest
    from fsr.prepare.patterns import Pattern

    given: dict[Split, str | None] = {"train": train, "test": test, "dev": dev}
    patterns = [Pattern(split, text) for split, text in given.items() if text]
    if not patterns:
        raise FsrError("Give --train or --test a pattern, such as 'train/{signer}/{label}/{take}'.")
    found = find_recordings(root, patterns)
    manifest = write_manifest(found, root, out or root, overwrite=overwrite)
    print(f"Wrote {manifest}", *_summary(open_corpus(manifest.parent)), sep="\n")
    for line in found.explain(root):
        print(f"Left out: {line}")
    print(f"Next: fsr reproduce-table4 --corpus {shlex.quote(str(manifest.parent))}")


@command()
def check(
    *,
    source: CorpusOptions,
    lexicon: Annotated[Path | None, "Word list, one a line (default: the test labels)."] = None,
    settings: SettingsFile = None,
    workers: WorkerOptions,
) -> None:
    """Read a whole corpus and report all of its problems."""
    from fsr.core.phrases import counted
    from fsr.corpus import read_lexicon
    from fsr.corpus.manifest import survey_corpus
    from fsr.prepare.checks import find_problems
    from fsr.prepare.problems import by_remedy

    hand = open_settings(settings).hand
    folder = None if source.quick else source.corpus
    corpus, faults = survey_corpus(folder) if folder else (source.open(), [])
    words = None
    try:
        words = read_lexicon(lexicon) if lexicon else None
    except FsrError as error:
        faults.append(str(error))
    print(*_summary(corpus), sep="\n")
    with workers.open() as pool:
        problems = by_remedy(faults) + find_problems(corpus, words, hand, pool)
    for problem in problems:
        print(f"{'error' if problem.is_error else 'warning'}: {problem.message}", flush=True)
    if errors := sum(problem.is_error for problem in problems):
        raise FsrError(f"{corpus.name} has {counted(errors, 'problem')} to fix, listed above.")
    print("No errors." if problems else "No problems found.")


@command()
def features(
    *,
    source: CorpusOptions,
    out: Annotated[Path, "Folder for the features, which will be a corpus itself."],
    settings: SettingsFile = None,
    overwrite: Overwrite = False,
    workers: WorkerOptions,
) -> None:
    """Write each recording's 57 features as an HTK parameter file."""
    from fsr.core.phrases import counted, some_of
    from fsr.prepare.checks import require_usable
    from fsr.prepare.export import feature_paths, require_free, write_features

    chosen, corpus = open_settings(settings), source.open()
    require_free(corpus, out, feature_paths(corpus), overwrite=overwrite)
    with workers.open() as pool:
        require_usable(corpus, chosen.hand, pool)
        written = write_features(corpus, out, chosen.paper_extractor(), pool)
    print(f"Wrote the features of {counted(written.frames, 'frame')} to {out}")
    print(*_summary(corpus), sep="\n")
    if dropped := written.without_hand:
        listed = some_of([f"{path} ({count})" for path, count in dropped.items()])
        print(f"Dropped {counted(sum(dropped.values()), 'frame')} without a hand: {listed}")


@command()
def synthesize(
    *,
    out: Annotated[Path, "Folder for the corpus."],
    quick: Annotated[bool, "Write only a small part of it."] = False,
    overwrite: Overwrite = False,
    workers: WorkerOptions,
) -> None:
    """Write the synthetic corpus as folders of 16-bit PNG frames."""
    from fsr.core.phrases import counted
    from fsr.prepare.export import require_free, write_frames
    from fsr.synthetic import synthetic_corpus

    corpus = synthetic_corpus(quick=quick)
    require_free(corpus, out, [r.path for r in corpus.recordings], overwrite=overwrite)
    with workers.open() as pool:
        frames = write_frames(corpus, out, pool)
    print(f"Wrote {counted(frames, 'synthetic frame')} to {out}", *_summary(corpus), sep="\n")


def _summary(corpus: "Corpus") -> Iterator[str]:
    from fsr.core.phrases import counted, some_of
    from fsr.corpus.files import FileSource
    from fsr.corpus.records import shown_name

    yield f"Corpus: {shown_name(corpus.name, corpus.synthetic)}"
    for split in dict.fromkeys(recording.split for recording in corpus.recordings):
        recordings = counted(len(corpus.split(split)), "recording")
        labels = counted(len(corpus.words(split)), "label")
        yield f"  {split}: {recordings} of {labels}, by {some_of(corpus.signers(split))}"
    yield f"  letters: {' '.join(corpus.alphabet)}"
    sources = (recording.source for recording in corpus.recordings[:1])
    if any(isinstance(one, FileSource) and one.description.segmented for one in sources):
        yield "  The recordings hold only the hand, and are not segmented again."
