"""Open a corpus or one recording, and say what had to be assumed about it."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median_low, mode
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fsr.core.errors import FsrError
from fsr.core.notes import say_once
from fsr.core.phrases import some_of
from fsr.core.storage import folder_name, recover
from fsr.core.workers import Workers
from fsr.corpus.description import CorpusDescription, Keys, Side
from fsr.corpus.files import FileSource
from fsr.corpus.manifest import ManifestRow, find_manifest, read_manifest
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.rows import MANIFEST, MIRRORED, manifest_rows
from fsr.corpus.statements import (
    Statements,
    description_of,
    overlaid,
    statements_above,
    statements_of_corpus,
    stating,
)
from fsr.io.folders import normal_path
from fsr.prepare.assumptions import announce, how_settled
from fsr.prepare.resolving import resolve
from fsr.prepare.resolving.cached import resolve_all
from fsr.prepare.stills import holds_stills, read_stills
from fsr.text.letters import compose

Given = TypeVar("Given")
Outcome = TypeVar("Outcome", bound=FileSource | FsrError)

_COMMON = ("features", "landmarks.dimensions", "segmented")
"""One model needs one value of each."""


def open_corpus(
    corpus: Corpus | Path | str,
    trained: CorpusDescription | None = None,
    workers: Workers | None = None,
) -> Corpus:
    """The corpus that a folder's manifest lists. `trained` describes the model that it goes to."""
    if isinstance(corpus, Corpus):
        return corpus
    if not isinstance(corpus, str | os.PathLike):
        raise FsrError(
            f"A {type(corpus).__name__} stands where a corpus should. Give its folder, or "
            "fsr.make_corpus(arrays, labels)."
        )
    opened, faults = open_sound_rows(Path(corpus), trained, workers)
    if faults:
        more = f" `fsr check` lists {len(faults) - 1} more such problems." if faults[1:] else ""
        raise FsrError(faults[0] + more)
    return opened


def open_sound_rows(
    folder: Path, trained: CorpusDescription | None = None, workers: Workers | None = None
) -> tuple[Corpus, list[str]]:
    """The corpus of the rows that can be read, and what is wrong with each of the others."""
    if holds_stills(folder):
        statements = statements_above(folder)
        stills, faults = read_stills(folder, statements, trained)
        return corpus_of(
            list(stills), list(stills.values()), description_of(statements), folder
        ), faults
    recover(folder)
    manifest = find_manifest(folder)
    stated = description_of(statements_of_corpus(manifest.parent, [])[0])
    rows, faults = read_manifest(manifest, stated.has_text)
    corpus, more = open_rows(rows, manifest.parent, trained, workers)
    return corpus, faults + more


def open_rows(
    rows: Sequence[ManifestRow],
    folder: Path,
    trained: CorpusDescription | None = None,
    workers: Workers | None = None,
    defaults: Statements = (),
) -> tuple[Corpus, list[str]]:
    """As `open_sound_rows`, for the rows of a manifest in `folder`."""
    whole, each = statements_of_corpus(folder, [row.path for row in rows])
    stated, faults = description_of(whole), []
    if stated.camera.mirrored and {row.mirrored for row in rows} == {True, None}:
        faults.append(
            f"{folder / MANIFEST} marks some recordings as mirrored, but corpus.toml already "
            "mirrors all. The column overrides corpus.toml: write no where the frames should stay "
            "as they are."
        )
    typed = ({"camera.mirrored": row.mirrored, "landmarks.side": row.side} for row in rows)
    wanted = [
        (row.path, overlaid((*defaults, *own), stating(keys)))
        for row, own, keys in zip(rows, each, typed, strict=True)
    ]
    outcomes = resolve_alike(wanted, partial(resolve_all, trained=trained, workers=workers))
    # A missing extra is one fault, however many recordings need it.
    faults += dict.fromkeys(str(one) for one in outcomes if isinstance(one, FsrError))
    sound = {r: one for r, one in zip(rows, outcomes, strict=True) if isinstance(one, FileSource)}
    return corpus_of(list(sound), list(sound.values()), stated, folder), faults


def open_recording(
    recording: Path | str | ArrayLike,
    trained: CorpusDescription | None = None,
    mirrored: bool | None = None,
    *,
    fps: float | None = None,
    side: Side | None = None,
) -> FileSource:
    """One recording, as any `corpus.toml` above it describes it. The arguments override that."""
    require_rate(fps)
    if side not in (None, "left", "right"):
        raise FsrError(f"The side is {side!r}. Give left or right, as it lies in the picture.")
    given = stating({"camera.mirrored": mirrored, "camera.fps": fps, "landmarks.side": side})
    if isinstance(recording, str | os.PathLike):
        source = resolve(path := Path(recording), overlaid(statements_above(path), given), trained)
        if mirrored is None:
            _note_mirrored_rows(path)
    else:
        source = resolve(as_array(recording, "The array"), given, trained)
    announce([source], trained)
    return source


