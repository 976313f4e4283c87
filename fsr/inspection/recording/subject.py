"""Open a recording just as its corpus's experiments would."""

import re
from dataclasses import dataclass
from pathlib import Path

from fsr.core.digests import digest
from fsr.core.errors import FsrError
from fsr.corpus import describe, open_source
from fsr.corpus.files import FileSource
from fsr.corpus.lookup import find_listed, listed_at
from fsr.corpus.manifest import MANIFEST, survey_corpus
from fsr.corpus.records import Corpus, Recording, shown_name
from fsr.corpus.sources import DepthSource
from fsr.recognizer import Recognizer
from fsr.text.letters import format_label

_NAMING_PARTS = 3


@dataclass(frozen=True, slots=True)
class Subject:
    source: FileSource
    title: str

    @property
    def file_stem(self) -> str:
        """Its own for each recording, so that no picture replaces another recording's."""
        path = self.source.path.resolve()
        words = re.findall(r"\w+", " ".join(path.parts[-_NAMING_PARTS:]))
        return f"inspect-{'-'.join(words)[-40:].strip('-')}-{digest(bytes(path)).hex()[:6]}"


def open_subject(path: Path, folder: Path | None, recognizer: Recognizer | None) -> Subject:
    """A manifest's row comes first, since it alone may say that a recording is mirrored."""
    if folder:
        corpus, _ = survey_corpus(folder)
        if not (recording := listed_at(corpus, path, folder / path)):
            raise FsrError(f"{folder} does not list {path}. Give a path from its {MANIFEST}.")
        return _of_corpus(corpus, recording)
    if (path / MANIFEST).is_file():
        raise FsrError(f"{path} is a whole corpus. Give the path of one of its recordings.")
    if listed := find_listed(path):
        return _of_corpus(*listed)
    description = describe(path)
    source = recognizer.open(path) if recognizer else open_source(path, description)
    assert isinstance(source, FileSource)
    name = Path(*source.path.resolve().parts[-_NAMING_PARTS:]).as_posix()
    if description and description.synthetic:
        name += " (synthetic)"
    elif not description and isinstance(source, DepthSource):
        camera = "the model's camera" if recognizer else "a Kinect 2"
        name += f", read as from {camera}, since it has no corpus.toml"
    return Subject(source, name)


def _of_corpus(corpus: Corpus, recording: Recording) -> Subject:
    assert isinstance(recording.source, FileSource)
    return Subject(
        recording.source,
        f"{recording.path} of {shown_name(corpus.name, corpus.synthetic)}: "
        f"{format_label(recording.letters)}, signer {recording.signer}",
    )
