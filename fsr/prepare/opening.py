"""Open a corpus or one recording: read what is stated, and infer the rest once."""

from functools import cache
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.core.storage import folder_name, recover
from fsr.corpus.depth.files import CloudFiles, DepthFiles
from fsr.corpus.description import CorpusDescription
from fsr.corpus.discovery import read_description
from fsr.corpus.files import FeatureFile, FileSource
from fsr.corpus.layers import stated_for_each
from fsr.corpus.manifest import ManifestRow, find_manifest, find_row, read_manifest
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.video_file import landmark_source
from fsr.prepare.inference import infer
from fsr.prepare.inference.findings import VARIES, Findings
from fsr.prepare.parts import infer_parts
from fsr.text.letters import compose


def open_corpus(corpus: Corpus | Path | str, trained: CorpusDescription | None = None) -> Corpus:
    """The corpus that a folder's manifest lists. `trained` describes the model that it goes to."""
    if isinstance(corpus, Corpus):
        return corpus
    opened, faults = open_sound_rows(Path(corpus), trained)
    if faults:
        more = f" `fsr check` lists {len(faults) - 1} more such problems." if faults[1:] else ""
        raise FsrError(faults[0] + more)
    return opened


def open_sound_rows(
    folder: Path, trained: CorpusDescription | None = None
) -> tuple[Corpus, list[str]]:
    """The corpus of the manifest's sound rows, and what is wrong with each of the others."""
    recover(folder)
    manifest = find_manifest(folder)
    rows, faults = read_manifest(manifest)
    own = read_description(manifest.parent, *(row.path for row in rows[:1]))
    if own.camera.mirrored and {row.mirrored for row in rows} == {True, None}:
        faults.append(
            f"{manifest} marks some recordings as mirrored, but corpus.toml already mirrors all. "
            "The column overrides corpus.toml: write no where the frames should stay as they are."
        )
    findings, parts = infer_parts(manifest.parent, own, rows, trained)
    settled, flipped = findings.description, cache(_mirror)

    def record(row: ManifestRow, part: Findings) -> Recording:
        keys, varies = flipped(part.description, row.mirrored), VARIES in part.reasons.values()
        source = open_source(row.path, keys, trained) if varies else _source(row.path, keys)
        return Recording(row.id, row.signer, row.letters, row.split, source, row.origin)

    name = " ".join(compose(own.name or "").split()) or folder_name(manifest.parent)
    recordings = tuple(map(record, rows, parts))
    synthetic = any(part.description.synthetic for part in (findings, *parts))
    corpus = Corpus(name, recordings, synthetic, settled, manifest.parent, findings.reasons)
    return corpus, faults


def open_recording(
    path: Path | str, trained: CorpusDescription | None = None, mirrored: bool | None = None
) -> FileSource:
    """One recording, as its `corpus.toml` and its row in a manifest describe it."""
    path = Path(path)
    if listed := find_row(path):
        folder, row = listed[0].parent, listed[1]
        _, (stated,) = stated_for_each(folder, read_description(folder, path), [path])
        mirrored = row.mirrored if mirrored is None else mirrored
    else:
        stated = read_description(path)
    return open_source(path, _mirror(stated, mirrored), trained)


def open_source(
    path: Path, stated: CorpusDescription | None = None, trained: CorpusDescription | None = None
) -> FileSource:
    return _source(path, infer([path], stated or CorpusDescription(), trained).description)


def _source(path: Path, description: CorpusDescription) -> FileSource:
    match description.input:
        case "landmarks" | "video":
            return landmark_source(path, description)
        case "features":
            return FeatureFile(path, description)
        case _:
            is_hand_cloud = description.segmented and description.holds_clouds
            return (CloudFiles if is_hand_cloud else DepthFiles)(path, description)


def _mirror(description: CorpusDescription, mirrored: bool | None) -> CorpusDescription:
    return description if mirrored is None else description.updated({"camera.mirrored": mirrored})