def require_rate(fps: float | None) -> None:
    if fps is not None and not 0 < fps < np.inf:
        raise FsrError(f"fps is {fps}. Give the recording's frames a second, such as 30.")


def as_array(frames: ArrayLike, name: str) -> np.ndarray:
    """Of an array, a tensor or a list of frames."""
    with suppress(ValueError):
        if (array := np.asarray(frames)).ndim and array.dtype.kind in "iuf":
            return array
    raise FsrError(
        f"{name} is not numbers in frames of one shape. Fill a frame without a hand with NaN."
    )


def corpus_of(
    rows: Sequence[ManifestRow],
    sources: Sequence[FileSource],
    stated: CorpusDescription,
    folder: Path | None,
) -> Corpus:
    """`stated` is what the corpus's own `corpus.toml` says. One frame shows one sign."""
    recordings = []
    for row, source in zip(rows, sources, strict=True):
        letters = ("".join(row.letters),) if source.is_still else row.letters
        recordings.append(Recording(row.id, row.signer, letters, row.split, source, row.origin))
    name = " ".join(compose(stated.name or "").split()) or folder_name(folder or Path())
    synthetic = stated.synthetic or any(source.description.synthetic for source in sources)
    description = _usual_description(sources, stated) if sources else stated
    announce(sources)
    return Corpus(name, tuple(recordings), synthetic, description, folder, how_settled(sources))


def resolve_alike(
    wanted: Sequence[tuple[Given, Statements]],
    resolve_each: Callable[[Sequence[tuple[Given, Statements]]], list[Outcome]],
) -> list[Outcome]:
    """Where the recordings differ in a common key, the odd ones are resolved with the others'."""
    outcomes = resolve_each(wanted)
    common = _common_keys([one for one in outcomes if isinstance(one, FileSource)])
    odd = [
        number
        for number, one in enumerate(outcomes)
        if isinstance(one, FileSource)
        and any(one.description.value_of(key) not in (value, None) for key, value in common.items())
    ]
    alike = [(wanted[n][0], (*stating(common, "read"), *wanted[n][1])) for n in odd]
    for number, outcome in zip(odd, resolve_each(alike), strict=True):
        outcomes[number] = outcome
    return outcomes


def _common_keys(sources: Sequence[FileSource]) -> Keys:
    """The first recording's columns; no z if one lacks it; segmenting if one needs it."""
    shown = {key: _values(sources, key) for key in _COMMON}
    return {key: own[0] if key == "features" else min(own) for key, own in shown.items() if own}


def _values(sources: Sequence[FileSource], key: str) -> list[Any]:
    """Each once. A recording without a hand may show none."""
    values = dict.fromkeys(source.description.value_of(key) for source in sources)
    return [value for value in values if value is not None]


def _usual_description(
    sources: Sequence[FileSource], stated: CorpusDescription
) -> CorpusDescription:
    """That of most recordings, for choosing a front end, and for a model to assume."""
    kinds: dict[str | None, list[str]] = {}
    for source in sources:
        kinds.setdefault(source.description.input, []).append(str(source.path))
    if "video" in kinds:  # Tracking turns it into landmarks.
        kinds["video"] += kinds.pop("landmarks", [])
    if len(kinds) > 1:
        found = "; ".join(f"{kind} in {some_of(paths, 2)}" for kind, paths in kinds.items())
        raise FsrError(
            f"The corpus mixes kinds of recording: {found}. One model cannot serve them all. Keep "
            "one kind or, if they are of one kind, state it as input in corpus.toml."
        )
    for key in ("features", "landmarks.dimensions"):
        if len(values := _values(sources, key)) > 1:
            raise FsrError(
                f"The corpus's corpus.toml files give {key} as {values[0]} and as {values[1]}. "
                "One model cannot serve both. Make them agree."
            )
    by_reading = {source.description.reading: source.description for source in sources}
    usual = by_reading[mode(source.description.reading for source in sources)]
    changes = {"input": next(iter(kinds)), "camera.fps": median_low(one.fps for one in sources)}
    # One signer's mirror is not that of the next recording, nor is the size of a crop.
    for key in ("camera.mirrored", "camera.frame_size"):
        if len(_values(sources, key)) > 1:
            changes[key] = stated.value_of(key)
    return usual.updated(_common_keys(sources) | changes)


def _note_mirrored_rows(path: Path) -> None:
    manifests = (folder / MANIFEST for folder in normal_path(path).parents)
    with suppress(FsrError, StopIteration):  # A recording can be read before its manifest is right.
        manifest = next(filter(Path.is_file, manifests))
        if MIRRORED in next(manifest_rows(manifest))[1]:
            say_once(
                f"note: the column {MIRRORED} of {manifest} does not apply to a recording that is "
                "given alone. If this one is mirrored, add --mirrored."
            )
