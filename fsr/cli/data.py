"""Tasks that prepare and look at a corpus."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from annotated_types import Gt, Lt

from fsr.cli.command import command
from fsr.cli.options import CorpusOptions, SettingsFile, WorkerOptions, open_settings, show_inferred
from fsr.core.errors import FsrError
from fsr.core.phrases import counted, shown_name, some_of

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
    test_share: Annotated[
        float | None, "Without --test: hold out this share of the takes, such as 0.2.", Gt(0), Lt(1)
    ] = None,
    test_signers: Annotated[str | None, "Without --test: hold out these signers: anna,ben."] = None,
    out: Annotated[Path | None, "Folder for manifest.csv and corpus.toml (default: ROOT)."] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a corpus's manifest and corpus.toml from its folders and files.

    In a pattern, {signer}, {label}, {take} and {frame} stand for those parts of a path, and * for
    anything else. A file's suffix may be left out. Google's fingerspelling contest needs none.
    """
    from fsr.prepare.indexing import index_folder

    given: dict[Split, str | None] = {"train": train, "test": test, "dev": dev}
    patterns, out = {split: text for split, text in given.items() if text}, out or root
    signers = [name.strip() for name in (test_signers or "").split(",") if name.strip()]
    with WorkerOptions().open() as workers:
        corpus, remarks = index_folder(
            root,
            patterns,
            out,
            workers,
            test_share=test_share,
            test_signers=signers,
            overwrite=overwrite,
        )
    print(f"Wrote {out / 'manifest.csv'}, and corpus.toml beside it")
    show_corpus(corpus)
    if not corpus.split("test"):
        task = "cross-validate" if corpus.signers("train")[1:] else "train --out model.fsr"
    elif all(len(word) == 1 for word in corpus.words("train")):
        task = "reproduce-table4 --recipe improved"
    else:
        task = "reproduce-table4"
    print(*remarks, f"Next: fsr {task} --corpus {shlex.quote(str(out))}", sep="\n")


@command()
def check(
    *,
    source: CorpusOptions,
    lexicon: Annotated[Path | None, "Word list, one a line (default: the test labels)."] = None,
    settings: SettingsFile = None,
    workers: WorkerOptions,
) -> None:
    """Read a whole corpus and report all of its problems."""
    from fsr.corpus.problems import by_remedy
    from fsr.prepare.checks import find_problems
    from fsr.prepare.opening import open_sound_rows
    from fsr.text.lexicon import read_lexicon

    chosen = open_settings(settings)
    folder = None if source.quick else source.corpus
    with workers.here() as pool:
        corpus, faults = open_sound_rows(folder, None, pool) if folder else (source.open(), [])
    words = None
    try:
        words = read_lexicon(lexicon, corpus.description.has_text) if lexicon else None
    except FsrError as error:
        faults.append(str(error))
    show_corpus(corpus)
    with workers.open() as pool:
        problems = by_remedy(faults) + find_problems(corpus, words, chosen, pool)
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
    """Write what the paper's recipe takes of each recording, as an HTK parameter file."""
    from fsr.prepare.export import write_features

    chosen, corpus = open_settings(settings), source.open(workers=workers)
    with workers.open() as pool:
        frames, dropped = write_features(corpus, out, chosen, pool, overwrite=overwrite)
    print(f"Wrote the features of {counted(frames, 'frame')} to {out}")
    show_corpus(corpus)
    if dropped:
        listed = some_of([f"{path} ({count})" for path, count in dropped.items()])
        print(f"Dropped {counted(sum(dropped.values()), 'frame')} without a hand: {listed}")


@command()
def synthesize(
    *,
    out: Annotated[Path, "Folder for the corpus."],
    quick: Annotated[bool, "Write only a small part of it."] = False,
    landmarks: Annotated[bool, "Write hand landmarks in place of depth."] = False,
    varied: Annotated[bool, "Write single letters, some moving, and words at any pace."] = False,
    overwrite: Overwrite = False,
    workers: WorkerOptions,
) -> None:
    """Write the synthetic corpus as folders of 16-bit PNG frames, or as landmarks."""
    from fsr.prepare.export import write_synthetic
    from fsr.synthetic import synthetic_corpus, varied_corpus

    corpus = (varied_corpus if varied else synthetic_corpus)(quick=quick, landmarks=landmarks)
    with workers.open() as pool:
        frames = write_synthetic(corpus, out, pool, overwrite=overwrite)
    print(f"Wrote {counted(frames, 'synthetic frame')} to {out}")
    show_corpus(corpus)


def show_corpus(corpus: "Corpus") -> None:
    print(f"Corpus: {shown_name(corpus.name, corpus.synthetic)}")
    for split in dict.fromkeys(recording.split for recording in corpus.recordings):
        recordings = counted(len(corpus.split(split)), "recording")
        labels = counted(len(corpus.words(split)), "label")
        print(f"  {split}: {recordings} of {labels}, by {some_of(corpus.signers(split))}")
    print(f"  letters: {' '.join(one.strip() or '␣' for one in corpus.alphabet)}")
    if corpus.description.segmented:
        print("  The recordings hold only the hand, and are not segmented again.")
    show_inferred(corpus.description, corpus.inferred)
