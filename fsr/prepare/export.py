"""Write a corpus out again: as ready features, as landmarks or, if it is synthetic, as files."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from fsr.core.arrays import Flags, Floats
from fsr.core.errors import FsrError
from fsr.core.locks import reserved
from fsr.core.notes import say_once
from fsr.core.storage import backup_name, recover, together, write_atomically, writing
from fsr.core.workers import Workers
from fsr.corpus.camera import is_same_rate
from fsr.corpus.depth.units import MILLIMETRE
from fsr.corpus.description import DESCRIPTION, CorpusDescription, Keys, Side
from fsr.corpus.manifest_writer import manifest_labels
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.rows import COLUMNS, MANIFEST, SOURCE
from fsr.corpus.statements import write_description
from fsr.frontends.base import resampled_counts
from fsr.frontends.landmarks.sources import VideoFile
from fsr.frontends.opening import paper_front_end
from fsr.io.htk.parameters import encode_parameters
from fsr.prepare.assumptions import say_doubts
from fsr.prepare.checks import ExtractorSettings, require_usable
from fsr.prepare.opening import open_recording
from fsr.text.letters import format_label
from fsr.text.spreadsheet import write_csv


def feature_paths(corpus: Corpus, suffix: str = ".htk") -> list[str]:
    """Where each recording's features go. The original paths may leave the corpus, or hold `*`."""
    takes: Counter[str] = Counter()
    paths = []
    for recording in corpus.recordings:
        names = recording.signer, format_label(recording.letters)
        signer, label = (re.sub(r"\W+", "-", name)[:40] for name in names)
        stem = f"{recording.split}/{signer}/{label}"
        paths.append(f"{stem}_{takes[stem.casefold()]}{suffix}")
        takes[stem.casefold()] += 1
    return paths


@contextmanager
def _new_corpus(
    corpus: Corpus, out: Path, paths: Sequence[str], *, overwrite: bool
) -> Iterator[Path]:
    """Yield a folder to write in, whose files reach `out` together.

    Refuses to replace a file unasked, the corpus that is being read, or another run's work.
    """
    if out.exists() and not out.is_dir():
        raise FsrError(f"{out} is a file. Give --out a folder.")
    if corpus.folder and out.exists() and out.samefile(corpus.folder):
        raise FsrError(f"{out} is the corpus itself. Give --out another folder.")
    with reserved(out / MANIFEST):
        recover(out)
        taken = [out / path for path in (MANIFEST, DESCRIPTION, *paths) if (out / path).exists()]
        if taken and not overwrite:
            raise FsrError(f"{taken[0]} exists. Give --out another folder, or add --overwrite.")
        # An earlier, longer recording would leave its last frames behind.
        frames = [file for place in taken for file in place.glob("*.png") if file.stem.isdigit()]
        with together(out, outdated=frames) as draft:
            yield draft
            notes = [_keep_if_changed(out / name, draft) for name in (MANIFEST, DESCRIPTION)]
    for note in filter(None, notes):
        say_once(note)


def _keep_if_changed(file: Path, draft: Path) -> str | None:
    """Users may have typed in it. Returns a note on the copy."""
    if not file.is_file() or file.read_bytes() == (draft / file.name).read_bytes():
        return None
    copy = backup_name(file)
    write_atomically(draft / copy.name, file.read_bytes())
    return f"note: the earlier {file.name} is now {copy}"


def write_features(
    corpus: Corpus, out: Path, settings: ExtractorSettings, workers: Workers, *, overwrite: bool
) -> tuple[int, dict[str, int]]:
    """Check the corpus, and write what the paper's recipe takes of it as HTK parameter files.

    Returns the number of frames, and how many each recording lost for want of a hand.
    """
    paths = feature_paths(corpus)
    with _new_corpus(corpus, out, paths, overwrite=overwrite) as draft:
        require_usable(corpus, settings, workers)
        front_end = paper_front_end(corpus.description, settings.paper_extractor())
        shape = slice(-front_end.position_columns or None)
        tracks = front_end.store.stream([one.source for one in corpus.recordings], workers)
        frames, dropped = 0, {}
        for one, (track, *_), path in zip(corpus.recordings, tracks, paths, strict=True):
            features = front_end.features(track, one.source.fps, corpus.fps)
            content = encode_parameters(features.values[:, shape], corpus.fps)
            write_atomically(draft / path, content)
            frames += len(features.values)
            if lost := len(track) - len(front_end.features(track, 1, 1).frames):
                dropped[one.id] = lost
        names = {"features": list(front_end.names[shape])} if front_end.names else {}
        camera: Keys = {"camera.fps": corpus.fps}
        if preset := corpus.description.camera.preset:  # Tables tell the paper's data by it.
            camera["camera.preset"] = preset
        _write_manifest(corpus, draft, paths, {"input": "features", **names, **camera})
    return frames, dropped


