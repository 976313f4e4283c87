"""What is recorded beside a result about its corpus, settings and engine."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from fsr.corpus.records import Corpus, Recording
from fsr.evaluation.provenance import Provenance, fingerprint_of, provenance
from fsr.evaluation.published import ACRONYMS, LETTERS, LIKE_THE_PAPER
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.hmm.engine import Engine
from fsr.text.letters import Letters


def provenance_of(
    corpus: Corpus,
    caveats: Iterable[str],
    settings: dict[str, Any],
    engine: Engine | None = None,
    lexicon: Sequence[Letters] | None = None,
) -> Provenance:
    content = (
        (r.id, r.signer, r.letters, r.split, r.source.digest(), _is_mirrored(r))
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
