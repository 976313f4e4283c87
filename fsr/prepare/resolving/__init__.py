"""Make a recording's record. Every guess about how to read it is made here, and only once."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from fsr.core.errors import QuestionError
from fsr.corpus.depth.files import CloudFiles, DepthFiles
from fsr.corpus.description import CorpusDescription, Keys
from fsr.corpus.files import FeatureFile, FileSource, split_sequence
from fsr.corpus.record import Record
from fsr.corpus.statements import Statements, overlaid, stating
from fsr.frontends.landmarks.sources import LandmarkFile, VideoFile
from fsr.io.damage import reading
from fsr.io.folders import Folders, Listing
from fsr.prepare.resolving import depth, features, landmarks
from fsr.prepare.resolving.findings import Findings

SOURCES: dict[str, type[FileSource]] = {
    "depth": DepthFiles,
    "clouds": CloudFiles,
    "landmarks": LandmarkFile,
    "video": VideoFile,
    "features": FeatureFile,
}
"""By a record's `reader`."""


def resolve(
    recording: Path | np.ndarray,
    statements: Statements = (),
    trained: CorpusDescription | None = None,
    *,
    name: str = "The array",
    listing: Listing | None = None,
) -> FileSource:
    """A source with its complete record. `trained` describes the model that it is given to.

    `name` stands for an array in messages. `listing` is the path's, if that is at hand.
    """
    if isinstance(recording, np.ndarray):
        path, array, listing = Path(name), recording, Listing(Path(name), Path(), ())
    else:
        path, array = recording.absolute(), None
        listing = listing or list_recording(path, Folders())
    known = _unusual_keys(trained) if trained else {}
    try:
        record = _record(Findings(path, listing, array, statements, known))
    except QuestionError:
        # The training corpus may have had the same question, and its answer.
        answers = {key: known[key] for key in known if key.startswith(("frames.", "clouds."))}
        if answers:
            with suppress(QuestionError):
                given = overlaid(stating(answers, "assumed"), statements)
                return source_of(_record(Findings(path, listing, array, given, known)))
        raise
    return source_of(record)


def source_of(record: Record) -> FileSource:
    return SOURCES[record.reader](record)


def list_recording(path: Path, folders: Folders) -> Listing:
    with reading(str(path)):
        return folders.listing(split_sequence(path)[0])


def _record(findings: Findings) -> Record:
    findings.assume("camera.mirrored")
    match findings.description.input:
        case "depth":
            return depth.resolve(findings)
        case "features":
            return features.resolve(findings)
    return landmarks.resolve(findings) or _depth_or_features(findings)


def _depth_or_features(findings: Findings) -> Record:
    return (features if features.holds_features(findings) else depth).resolve(findings)


@lru_cache(maxsize=8)
def _unusual_keys(trained: CorpusDescription) -> Keys:
    usual = CorpusDescription.model_validate(CorpusDescription().model_dump()).stated()
    return {key: value for key, value in trained.stated().items() if value != usual.get(key)}