def write_landmarks(
    corpus: Corpus, out: Path, workers: Workers, *, overwrite: bool
) -> dict[str, Flags]:
    """Track a corpus of video, and write it as .npy. Returns which frames of each have a hand."""
    if corpus.description.input != "video":
        raise FsrError(
            f"{corpus.folder} holds {corpus.description.input}, not video or photographs. "
            "Give a corpus in colour."
        )
    paths, seen = feature_paths(corpus, ".npy"), {}
    with _new_corpus(corpus, out, paths, overwrite=overwrite) as draft:
        tracked = workers.map(partial(_landmarks_at, corpus.fps), corpus.recordings, "Tracking")
        for one, points, path in zip(corpus.recordings, tracked, paths, strict=True):
            _save_array(draft / path, points)
            seen[one.id] = ~np.isnan(points[:, 0, 0])
        _write_manifest(corpus, draft, paths, {"input": "landmarks", "camera.fps": corpus.fps})
    return seen


def write_track(
    path: Path, out: Path, side: Side | None = None, *, overwrite: bool
) -> tuple[Flags, float]:
    """Write one recording's landmarks. Returns which frames have a hand, and their rate."""
    if out.suffix.lower() != ".npy" or out.is_dir():
        raise FsrError(f"{out} is no name for the landmarks of one recording. Give --out NAME.npy.")
    if out.exists() and not overwrite:
        raise FsrError(f"{out} exists. Choose another name, or add --overwrite.")
    source = open_recording(path, CorpusDescription(input="video"), side=side)
    if not isinstance(source, VideoFile):
        raise FsrError(
            f"{path} holds {source.description.input}, in which no hand is tracked. Give a colour "
            "video or a photograph."
        )
    seen = ~np.isnan((points := source.pixels())[:, 0, 0])
    if not seen.any():
        raise FsrError(f"No hand is found in {path}. {source.no_hand_advice}")
    say_doubts(path, source)
    _save_array(out, points)
    return seen, source.fps


def write_synthetic(corpus: Corpus, out: Path, workers: Workers, *, overwrite: bool) -> int:
    """Depth as folders of 16-bit PNGs in millimetres, landmarks as .npy. Returns the frames."""
    paths = [recording.id for recording in corpus.recordings]
    with _new_corpus(corpus, out, paths, overwrite=overwrite) as draft:
        write, keys = _write_landmarks, corpus.description.stated()
        if keys["input"] == "depth":
            write, keys = _write_frames, keys | {"camera.depth_unit": MILLIMETRE}
        counts = workers.map(partial(write, draft.absolute()), corpus.recordings, "Writing frames")
        _write_manifest(corpus, draft, paths, keys)
    return sum(counts)


def _save_array(file: Path, array: np.ndarray) -> None:
    np.save(content := io.BytesIO(), array)
    write_atomically(file, content.getvalue())


def _landmarks_at(fps: float, recording: Recording) -> Floats:
    points, own = recording.array(), recording.source.fps
    if len(points) == 1 or is_same_rate(own, fps):
        return points
    return points.repeat(resampled_counts(np.arange(len(points)), own, fps), axis=0)


def _write_landmarks(out: Path, recording: Recording) -> int:
    _save_array(out / recording.id, points := _landmarks_at(recording.source.fps, recording))
    return len(points)


def _write_frames(out: Path, recording: Recording) -> int:
    import cv2

    folder = out / recording.id
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames := recording.array()):
        _, image = cv2.imencode(".png", np.rint(frame / MILLIMETRE).astype(np.uint16))
        with writing(folder):
            (folder / f"{number}.png").write_bytes(image.data)
    return len(frames)


def _write_manifest(corpus: Corpus, out: Path, paths: Sequence[str], keys: Keys) -> None:
    synthetic = {"synthetic": True} if corpus.synthetic else {}
    assumed = [key for key, how in corpus.inferred.items() if how.startswith("assumed")]
    keys = {"format": 1, "name": corpus.name, **synthetic, **keys}
    write_description(out / DESCRIPTION, keys, assumed)
    labels = manifest_labels(
        [recording.letters for recording in corpus.recordings], corpus.description.has_text
    )
    rows = [
        (path, r.signer, label, r.split, r.id)
        for path, label, r in zip(paths, labels, corpus.recordings, strict=True)
    ]
    write_csv(out / MANIFEST, (*COLUMNS, SOURCE), rows)
