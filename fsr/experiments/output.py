"""Where results go, and what is recorded beside them."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fsr.core.errors import FsrError
from fsr.corpus.records import Corpus, Recording
from fsr.evaluation.provenance import Provenance, fingerprint_of, provenance
from fsr.evaluation.published import ACRONYMS, LETTERS, LIKE_THE_PAPER
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.hmm.engine import Engine
from fsr.report.folder import Draft, drafting
from fsr.report.style import FORMATS, ONE_COLUMN, TWO_COLUMNS, Look
from fsr.text.letters import Letters

_WIDTHS = {None: None, 1: ONE_COLUMN, 2: TWO_COLUMNS}


@dataclass(frozen=True)
class Output:
    folder: Path | str = "results"
    overwrite: bool = False
    columns: int | None = None
    """Make every figure 1 or 2 columns wide."""

    style: Path | str | Mapping[str, Any] | None = None
    """A matplotlib style: its name, its file or its keys."""
    formats: str | Sequence[str] = ()
    """Of figures, besides PDF and PNG, such as "svg"."""

    @property
    def look(self) -> Look:
        if self.columns not in _WIDTHS:
            raise FsrError(f"columns is {self.columns!r}. Give 1 or 2.")
        formats = (self.formats,) if isinstance(self.formats, str) else tuple(self.formats)
        if unknown := [kind for kind in formats if kind not in FORMATS]:
            raise FsrError(f"There is no format {unknown[0]!r}. Choose from {', '.join(FORMATS)}.")
        style = str(self.style) if isinstance(self.style, Path) else self.style
        return Look(_WIDTHS[self.columns], style, formats)

    def draft(self) -> AbstractContextManager[Draft]:
        return drafting(Path(self.folder).expanduser(), self.overwrite, self.look)


def provenance_of(
    corpus: Corpus,
    caveats: Iterable[str],
    settings: dict[str, Any],
    engine: Engine | None = None,
    lexicon: Sequence[Letters] | None = None,
) -> Provenance:
    content = (
        (r.id, r.signer, r.letters, r.split, r.source.fingerprint(), _is_mirrored(r))
        for r in corpus.recordings
    )
    listed = sorted(set(lexicon or ()))
    words = {"words": len(listed), "fingerprint": fingerprint_of(listed)} if listed else None
    reading = json.loads(corpus.description.reading)
    is_alike = is_like_the_paper(reading, corpus.words("test"), corpus.alphabet)
    run = provenance(
        corpus.name,
        corpus.synthetic,
        len(corpus.recordings),
        fingerprint_of(content),
        reading=reading,
        inferred=dict(corpus.inferred),
        caveats=list(filter(None, caveats)),
        lexicon=words,
        settings=settings,
        engine={"name": engine.name, "version": engine.version} if engine else None,
    )
    return run | {LIKE_THE_PAPER: is_alike}


def is_like_the_paper(
    reading: Mapping[str, Any], words: Collection[Letters], alphabet: Iterable[str]
) -> bool:
    """Whether a corpus is Kinect 2 depth, or its features, of the paper's letters and acronyms.

    No corpus names its sign language, so the words and the camera must stand for it.
    """
    has_features = not set(reading.get("features", ())).isdisjoint(ALL_FEATURES)
    theirs = {tuple(word) for word in ACRONYMS.split()}.intersection(words)
    return (
        (reading.get("input") == "depth" or has_features)
        and reading.get("camera", {}).get("preset", "kinect2") == "kinect2"
        and LETTERS.issuperset(alphabet)
        and 2 * len(theirs) > len(words)
    )


def _is_mirrored(recording: Recording) -> bool:
    return recording.source.description.camera.mirrored
