"""Open a recording just as its corpus's experiments would."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fsr.core.cache import digest
from fsr.core.errors import FsrError
from fsr.core.phrases import shown_name
from fsr.corpus.description import CorpusDescription
from fsr.corpus.discovery import normal_path, read_description
from fsr.corpus.files import FileSource
from fsr.corpus.manifest import find_row
from fsr.corpus.rows import MANIFEST
from fsr.prepare.inference import infer
from fsr.prepare.opening import open_sound_rows, open_source
from fsr.text.letters import format_label

_NAMING_PARTS = 3


@dataclass(frozen=True, slots=True)
class Subject:
    source: FileSource
    title: str
    inferred: Mapping[str, str]

    @property
    def file_stem(self) -> str:
        """Its own for each recording, so that no picture replaces another recording's."""
        path = self.source.path.resolve()
        words = re.findall(r"\w+", " ".join(path.parts[-_NAMING_PARTS:]))
        return f"inspect-{'-'.join(words)[-40:].strip('-')}-{digest(bytes(path)).hex()[:6]}"


def open_subject(path: Path, folder: Path | None, trained: CorpusDescription | None) -> Subject:
    """As the corpus that lists it, if any. `trained` describes the model that will read it."""
    if (path / MANIFEST).is_file():
        raise FsrError(f"{path} is a whole corpus. Give the path of one of its recordings.")
    if folder := folder or (listed[0].parent if (listed := find_row(path)) else None):
        corpus, _ = open_sound_rows(folder, trained)
        wanted = {normal_path(path).resolve(), normal_path(folder / path).resolve()}
        for one in corpus.recordings:
            if isinstance(one.source, FileSource) and one.source.path.resolve() in wanted:
                name, label = shown_name(corpus.name, corpus.synthetic), format_label(one.letters)
                title = f"{one.id} of {name}: {label}, signer {one.signer}"
                return Subject(one.source, title, corpus.inferred)
        raise FsrError(f"{folder} does not list {path}. Give a path from its {MANIFEST}.")
    found = infer([path], read_description(path), trained)
    name = Path(*path.resolve().parts[-_NAMING_PARTS:]).as_posix()
    title = shown_name(name, found.description.synthetic)
    return Subject(open_source(path, found.description), title, found.reasons)
