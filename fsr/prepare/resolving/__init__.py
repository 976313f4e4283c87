"""Make a recording's record. Every guess about how to read it is made here, and only once."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from fsr.core.errors import QuestionError
from fsr.corpus.description import CorpusDescription, Keys
from fsr.corpus.files import FileSource, split_sequence
from fsr.corpus.statements import Statements, overlaid, stating
from fsr.io.damage import reading
from fsr.io.folders import Folders, Listing
from fsr.prepare.resolving import colour, depth, features, landmarks
from fsr.prepare.resolving.findings import Findings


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
        return _source(Findings(path, listing, array, statements, known))
    except QuestionError:
        # The training corpus may have had the same question, and its answer.
        answers = {key: known[key] for key in known if key.startswith(("frames.", "clouds."))}
        if answers:
            with suppress(QuestionError):
                given = overlaid(stating(answers, "assumed"), statements)
                return _source(Findings(path, listing, array, given, known))
        raise


def list_recording(path: Path, folders: Folders) -> Listing:
    with reading(str(path)):
        return folders.listing(split_sequence(path)[0])


def _source(findings: Findings) -> FileSource:
    findings.assume("camera.mirrored")
    match findings.description.input:
        case "depth":
            return depth.resolve(findings)
        case "features":
            return features.resolve(findings)
    if found := landmarks.resolve(findings) or colour.resolve(findings):
        return found
    return (features if features.holds_features(findings) else depth).resolve(findings)


@lru_cache(maxsize=8)
def _unusual_keys(trained: CorpusDescription) -> Keys:
    usual = CorpusDescription.model_validate(CorpusDescription().model_dump()).stated()
    return {key: value for key, value in trained.stated().items() if value != usual.get(key)}
