"""Write a corpus out again, as ready features or as depth frames."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.storage import write_atomically
from fsr.corpus.depth.units import MILLIMETRE
from fsr.corpus.description import DESCRIPTION
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.rows import COLUMNS, MANIFEST
from fsr.corpus.sources import DepthSource, FeatureSource
from fsr.features.cache import load_tracks
from fsr.features.extractor import Extractor
from fsr.features.tracks import hand_frames
from fsr.io.htk.parameters import encode_parameters
from fsr.text.labels import format_words
from fsr.text.letters import format_label
from fsr.text.spreadsheet import write_csv
from fsr.workers import Workers


@dataclass(frozen=True, slots=True)
class Written:
    frames: int
    without_hand: dict[str, int]
    """For each recording that lost some, by its path, how many frames were dropped."""


def feature_paths(corpus: Corpus) -> list[str]:
    """Where each recording's features go. The original paths may leave the corpus, or hold `*`."""
    takes: Counter[str] = Counter()
    paths = []
    for recording in corpus.recordings:
        signer, label = map(_as_name, (recording.signer, format_label(recording.letters)))
        stem = f"{recording.split}/{signer}/{label}"
        paths.append(f"{stem}_{takes[stem.casefold()]}.htk")
        takes[stem.casefold()] += 1
    return paths


def _as_name(text: str) -> str:
    return re.sub(r"\W+", "-", text)[:40]


def require_free(corpus: Corpus, out: Path, paths: Sequence[str], *, overwrite: bool) -> None:
    """Refuse to replace a file unasked, or to replace the corpus that is being read."""
    if out.exists() and not out.is_dir():
        raise FsrError(f"{out} is a file. Give --out a folder.")
    if corpus.folder and out.exists() and out.samefile(corpus.folder):
        raise FsrError(f"{out} is the corpus itself. Give --out another folder.")
    taken = [out / path for path in (MANIFEST, DESCRIPTION, *paths) if (out / path).exists()]
    if taken and not overwrite:
        raise FsrError(f"{taken[0]} exists. Give --out another folder, or add --overwrite.")


def write_features(corpus: Corpus, out: Path, extractor: Extractor, workers: Workers) -> Written:
    """One HTK parameter file a recording, of the frames that show a hand."""
    sources = [recording.source for recording in corpus.recordings]
    tracks = load_tracks(sources, extractor, workers)
    paths = feature_paths(corpus)
    _withdraw(out)
    frames, without_hand = 0, {}
    for recording, track, path in zip(corpus.recordings, tracks, paths, strict=True):
        kept = hand_frames(track)
        write_atomically(out / path, encode_parameters(kept, recording.source.fps))
        frames += len(kept)
        if len(kept) < len(track):
            without_hand[recording.path] = len(track) - len(kept)
    names = sources[0].names if isinstance(sources[0], FeatureSource) else extractor.names
    listed = "".join(f"    {_quote(name)},\n" for name in names or ())
    _publish(corpus, out, paths, [f"features = [\n{listed}]"] if listed else [])
    return Written(frames, without_hand)


def write_frames(corpus: Corpus, out: Path, workers: Workers) -> int:
    """Write a folder of 16-bit PNGs in millimetres a synthetic recording. Returns their count."""
    _withdraw(out)
    counts = workers.map(partial(_write_frames, out), corpus.recordings, "Writing frames")
    _publish(corpus, out, [recording.path for recording in corpus.recordings], [])
    return sum(counts)


def _write_frames(out: Path, recording: Recording) -> int:
    import cv2

    assert isinstance(recording.source, DepthSource)
    folder = out / recording.path
    folder.mkdir(parents=True, exist_ok=True)
    # An earlier, longer recording would leave its last frames behind.
    for stale in folder.glob("[0-9]*.png"):
        if stale.stem.isdigit():
            stale.unlink()
    count = 0
    for count, frame in enumerate(recording.source.frames(), start=1):
        _, image = cv2.imencode(".png", np.rint(frame / MILLIMETRE).astype(np.uint16))
        (folder / f"{count - 1}.png").write_bytes(image.data)
    return count


def _withdraw(out: Path) -> None:
    """Until the manifest is written, last, a half-written folder is no corpus."""
    (out / MANIFEST).unlink(missing_ok=True)


def _publish(corpus: Corpus, out: Path, paths: Sequence[str], more: Iterable[str]) -> None:
    lines = [
        "format = 1",
        f"name = {_quote(corpus.name)}",
        *(["synthetic = true"] if corpus.synthetic else []),
        *more,
        f"\n[camera]\nfps = {corpus.recordings[0].source.fps}\n",
    ]
    write_atomically(out / DESCRIPTION, "\n".join(lines).encode())
    labels = format_words([recording.letters for recording in corpus.recordings])
    rows = [
        (path, r.signer, label, r.split, r.path)
        for path, label, r in zip(paths, labels, corpus.recordings, strict=True)
    ]
    write_csv(out / MANIFEST, (*COLUMNS, "source"), rows)


def _quote(text: str) -> str:
    """A JSON string is a TOML string."""
    return json.dumps(text, ensure_ascii=False)
